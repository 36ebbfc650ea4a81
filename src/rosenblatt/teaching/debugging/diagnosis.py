"""Which of the usual mistakes explains a failure, by the program's answers on further tables."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from rosenblatt.core.language import phrase
from rosenblatt.teaching.debugging.examination import ENOUGH_PASSES, Examination
from rosenblatt.teaching.debugging.findings import Kind
from rosenblatt.teaching.debugging.probes import (
    FAR,
    FAR_PAIRS,
    LARGE,
    MOVED,
    PROBES,
    SLOW,
    THROUGH_THE_ORIGIN,
    Probe,
    far,
)
from rosenblatt.teaching.debugging.trials import Trial


class Cause(NamedTuple):
    kind: Kind
    text: str


NO_ANSWER = Cause(
    "no_answer",
    phrase(
        "It gives no weights. Return (w, b), one vector with the bias, or an object with predict."
    ),
)
WRONG_PREDICT = Cause(
    "wrong_predict",
    phrase("The weights are right, but predict does not give the sign of w·x + b."),
)
NO_THRESHOLD = Cause(
    "no_threshold",
    phrase(
        "The weights grow without bound. The update seems to use the score itself, where a "
        "perceptron uses only its sign."
    ),
)
WRONG_SIGN = Cause(
    "wrong_sign",
    phrase(
        "Each update moves the weights the wrong way. Add y·x and do not subtract it. With an "
        "error term, that is the label less the prediction."
    ),
)
WRONG_SIGN_OF_BIAS = Cause(
    "wrong_sign",
    phrase("The bias moves the wrong way. On a mistake, add y to b, as you add y·x to w."),
)
IGNORES_LABEL = Cause(
    "ignores_label",
    phrase("Both classes push the weights the same way. Use the label: add y·x, and not x."),
)
ONE_CLASS = Cause(
    "one_class",
    phrase(
        "Only one class ever changes the weights. If the labels are 0 and 1, then y·x is 0 for "
        "one class: turn them into -1 and +1 first. If they are -1 and +1 already, see that your "
        "prediction is too, since a prediction of 0 never equals -1."
    ),
)
IGNORES_ROW = Cause(
    "ignores_row",
    phrase(
        "Every weight changes by the same amount. Each needs its own feature: add y·x, and not y."
    ),
)
SKIPS_FEATURE = Cause(
    "skips_feature",
    phrase("One of the weights never changes. Check the range of the loop over the features."),
)
SKIPS_ROW = Cause(
    "skips_row",
    phrase("The first or the last row is never used. Check the range of the loop over the rows."),
)
OVERWRITES = Cause(
    "overwrites",
    phrase(
        "Only the last row shows in the weights. Add each update to w and do not replace w, and "
        "keep the update inside the loop over the rows."
    ),
)
FIRST_ROW_ONLY = Cause(
    "stops_early",
    phrase(
        "It never gets past its first update. Check the indentation of return or break, and that "
        "it moves on to the next mistake."
    ),
)
WHOLE_NUMBERS = Cause(
    "whole_numbers",
    phrase("Small updates are lost, as they are in an array of integers. Make the weights floats."),
)
STUCK_AT_ZERO = Cause(
    "zero_counts_as_right",
    phrase(
        "The weights never leave zero. There every score is 0, which must count as a mistake: "
        "test y·score <= 0, and not < 0."
    ),
)
ENDS_ON_THE_LINE = Cause(
    "zero_counts_as_right",
    phrase("It leaves rows of either class on the line itself. Test y·score <= 0, and not < 0."),
)
STOPS_EARLY = Cause(
    "stops_early",
    phrase(
        "It stops while a row is still wrong. An update can spoil a row that was right, so keep "
        "the weights and go on until a whole pass has no mistake."
    ),
)
TOO_SLOW = Cause(
    "stops_early",
    phrase(
        "It reaches its limit first: beside its start, its steps are small. Raise the limit or "
        "the rate, or start from zero. If that does not help, check that b is in the score."
    ),
)
NO_BIAS = Cause(
    "no_bias",
    phrase(
        "The bias is not learned, so the line cannot leave the origin. Use w·x + b as the score, "
        "and on a mistake add y to b."
    ),
)
BAD_BIAS = Cause(
    "no_bias",
    phrase(
        "The bias is not learned correctly. Check that b is in the score, and that a mistake adds "
        "y to b."
    ),
)
UPDATES_WHEN_RIGHT = Cause(
    "updates_when_right",
    phrase(
        "It also updates on rows that are right. Update only when y·score <= 0. If you compare a "
        "prediction with the label, both must be -1 or +1."
    ),
)
GOES_ON_WHEN_DONE = Cause(
    "never_stops",
    phrase(
        "Its weights get every row right, and it still goes on. Check what ends the loop: a count "
        "of mistakes must be reset in each pass, and an index must move on."
    ),
)
WRONG_UPDATE = Cause(
    "wrong_update",
    phrase(
        "It ends with a row wrong, and none of the usual mistakes explains that. Compare each of "
        "its updates with those of trace."
    ),
)


class Step(NamedTuple):
    """A weight that one row moved."""

    position: int
    feature: int
    is_positive: bool
    is_towards: bool


def cause_of(examination: Examination, failure: Trial) -> Cause | None:
    """None if a program that crashed or overran shows no more than that."""
    has_returned, plane = failure.attempt.end == "returned", examination.plane(failure)
    if failure.attempt.end == "crashed" or examination.is_stuck:
        return None
    if has_returned and not (failure.planes or failure.attempt.predictions):
        return NO_ANSWER
    if plane is not None:
        if cause := _in_one_step(examination):
            return cause
        is_done = failure.margins(plane).min() > 0
        if is_done and not has_returned and _rests(examination, failure):
            return GOES_ON_WHEN_DONE
        if has_returned and _loses_fractions(examination):
            return WHOLE_NUMBERS
        if _grows_with_copies(examination, ENOUGH_PASSES):
            return UPDATES_WHEN_RIGHT

    def passes_all(tables: Iterable[Probe]) -> bool:
        return all(examination.trials(table, patience=3).separates for table in tables)

    if (
        has_returned
        and (longer := examination.lengthened(failure)).separates
        and examination.holds(longer)
    ):
        return STOPS_EARLY
    if plane is not None and _is_always_one_row(examination):
        return OVERWRITES
    if cause := _in_the_bias(examination, failure):
        return cause
    if _grows_with_copies(examination, 2):
        return UPDATES_WHEN_RIGHT
    has_a_tie = plane is not None and failure.margins(plane).min() == 0
    if has_a_tie and passes_all(
        [(a + 0.013, b + 0.007, y) for a, b, y in table] for table in PROBES
    ):
        return ENDS_ON_THE_LINE  # With the rows nudged, no score is exactly 0.
    if passes_all([*THROUGH_THE_ORIGIN[:2], *LARGE]):
        return BAD_BIAS
    if has_returned and failure.attempt.busiest < 2 * len(failure.table) and passes_all(FAR_PAIRS):
        return STOPS_EARLY
    return WRONG_UPDATE if has_returned else None


def _in_one_step(examination: Examination) -> Cause | None:
    steps, planes = [], []
    for trial in examination.far_trials:
        if (plane := examination.plane(trial)) is None:
            return None
        planes.append(plane[:2])
        for position, (x, y) in enumerate(zip(trial.X, trial.y, strict=True)):
            feature = int(np.argmax(abs(x)))
            if abs(plane[feature]) > MOVED:
                steps.append(Step(position, feature, y > 0, plane[feature] * x[feature] * y > 0))
    if not np.all(np.abs(planes) < FAR**2.5):
        return NO_THRESHOLD
    if not np.any(planes):
        return _of_no_step(examination)
    if all(w[0] == w[1] for w in planes):
        return IGNORES_ROW
    if not steps:
        return None

    positions, features, labels, directions = map(set, zip(*steps, strict=True))
    if directions == {False}:
        return WRONG_SIGN if len(features) == 2 else None
    if len(directions) == 2:
        follows_label = len({step.is_towards == step.is_positive for step in steps}) == 1
        return IGNORES_LABEL if follows_label else None
    have_returned = all(trial.attempt.end == "returned" for trial in examination.far_trials)
    if len(features) == 1:
        return SKIPS_FEATURE
    if all(trial.separates for trial in examination.far_trials):  # Then the other row had no need.
        return None
    if len(positions) == 1 and have_returned:
        return _of_one_position(examination, 0 in positions)
    return ONE_CLASS if len(labels) == 1 else None


def _is_always_one_row(examination: Examination) -> bool:
    """Whether the weights are a multiple of one row, on each of the tables that need several."""
    for trial in map(examination.trials, SLOW[2:]):
        if (plane := examination.plane(trial)) is None or not plane[:2].any():
            return False
        if not np.isclose(trial.X[:, 0] * plane[1], trial.X[:, 1] * plane[0]).any():
            return False
    return True


def _in_the_bias(examination: Examination, failure: Trial) -> Cause | None:
    """One step settles the far row, and only the bias can put the origin right."""
    if not all(trial.separates for trial in examination.far_trials):
        return None
    biases: dict[int, list[float]] = {1: [], -1: []}
    for y, seed in product(biases, range(3)):
        trial = examination.trials([(0, 0, y), far(0, 1, -y), (0, 0, y)], seed)
        if (plane := examination.plane(trial)) is None:
            return None
        biases[y].append(plane[-1])
    others = map(examination.plane, [*examination.far_trials, examination.trials(SLOW[0])])
    if biases[1] == biases[-1] and all(x is None or x[-1] == biases[1][0] for x in others):
        return NO_BIAS
    if max(biases[1]) < 0 < min(biases[-1]):
        return WRONG_SIGN_OF_BIAS
    gaps = np.subtract(biases[1], biases[-1])
    is_slow = examination.has_small_steps and gaps.min() > 0 and gaps.max() < 4
    return TOO_SLOW if is_slow and examination.may_be_excused(failure) else None


def _of_one_position(examination: Examination, is_first: bool) -> Cause | None:
    """A row in the middle tells a loop that is one too short from one that keeps a single row."""
    for y in 1, -1:
        table = [far(0, y, y), far(1, 1, -y), far(0, y, y)]
        plane = examination.plane(examination.trials(table))
        if plane is not None and abs(plane[1]) > MOVED:
            return SKIPS_ROW
    if not is_first:
        return OVERWRITES
    is_brief = all(trial.attempt.busiest < ENOUGH_PASSES for trial in examination.far_trials)
    return FIRST_ROW_ONLY if is_brief else None


def _of_no_step(examination: Examination) -> Cause | None:
    """Steps of +1 and -1 may have cancelled, which two rows of one class will show."""
    tables = ([far(0, 1, y), far(0, 2, y), far(0, -1, -y)] for y in (1, -1))
    planes = [x for x in map(examination.plane, map(examination.trials, tables)) if x is not None]
    if not np.any(planes):
        return STUCK_AT_ZERO
    return IGNORES_ROW if all(x[0] == x[1] for x in planes) else None


def _rests(examination: Examination, trial: Trial) -> bool:
    """Whether its weights are the same after a longer run."""
    planes = [examination.plane(examination.trials(trial.table, patience=k)) for k in (1, 2)]
    return planes[0] is not None and planes[1] is not None and np.array_equal(planes[0], planes[1])


def _grows_with_copies(examination: Examination, passes: int) -> bool:
    """Whether it adds rows for so many passes, though one of them has put all right."""
    table: Probe = [far(0, 1, 1), far(0, -1, -1), far(0, -1, -1), far(0, 1, 1)]
    trials = [examination.trials([*table] * k, patience=k) for k in (1, 10)]
    once, often = map(examination.plane, trials)
    if once is None or often is None or trials[0].attempt.busiest < passes * len(table):
        return False
    return bool(abs(often[0]) > 5 * abs(once[0]) > MOVED)


def _loses_fractions(examination: Examination) -> bool:
    """Whether a first step that is small leaves whole numbers, where a large one is taken."""
    planes = [
        examination.plane(examination.trials([(k * 0.37, 0, 1), (-k * 0.37, 0, -1)]))
        for k in (1, -1)
    ]
    is_whole = all(plane is not None and not np.any(plane % 1) for plane in planes)
    is_whole = is_whole and not examination.has_a_start
    return is_whole and all(trial.separates for trial in examination.far_trials)
