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
    plan, summary = job.plan, job.summary
    encoder, chosen = training_encoder(job.schema, plan.term_options), Chosen()
    if plan.may_expand and job.schema.features:
        encoder, chosen = choose(job.sample, tuple(encoder.terms), job.schema, job.classes, plan)
    encoder = encoder.learned(job.measured(encoder), summary.n_rows)
    data = job.encoded(encoder)

    settings = plan.settings_for(job.classes, chosen.expand != "none")
    by_class = rare_class_weights(data, job.sizes, settings)
    settings = weighing(settings, data, by_class)
    fitted, balance = _fitted(job, data, settings), None
    if by_class is not None:
        shift = true_shift(data, settings, job.tally(data, fitted), job.inner)
        balance = Balance(by_class.tolist(), shift)
        fitted = balance.applied(fitted)
    cautious = _cautious(job, data) if in_fold else None
    return Learned(encoder, fitted, job.tally(data, fitted), chosen, balance, cautious)


def _resumed(job: Job, earlier: Earlier, in_fold: bool) -> Learned:
    plan, model, n_rows = job.plan, earlier.model, job.summary.n_rows

    # Extend the features, and see that the old scales still suit.
    encoder, extension = model.encoder.extended(job.measured(model.encoder), earlier.n_rows, n_rows)
    start = earlier.start(encoder, extension, job.classes)
    encoder, anew = rescaled(model, encoder, start.w, extension.sources >= 0, job.sample)
    start.w[:, anew.features], extension.later_share[anew.features] = 0, 1
    if not in_fold:
        report_outgrown(model, anew.outgrown)
        require_same_units(model, earlier.fit_for(job.classes), job.sample)
    data = job.encoded(encoder)
    steps = earlier.without_wild_steps(data.parts, None if in_fold else encoder.names)

    # Run the rule from the old weights, and go part of the way.
    settings = plan.settings_for(job.classes, model.expand != "none")
    if balance := earlier.balance(job.classes, settings):
        start = Linear(start.w, start.b - balance.shift)
        settings = weighing(settings, data, np.array(balance.weights))
    fitted = _fitted(job, replace(data, parts=steps), settings, start)
    if plan.blends(job.classes):
        shares = extension.later_share, earlier.share(n_rows)
        end = in_like_units(start, fitted.weights, *shares)
        kept = blended(start, end, *shares)
        if 0 < len(anew.features) <= MOST_ANEW:
            X = encoder.floats(job.sample.part)
            kept, moved = settled(Linear(kept.w, start.b), end, shares[1], anew, X, job.sample)
            if moved and not in_fold:
                _report_new_bias([encoder.names[j] for j in anew.features])
        fitted = Fit(kept, fitted.history)
    if balance:
        fitted = balance.applied(fitted)
    cautious = _cautious(job, replace(data, parts=steps), start) if in_fold else None
    return Learned(encoder, fitted, job.tally(data, fitted), model.record.chosen, balance, cautious)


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
