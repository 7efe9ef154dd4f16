"""Out-of-fold scores for every combination of inputs, and the calibration fitted to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, product
from typing import Protocol

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from core.features.inputs import CLASSES, MUTATIONS, SEX
from core.models.calibration import calibration_error, confident_threshold, fit_temperature, softmax
from core.models.profiles import Profiles
from core.models.reference.assay_model import AssayModel, Calibration, combination, sex_penalty
from core.models.reference.assays import MOLECULAR
from core.models.reference.encoding import PANEL_GENES, Learnt, by_input
from core.models.reference.network import Network

from .training import Settings, View, fit_network

FOLDS = 5
SET_COVERAGE = 0.905
# Other laboratories' tumours, and types that the model has never seen, are harder than held-out ones. So a confident
# call also needs this probability, and the least sure of the known tumours never get one.
LEAST_CONFIDENT_PROBABILITY = 0.8
MOST_CONFIDENT_SHARE = 0.7


class Recipe(Protocol):
    """Where one assay's samples come from, and how they become features."""

    kind: str
    description: str
    inputs: tuple[str, ...]
    settings: Settings
    labels: pd.Series
    patients: pd.Series

    def profiles(self) -> Profiles: ...
    def learn(self, samples: pd.Index) -> Learnt: ...
    def training_views(self, samples: pd.Index, learnt: Learnt, rng: np.random.Generator) -> Iterator[View]: ...
    def test_view(self, samples: pd.Index, learnt: Learnt, rng: np.random.Generator) -> View: ...


@dataclass(frozen=True)
class Fit:
    learnt: Learnt
    network: Network


def classes_of(recipe: Recipe) -> pd.Index:
    return pd.Index(sorted(set(recipe.labels)))


def folds_of(recipe: Recipe) -> pd.Series:
    """Each sample's fold. A patient's samples share one."""
    folds = pd.Series(0, recipe.labels.index)
    splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=2027)
    for fold, (_, test) in enumerate(splitter.split(recipe.labels, recipe.labels, recipe.patients)):
        folds.iloc[test] = fold
    return folds


def fit(recipe: Recipe, samples: pd.Index, seed: int) -> Fit:
    """Learn everything from these samples alone."""
    learnt, classes = recipe.learn(samples), classes_of(recipe)
    views = recipe.training_views(samples, learnt, np.random.default_rng(seed))
    truth = classes.get_indexer(recipe.labels[samples])
    return Fit(learnt, fit_network(views, truth, len(classes), recipe.settings, seed))


def combinations(inputs: tuple[str, ...]) -> list[list[str]]:
    """Every set of inputs that can be called from."""
    subsets = (list(compress(inputs, chosen)) for chosen in product((0, 1), repeat=len(inputs)))
    return [s for s in subsets if {*s} & {*MOLECULAR} and (MUTATIONS in s or not {*s} & {CLASSES, PANEL_GENES})]


def view_scores(network: Network, view: View, classes: Sequence[str]) -> dict[str, np.ndarray]:
    """Scores by combination. A sample uses what it has of each, and is NaN where the model would decline."""
    blocks, present = view
    features = by_input(blocks)
    layers = network.first_layers(features, present)
    scores = {}
    for inputs in combinations(tuple(present.columns)):
        if any(name in layers for name in inputs):
            answered = present[[name for name in inputs if name in MOLECULAR]].any(axis=1).to_numpy()
            found = network.scores(layers[name] for name in inputs if name in layers)
            found -= (SEX in inputs) * sex_penalty(features[SEX], classes)
            scores[combination(inputs)] = np.where(answered[:, None], found, np.nan)
    return scores


def assemble(recipe: Recipe, final: Fit, fold_fits: list[Fit]) -> AssayModel:
    """The network trained on every sample, calibrated on the folds' scores of the samples that they left out."""
    folds, classes = folds_of(recipe), classes_of(recipe)
    held_out = [folds.index[folds == fold] for fold in range(FOLDS)]
    rng = np.random.default_rng(0)
    scored = [
        view_scores(f.network, recipe.test_view(s, f.learnt, rng), classes)
        for f, s in zip(fold_fits, held_out, strict=True)
    ]
    truths = [classes.get_indexer(recipe.labels[samples]) for samples in held_out]
    calibrations = {name: calibrate([fold[name] for fold in scored], truths, classes) for name in scored[0]}
    return AssayModel(
        recipe.description, tuple(classes), recipe.inputs, final.learnt, final.network, calibrations, recipe.profiles()
    )


def calibrate(scores: list[np.ndarray], truths: list[np.ndarray], classes: pd.Index) -> Calibration:
    """The shipped settings use every fold. The figures judge each fold by settings fitted to the other four."""
    judged = []
    for fold in range(len(scores)):
        others = (np.concatenate(parts[:fold] + parts[fold + 1 :]) for parts in (scores, truths))
        judged.append(judge(scores[fold], truths[fold], *_fit_settings(*others)))
    calls = pd.concat(judged)
    answered = calls[calls["call"] >= 0]
    figures = {
        "samples": len(calls),
        "top-1": calls["right"].mean(),
        "top-3": calls["top-3"].mean(),
        "declined": 1 - len(answered) / len(calls),
        "confident": calls["confident"].mean(),
        "confident and right": calls["right"][calls["confident"]].mean(),
        "calibration error": calibration_error(answered["probability"].to_numpy(), answered["right"].to_numpy()),
        "set coverage": answered["in set"].mean(),
        "set size": answered["set size"].mean(),
    }
    precision, recall = (
        {classes[code]: round(share, 3) for code, share in table.groupby(column)["right"].mean().items()}
        for table, column in ((answered, "call"), (calls, "truth"))
    )
    settings = _fit_settings(np.concatenate(scores), np.concatenate(truths))
    return Calibration(*settings, {name: round(float(value), 4) for name, value in figures.items()}, precision, recall)


def judge(
    scores: np.ndarray, truth: np.ndarray, temperature: float, confident_from: float, set_from: float
) -> pd.DataFrame:
    """A row a sample. A declined one has call -1 and is never right."""
    probabilities = softmax(scores.astype(float) / temperature)
    top, own = probabilities.max(axis=1), probabilities[np.arange(len(truth)), truth]
    return pd.DataFrame(
        {
            "truth": truth,
            "call": np.where(np.isnan(top), -1, probabilities.argmax(axis=1)),
            "probability": top,
            "right": own == top,
            "top-3": own >= np.sort(probabilities, axis=1)[:, -3],
            "confident": top >= confident_from,
            "in set": own >= np.minimum(set_from, top),
            "set size": np.maximum(1, (probabilities >= set_from).sum(axis=1)),
        }
    )


def _fit_settings(scores: np.ndarray, truth: np.ndarray) -> tuple[float, float, float]:
    answered = ~np.isnan(scores[:, 0])
    scores, truth = scores[answered], truth[answered]
    temperature = fit_temperature(scores, truth)
    probabilities = softmax(scores.astype(float) / temperature)
    top, own = probabilities.max(axis=1), probabilities[np.arange(len(truth)), truth]
    confident_from = max(
        confident_threshold(top, own == top), np.quantile(top, 1 - MOST_CONFIDENT_SHARE), LEAST_CONFIDENT_PROBABILITY
    )
    # The likeliest class is always in the set.
    return temperature, float(confident_from), float(np.quantile(np.where(own == top, 1, own), 1 - SET_COVERAGE))
