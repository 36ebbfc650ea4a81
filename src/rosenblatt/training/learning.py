"""From a job's rows to features and weights: anew, or on from an earlier model."""

from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.features.encoder import Encoder, training_encoder
from rosenblatt.features.terms.base import Term
from rosenblatt.rule.classifiers import Linear, Voted
from rosenblatt.rule.settings import Settings
from rosenblatt.training.balance import Balance, rare_class_weights, true_shift, weighing
from rosenblatt.training.choice.choosing import choose
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.fitting import TrainingSet, fit
from rosenblatt.training.fit.keep import require_few_scores
from rosenblatt.training.job import Job
from rosenblatt.training.metrics import Tally
from rosenblatt.training.record import Chosen
from rosenblatt.training.resume import Earlier


@dataclass(frozen=True)
class Learned:
    encoder: Encoder[Term]
    fit: Fit
    trained: Tally
    chosen: Chosen
    balance: Balance | None
    suspect_finder: Fit | None
    """A cautious fit, by which the labels of other rows are doubted."""


def learn(job: Job, suspects: bool = False) -> Learned:
    suspects = suspects and not job.plan.settings.kernel
    return _resumed(job, job.plan.earlier, suspects) if job.plan.earlier else _anew(job, suspects)


def _anew(job: Job, suspects: bool) -> Learned:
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
    cautious = _cautious(data, settings) if suspects else None
    return Learned(encoder, fitted, job.tally(data, fitted), chosen, balance, cautious)


def _resumed(job: Job, earlier: Earlier, suspects: bool) -> Learned:
    plan, n_rows = job.plan, job.summary.n_rows
    encoder, chosen = earlier.model.encoder, earlier.model.record.chosen
    encoder, extension = encoder.extended(job.measured(encoder), earlier.n_rows, n_rows)
    start, data = earlier.start(encoder, extension, job.classes), job.encoded(encoder)
    steps = replace(data, parts=earlier.clipped(data.parts, encoder.names))

    settings = plan.settings_for(job.classes, chosen.expand != "none")
    if balance := earlier.balance(job.classes, settings):
        start = Linear(start.w, start.b - balance.shift)
        settings = weighing(settings, data, np.array(balance.weights))
    fitted = _fitted(job, steps, settings, start)
    if plan.blends(job.classes):
        kept = earlier.blended(start, fitted.weights, extension.later_share, n_rows)
        fitted = Fit(kept, fitted.history)
    if balance:
        fitted = balance.applied(fitted)
    cautious = _cautious(steps, settings, start) if suspects else None
    return Learned(encoder, fitted, job.tally(data, fitted), chosen, balance, cautious)


def _fitted(job: Job, data: TrainingSet, settings: Settings, start: Linear | None = None) -> Fit:
    fitted = fit(data, settings, start)
    if isinstance(fitted.classifier, Voted):
        require_few_scores("the vote", len(fitted.classifier.log), job.summary.n_read)
    return Fit(fitted.classifier, fitted.history)  # A model resumes from its weights alone.


def _cautious(data: TrainingSet, settings: Settings, start: Linear | None = None) -> Fit:
    """Many passes would learn the wrong labels too. A few, with a wide margin, cannot."""
    brief = fit(data, Settings("average", margin=4.0, max_passes=5, seed=settings.seed), start)
    return Fit(brief.classifier, brief.history)
