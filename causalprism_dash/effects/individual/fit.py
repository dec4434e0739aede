"""What ``Study.individual_effects`` runs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from causalprism_dash.effects.individual.drivers import find_drivers
from causalprism_dash.effects.individual.predictor import fit_predictor
from causalprism_dash.effects.individual.result import IndividualEffects
from causalprism_dash.work import Work

if TYPE_CHECKING:
    from causalprism_dash.study import Study


def individual_effects(study: Study, learner: Any, work: Work, **options: Any) -> IndividualEffects:
    """Fit ``learner`` on each fold, and predict every row of the study's table."""
    predictor = fit_predictor(study, learner, options, work.part(0, 0.85))
    work.step(0.85, "Predicting each row's effect")
    x = predictor.encoder.transform(study.table)
    by_fold, se = predictor.by_fold(x)
    values = by_fold.mean(axis=0)
    held_out = values.copy()
    held_out[study.sample.positions] = by_fold[study.scores.folds, study.sample.positions]
    work.step(0.95, "Finding what drives the effect")
    drivers = find_drivers(predictor, x, study.roles.sign, study.roles.seed)
    for array in (values, se, held_out):
        array.setflags(write=False)
    name = learner if isinstance(learner, str) else type(learner).__name__
    return IndividualEffects(study, name, options, values, se, held_out, predictor.learners(), drivers, predictor)
