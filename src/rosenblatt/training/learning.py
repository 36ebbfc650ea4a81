"""From a job's rows to features and weights: anew, or on from an earlier model."""

from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.warnings import warn
from rosenblatt.features.encoder import Encoder, training_encoder
from rosenblatt.features.terms.base import Term
from rosenblatt.rule.classifiers import Linear, Voted
from rosenblatt.rule.settings import Settings
from rosenblatt.training.balance import Balance, rare_class_weights, true_shift, weighing
from rosenblatt.training.blending import MOST_ANEW, blended, in_like_units, settled
from rosenblatt.training.choice.choosing import choose
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.fitting import TrainingSet, fit
from rosenblatt.training.fit.keep import require_few_scores
from rosenblatt.training.job import Job
from rosenblatt.training.metrics import Tally
from rosenblatt.training.record import Chosen
from rosenblatt.training.resume import Earlier
from rosenblatt.training.scales import report_outgrown, require_same_units, rescaled


@dataclass(frozen=True)
class Learned:
    encoder: Encoder[Term]
    fit: Fit
    trained: Tally
    chosen: Chosen
    balance: Balance | None
    suspect_finder: Fit | None
    """A cautious fit, by which the labels of other rows are doubted."""


def learn(job: Job, in_fold: bool = False) -> Learned:
    """A fold warns of nothing, since the final fit has had its rows too."""
    return _resumed(job, job.plan.earlier, in_fold) if job.plan.earlier else _anew(job, in_fold)


def _anew(job: Job, in_fold: bool) -> Learned:
    plan, recent = job.plan, job.recent
    encoder, chosen = training_encoder(job.schema, plan.term_options), Chosen()
    if plan.may_expand and job.schema.features:
        encoder, chosen = choose(recent.sample, tuple(encoder.terms), job.schema, job.classes, plan)
    encoder = encoder.learned(job.measured(encoder), job.summary.n_rows)
    data = recent.encoded(encoder)

    settings = plan.settings_for(job.classes, chosen.expand != "none")
    fitted, balance = _balanced(recent, data, settings)
    cautious = _cautious(job, data) if in_fold else None
    return Learned(encoder, fitted, _trained(job, encoder, data, fitted), chosen, balance, cautious)


def _resumed(job: Job, earlier: Earlier, in_fold: bool) -> Learned:
    plan, model, sample = job.plan, earlier.model, job.recent.sample
    n_rows, share = job.summary.n_rows, job.evidence.share

    # Extend the features, and see that the old scales still suit.
    n_earlier = n_rows * job.evidence.earlier / job.evidence.later
    encoder, extension = model.encoder.extended(job.measured(model.encoder), n_earlier, n_rows)
    start, shares = earlier.start(encoder, extension, job.classes), extension.later_share
    encoder, anew = rescaled(model, encoder, start.w, extension.sources >= 0, sample)
    start.w[:, anew.features], shares[anew.features] = 0, 1
    if not in_fold:
        report_outgrown(model, anew.outgrown)
        require_same_units(model, earlier.fit_for(job.classes), sample)
    data = job.recent.encoded(encoder)
    tame_parts = earlier.without_wild_steps(data.parts, None if in_fold else encoder.names)

    # Run the rule from the old weights, and go part of the way.
    settings = plan.settings_for(job.classes, model.expand != "none")
    tame, balance = replace(data, parts=tame_parts), earlier.balance(job.classes, settings)
    fade, shift = job.evidence.fade, balance.shift if balance else 0.0
    begin = Linear(fade * start.w, fade * (start.b - shift))
    if plan.settings.half_life:  # Which classes are rare is forgotten too.
        fitted, balance = _balanced(job.recent, tame, settings, begin)
    elif balance:
        settings = weighing(settings, data, np.array(balance.weights))
        fitted = balance.applied(_fitted(job, tame, settings, begin))
    else:
        fitted = _fitted(job, tame, settings, begin)
    if plan.blends(job.classes):
        start, end = in_like_units(start, fitted.weights, shares, job.evidence)
        kept = blended(start, end, shares, share)
        if 0 < len(anew.features) <= MOST_ANEW:
            held, X = Linear(kept.w, start.b), encoder.floats(sample.part)
            kept, moved = settled(held, end, share, anew, X, sample)
            if moved and not in_fold:
                _report_new_bias([encoder.names[j] for j in anew.features])
        fitted = Fit(kept, fitted.history)
    cautious = _cautious(job, tame, begin) if in_fold else None
    trained = _trained(job, encoder, data, fitted)
    return Learned(encoder, fitted, trained, model.record.chosen, balance, cautious)


def _balanced(
    job: Job, data: TrainingSet, settings: Settings, start: Linear | None = None
) -> tuple[Fit, Balance | None]:
    """A fit, with larger steps for any rare class."""
    by_class = rare_class_weights(data, job.sizes, settings)
    fitted = _fitted(job, data, settings := weighing(settings, data, by_class), start)
    if by_class is None:
        return fitted, None
    shift = true_shift(data, settings, job.tally(data, fitted), job.inner)
    return (balance := Balance(by_class.tolist(), shift)).applied(fitted), balance


def _trained(job: Job, encoder: Encoder[Term], recent: TrainingSet, fitted: Fit) -> Tally:
    """Of all the training rows, which a half-life does not fade here."""
    return job.tally(recent if job.recency is None else job.encoded(encoder), fitted)


def _report_new_bias(names: list[str]) -> None:
    warn(
        f"No one weight for {listed(list(map(quoted, names)))} suits both these rows and the "
        "earlier ones, so the model follows these. If rows like the earlier ones still come, train "
        "a new model on all of them."
    )


def _fitted(job: Job, data: TrainingSet, settings: Settings, start: Linear | None = None) -> Fit:
    fitted = fit(data, settings, start)
    if isinstance(fitted.classifier, Voted):
        require_few_scores("the vote", len(fitted.classifier.log), job.summary.n_read)
    return Fit(fitted.classifier, fitted.history)  # A model resumes from its weights alone.


def _cautious(job: Job, data: TrainingSet, start: Linear | None = None) -> Fit | None:
    """Many passes would learn the wrong labels too. A few, with a wide margin, cannot."""
    if not job.plan.cv or job.plan.settings.kernel:
        return None
    settings = Settings("average", margin=4.0, max_passes=5, seed=job.plan.settings.seed)
    brief = fit(data, settings, start)
    return Fit(brief.classifier, brief.history)
