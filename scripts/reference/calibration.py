"""Fit the `Rules` to held-out scores."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_softmax, logit
from sklearn.linear_model import LogisticRegression

from tumorlens.core.models.reference.assays import EXOME, GENOME, PANEL
from tumorlens.core.models.reference.verdicts import CONTEXTS, TYPES, Rules, assay_of

from .cohorts import CLASSES, OVERSAMPLED

# The chance of being right that a confident call needs: the least sure of a type's, and the mean of them all.
LEAST_RELIABILITY = {PANEL: (0.73, 0.92), EXOME: (0.68, 0.9), GENOME: (0.78, 0.93)}
LOG_ODDS = np.linspace(0, 5, 101)  # the thresholds to choose among
LEAST_CONFIDENT, LEAST_CONFIDENT_GROUP = 0.65, 0.85
SET_COVERAGE = 0.9
QUIET, LEAST_RECALL = ("ACC", "KICH", "PCPG"), 0.3  # rare types that commoner quiet ones would always outrank


@dataclass(frozen=True)
class HeldOut:
    """Every trial's tumours, scored by the network that did not see them."""

    rows: pd.DataFrame  # `trial`, `sample`, `study`, `label`, `fold`, `teaches`, `context`, `declined`, `held_back`
    scores: np.ndarray

    def where(self, marked: np.ndarray | pd.Series) -> "HeldOut":
        return HeldOut(self.rows[marked].reset_index(drop=True), self.scores[np.asarray(marked)])


def fit_rules(held_out: HeldOut, by_assay: Mapping[str, np.ndarray]) -> Rules:
    """Temperatures, then the probabilities that make calls, groups and sets hold."""
    held_out = held_out.where(held_out.rows["teaches"] & ~held_out.rows["declined"])
    priors = np.array([by_assay[assay_of(context)] for context in CONTEXTS])
    rows, size = held_out.rows, len(CONTEXTS)
    context, truth, weights = rows["context"].to_numpy(), pd.Index(CLASSES).get_indexer(rows["label"]), _weights(rows)
    for at in map(CONTEXTS.index, ("exome", "exome, MS96")):
        priors[at] = _naming_the_quiet(held_out.scores[context == at], truth[context == at], priors[at])
    scores = held_out.scores + priors[context]
    temperatures = np.array([_temperature(*(x[context == at] for x in (scores, truth, weights))) for at in range(size)])
    rules = Rules(
        priors, temperatures, np.ones((size, len(TYPES))), np.full(size, LEAST_CONFIDENT_GROUP), np.ones(size)
    )
    probabilities, _ = rules.probabilities(held_out.scores, context)
    listed = np.flatnonzero(truth < len(TYPES))
    of_truth = np.where(
        probabilities.argmax(axis=1) == truth, 1, probabilities[np.arange(len(truth)), truth.clip(max=len(TYPES) - 1)]
    )
    cuts = [
        np.quantile(of_truth[at], 1 - SET_COVERAGE, weights=weights[at], method="inverted_cdf")
        for at in (listed[context[listed] == number] for number in range(size))
    ]
    judged = ~rows["held_back"].to_numpy()
    confident_from = _confident_from(*(x[judged] for x in (probabilities, truth, context, weights)))
    return replace(rules, confident_from=confident_from, set_from=np.minimum(cuts, 0.3))


def _naming_the_quiet(scores: np.ndarray, truth: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The prior, raised for each of `QUIET` until it has `LEAST_RECALL`. They take calls from each other, so twice."""
    prior = prior.copy()
    for label in map(TYPES.index, 2 * QUIET):
        own = (scores[truth == label] + prior)[:, :-1]
        prior[label] += max(0, np.quantile(np.delete(own, label, axis=1).max(axis=1) - own[:, label], LEAST_RECALL))
    return prior


def _weights(rows: pd.DataFrame) -> np.ndarray:
    """A patient counts once in each context. Outside studies are what a user's exome is like, so theirs count more."""
    repeats = rows.groupby(["context", "study", "sample"])["fold"].transform("size")
    usual = np.where(rows["trial"].str.startswith("Outside"), 3, 1)
    return (rows["study"].map(OVERSAMPLED).fillna(pd.Series(usual, rows.index)) / repeats).to_numpy()


def _temperature(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> float:
    def loss(temperature: float) -> float:
        return -weights @ log_softmax(scores / temperature, axis=1)[np.arange(len(truth)), truth]

    return minimize_scalar(loss, bounds=(0.5, 2), method="bounded", options={"xatol": 0.005}).x


def _confident_from(
    probabilities: np.ndarray, truth: np.ndarray, context: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Contexts by types: the lowest probability from which calls are reliable enough.

    A logistic regression gives the chance that a call is right from its probability, its context and its type. The
    types' terms are shrunk towards zero, since a rare type has too few calls to speak for itself.
    """
    call, sureness = probabilities.argmax(axis=1), logit(probabilities.max(axis=1).clip(max=0.995))
    thresholds = np.ones((len(CONTEXTS), len(TYPES)))
    for assay, (least, least_mean) in LEAST_RELIABILITY.items():
        own = np.flatnonzero([assay_of(name) == assay for name in CONTEXTS])
        at = np.flatnonzero(np.isin(context, own) & (sureness >= 0))
        fit = LogisticRegression(max_iter=300)
        fit.fit(_terms(sureness[at], context[at], call[at]), call[at] == truth[at], weights[at])
        for number, label in product(own, range(len(TYPES))):
            grid = _terms(LOG_ODDS, np.full(len(LOG_ODDS), number), np.full(len(LOG_ODDS), label))
            reliability = expit(grid @ fit.coef_[0] + fit.intercept_)
            made = at[(context[at] == number) & (call[at] == label)]
            calls = np.bincount(np.digitize(sureness[made], LOG_ODDS) - 1, weights[made], len(LOG_ODDS))
            spread = calls + 0.3 * np.exp(-LOG_ODDS)  # a type that is seldom called is taken to be seldom sure
            mean_above = (spread * reliability)[::-1].cumsum()[::-1] / spread[::-1].cumsum()[::-1]
            above = (sureness[made, None] >= LOG_ODDS) * weights[made, None]
            found = ((truth[made] == label) @ above + 2 * least_mean) / (above.sum(axis=0) + 2)
            enough = (reliability >= least) & (mean_above >= least_mean) & (found >= least_mean - 0.03)
            thresholds[number, label] = expit(LOG_ODDS[enough]).min(initial=1)
    return thresholds.clip(LEAST_CONFIDENT)


def _terms(sureness: np.ndarray, context: np.ndarray, call: np.ndarray) -> sparse.csr_array:
    """The smaller a term's scale, the more it is shrunk."""
    contexts, types = len(CONTEXTS), len(TYPES)
    columns = np.c_[0 * call, 1 + context, 1 + contexts + call, 1 + contexts + types * (1 + context) + call]
    values = np.c_[3 * sureness, np.tile([2, 0.6, 0.45], (len(call), 1))]
    shape = len(call), 1 + contexts + types * (1 + contexts)
    return sparse.csr_array((values.ravel(), columns.ravel(), 4 * np.arange(len(call) + 1)), shape)
