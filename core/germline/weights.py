"""The default score: a log likelihood ratio that is a sum over gene pairs."""

from dataclasses import dataclass

import numpy as np

from .groups import Pairs

STATES = ("neither", "second only", "first only", "both")


@dataclass(frozen=True, eq=False)
class PairWeights:
    pairs: Pairs
    weights: np.ndarray  # a row a pair, a column for each of `STATES`
    bias: np.ndarray

    def evidence(self, mutated: np.ndarray) -> np.ndarray:
        """What each pair adds to each person's score; a row a pair."""
        return np.take_along_axis(self.weights, states(self.pairs, mutated), axis=1)

    def score(self, mutated: np.ndarray) -> np.ndarray:
        return self.evidence(mutated).sum(axis=0) + self.bias


def states(pairs: Pairs, mutated: np.ndarray) -> np.ndarray:
    """Each person's position in `STATES`; a row a pair."""
    return mutated[pairs.genes[:, 0]] * np.uint8(2) + mutated[pairs.genes[:, 1]]


def weigh_pairs(pairs: Pairs, cases: np.ndarray, controls: np.ndarray) -> PairWeights:
    """Fit a ridge logistic model on the pairs and their genes, so that pairs which overlap are not counted twice."""
    from sklearn.linear_model import LogisticRegression

    if not len(pairs):
        return PairWeights(pairs, np.zeros((0, 4)), np.zeros(()))
    genes, slots, degree = np.unique(pairs.genes, return_inverse=True, return_counts=True)
    first, second = slots.T
    mutated = np.hstack([cases[genes], controls[genes]])
    share = mutated.mean(axis=1, keepdims=True)
    centred = mutated - share
    is_case = np.arange(mutated.shape[1]) < cases.shape[1]
    features = np.vstack([centred, 2 * centred[first] * centred[second]]).T
    fit = LogisticRegression(C=0.5, max_iter=500).fit(features, is_case)

    # Spread each gene's own weight over its pairs, and tabulate the four states.
    own, joint = np.split(fit.coef_.T, [len(genes)])
    own = own / degree[:, None]
    a, b = np.array([0, 0, 1, 1]) - share[first], np.array([0, 1, 0, 1]) - share[second]
    weights = own[first] * a + own[second] * b + 2 * joint * a * b
    # Shift each pair so that zero means "as likely in a case as in a control".
    offsets = np.log(np.take_along_axis(np.exp(weights), states(pairs, controls), axis=1).mean(axis=1))
    bias = fit.intercept_[0] + offsets.sum() - np.log(cases.shape[1] / controls.shape[1])
    return PairWeights(pairs, weights - offsets[:, None], np.array(bias))
