"""Which weights make the model. Each choice of `keep` is one small object."""

from collections.abc import Callable
from dataclasses import dataclass

from rosenblatt.learning.fit.replay import Replay, pocket, vote
from rosenblatt.rule.classifiers import Classifier, Linear
from rosenblatt.rule.settings import KeepName
from rosenblatt.rule.state import Learner


@dataclass(frozen=True)
class Keep:
    weights: Callable[[Learner], Linear]
    averages: bool = False
    """Whether the learner must track the average."""
    yields_to_last: bool = False
    """Whether the last weights are taken instead, if only they get every row right."""
    replay: Callable[[Replay], Classifier] | None = None
    """Builds the model from the log of updates, which needs all the rows in memory."""


KEEP: dict[KeepName, Keep] = {
    "last": Keep(Learner.last),
    "average": Keep(Learner.average, averages=True),
    "auto": Keep(Learner.average, averages=True, yields_to_last=True),
    "vote": Keep(Learner.last, averages=True, replay=vote),
    "pocket": Keep(Learner.last, replay=pocket),
}
