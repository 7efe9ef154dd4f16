"""The two components of the method: a score for each type against controls, and a vote between types."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from .networks import NetworkPanel
from .structure import Background
from .weights import PairWeights

Scorer = PairWeights | NetworkPanel


@dataclass(frozen=True, eq=False)
class Duel:
    """One type against another. The first wins above the cut point."""

    first: str
    second: str
    cut: float
    networks: NetworkPanel | None = None  # without them, the two types' own scores are compared

    def margin(self, mutated: np.ndarray, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        return (self.networks.score(mutated) if self.networks else scores[self.first] - scores[self.second]) - self.cut


@dataclass(frozen=True, eq=False)
class Classifier:
    scorers: Mapping[str, Scorer]
    duels: tuple[Duel, ...]
    background: Background

    def scores(self, mutated: np.ndarray) -> dict[str, np.ndarray]:
        return {name: scorer.score(mutated) for name, scorer in self.scorers.items()}

    def keeping(self, types: Iterable[str]) -> "Classifier":
        scorers = {name: self.scorers[name] for name in types}
        duels = tuple(duel for duel in self.duels if {duel.first, duel.second} <= scorers.keys())
        return Classifier(scorers, duels, self.background)

    def call(self, mutated: np.ndarray, scores: Mapping[str, np.ndarray], cutoffs: Mapping[str, float]) -> np.ndarray:
        """Each high-risk person's type, else "". A tied vote goes to the type furthest past its cut-off."""
        calls = np.full(mutated.shape[1], "", object)
        types = list(self.scorers)
        if not types:
            return calls
        excess = np.array([scores[name] - cutoffs[name] for name in types])
        flagged = np.flatnonzero((excess > 0).any(axis=0))
        flagged = flagged[self.background.is_usual(mutated.take(flagged, axis=1))]
        mutated, scores = mutated.take(flagged, axis=1), {name: scores[name][flagged] for name in types}
        votes = excess[:, flagged].argsort(axis=0).argsort(axis=0) / len(types)
        for duel in self.duels:
            won = duel.margin(mutated, scores) > 0
            votes[types.index(duel.first)] += won
            votes[types.index(duel.second)] += ~won
        calls[flagged] = np.array(types, object)[votes.argmax(axis=0)]
        return calls


def optimal_cut(first: np.ndarray, second: np.ndarray) -> float:
    """The cut point with the highest Youden index for `first` lying above it; among equals, the nearest to zero."""
    values = np.unique(np.concatenate([first, second]))
    if len(values) < 2:
        return 0.0
    cuts = np.append((values[:-1] + values[1:]) / 2, 0.0)
    below = [np.searchsorted(np.sort(side), cuts, "right") for side in (first, second)]
    youden = below[1] * len(first) - below[0] * len(second)
    best = cuts[youden == youden.max()]
    return float(best[np.abs(best).argmin()])
