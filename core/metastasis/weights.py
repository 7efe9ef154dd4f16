"""A trained score as plain arrays, which is all that a saved model needs of its estimator."""

from dataclasses import dataclass, replace

import numpy as np

ROWS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Weights:
    """Linear weights shared by all types, each type's addition to them, and a few products of features."""

    shared: np.ndarray
    by_type: np.ndarray
    pairs: np.ndarray  # a row of two feature positions for each product
    of_pairs: np.ndarray
    origin: np.ndarray  # subtracted from the features first
    intercept: float

    @classmethod
    def linear(cls, coef: np.ndarray) -> "Weights":
        return cls(coef, np.empty((0, len(coef))), np.empty((0, 2), int), np.empty(0), np.zeros(len(coef)), 0.0)

    def score(self, x: np.ndarray, types: np.ndarray) -> np.ndarray:
        """A type code without weights of its own, such as -1, gets the shared ones alone."""
        factors = x[:, self.pairs] - self.origin[self.pairs]
        score = factors.prod(axis=2, dtype=float) @ self.of_pairs + self.intercept
        for code in np.unique(types):
            weights = self.shared + (self.by_type[code] if 0 <= code < len(self.by_type) else 0)
            members, offset = np.flatnonzero(types == code), self.origin @ weights
            for rows in np.array_split(members, 1 + len(members) // ROWS_AT_ONCE):
                # Not BLAS, whose rounding depends on a row's place: identical patients must tie.
                score[rows] += np.einsum("ij,j->i", x[rows].astype(float), weights) - offset
        return score

    def standardised(self, centre: float, spread: float) -> "Weights":
        """The weights whose score is (this score - centre) / spread."""
        scaled = {name: getattr(self, name) / spread for name in ("shared", "by_type", "of_pairs")}
        return replace(self, **scaled, intercept=float((self.intercept - centre) / spread))
