"""Metastasis potential for every patient of a cohort, out of fold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from ..cohort import Cohort
from ..errors import InputError
from ..progress import Progress, silent
from .blend import deal
from .clinical import counted
from .fitting import Fit, fit, term_weights, type_codes
from .methods import METHODS, make_estimator
from .model import MetastasisModel
from .statistics import ALPHA, Separation, percentiles, separation
from .study import Design, Study, prepare

MAX_FOLDS = 50
MOST_SELECTED = 100
SCORE_COLUMNS = ["potential", "group", "positive", "patient", "fold", "set_aside"]


@dataclass(frozen=True, eq=False)
class Potential:
    """Out-of-fold scores, the features behind them, and the model trained on everyone.

    scores
        Indexed by sample: `potential` (the patient's percentile within their type, 0 to 1), `group`, `positive`,
        `patient`, `fold`, and `set_aside` (why the sample cannot test the score; missing if it can).
    features
        `feature`; `weight` (the score's change, in standard deviations, from the lowest rank to the highest);
        `selected` (among the largest weights); `stability` (the share of folds that select it with that sign);
        `correlation` (of its rank within type with the potential).
    """

    scores: pd.DataFrame
    features: pd.DataFrame
    separation: Separation
    model: MetastasisModel | None
    design: Design
    left_out: pd.Series
    description: str
    notes: tuple[str, ...]
    relabelled: float | None  # the share of the unlabelled that PLUS turned positive
    simulated: bool

    @property
    def has_signal(self) -> bool:
        """Whether held-out positives rank above the unlabelled by more than chance."""
        return self.separation.p < ALPHA

    @property
    def verdict(self) -> str:
        """The finding in plain words."""
        figures = f"AUC {self.separation.auc:.2f} within type, where chance is 0.5; p = {self.separation.p:.2g}"
        if self.has_signal:
            return f"The score ranks held-out known positives above the unlabelled ({figures})."
        return f"No signal: the score ranks held-out known positives no better than chance ({figures}). Do not use it."


def score_potential(cohort: Cohort, design: Design, *, progress: Progress = silent) -> Potential:
    """Score each patient by a model that never saw them, then train one on all."""
    make_estimator(design.method, design.settings)  # bad settings fail before any work
    if not 2 <= design.folds <= MAX_FOLDS:
        raise InputError(f"Cannot use {design.folds} folds. Give a number from 2 to {MAX_FOLDS}.")
    progress(0, "Preparing the features")
    study = prepare(cohort, design)
    people, fold = study.people, _folds(study.people, design)
    folds = fold.max() + 1
    score, chosen = pd.Series(np.nan, people.index), []
    jobs = (delayed(_held_out)(study, design, fold == k) for k in range(folds))
    for k, (held_out, weights) in enumerate(Parallel(prefer="threads", return_as="generator")(jobs)):
        score[fold == k] = held_out
        chosen.append(np.sign(select(weights)))
        progress((k + 1) / (folds + 1), f"{METHODS[design.method].title}: fold {k + 1} of {folds} done")
    final = fit(study, design, np.ones(len(people), bool))
    scores = people.assign(potential=percentiles(score, people["group"]), fold=fold + 1)
    description = _describe(study, design, len(final.features), folds)
    notes = [*study.notes]
    if len(study.left_out):
        notes.append(f"Samples without a score ({counted(study.left_out.value_counts().to_dict())}).")
    return Potential(
        scores.loc[cohort.samples.intersection(scores.index, sort=False), SCORE_COLUMNS],
        _feature_table(final, scores, chosen),
        separation(score, people["positive"], people["group"]),
        MetastasisModel.of(study, final, score, description, simulated=cohort.simulated) if final.weights else None,
        design,
        study.left_out,
        description,
        tuple(notes),
        getattr(final.estimator, "prevalence_", None),
        cohort.simulated,
    )


def select(weights: pd.Series) -> pd.Series:
    """The largest weights that are not zero: a tenth of the features, but from 10 to `MOST_SELECTED`."""
    most = int(np.clip(len(weights) // 10, 10, MOST_SELECTED))
    return weights[weights[weights != 0].abs().nlargest(most).index]


def _folds(people: pd.DataFrame, design: Design) -> np.ndarray:
    """Folds of whole patients, even in positives and in types."""
    patients = people.assign(code=type_codes(people)).groupby("patient").agg({"positive": "any", "code": "first"})
    strata = patients["positive"] * (patients["code"].max() + 1) + patients["code"]
    fold = deal(strata.to_numpy(), design.folds, np.random.default_rng(design.seed))
    return fold[patients.index.get_indexer(people["patient"])]


def _held_out(study: Study, design: Design, held: np.ndarray) -> tuple[np.ndarray, pd.Series]:
    fitted = fit(study, design, ~held)
    return fitted.score[held], term_weights(fitted, study.people)


def _feature_table(final: Fit, scores: pd.DataFrame, chosen: list[pd.Series]) -> pd.DataFrame:
    potential = (scores["potential"] - 0.5).to_numpy(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->j", final.ranked, final.ranked) * (potential @ potential))
    correlation = pd.Series(potential @ final.ranked / np.where(lengths > 0, lengths, np.nan), final.features)
    weights = term_weights(final, scores)
    table = pd.DataFrame({"weight": weights, "correlation": correlation})
    strength = table["weight" if len(weights) else "correlation"].fillna(0)
    agree = [signs.reindex(table.index) == np.sign(table["weight"]) for signs in chosen]
    table.insert(1, "selected", table.index.isin(select(strength).index))
    table.insert(2, "stability", np.mean(agree, axis=0) if len(weights) else np.nan)
    return table.iloc[np.argsort(-strength.abs(), kind="stable")].rename_axis("feature").reset_index()


def _describe(study: Study, design: Design, features: int, folds: int) -> str:
    people = study.people
    settings = "".join(f", {name} = {value}" for name, value in design.settings.items())
    types = f" in {people['group'].nunique()} types ({study.group_column})" if study.group_column else ""
    return (
        f"{METHODS[design.method].title}{settings} on {features:,} features ({', '.join(study.matrix.inputs)}) of "
        f"{len(people):,} samples{types}; {people['positive'].sum():,} known positives "
        f"({design.positive_column} = {' or '.join(design.positive_values)}); {folds} folds, seed {design.seed}."
    )
