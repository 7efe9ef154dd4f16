"""An ensemble of small networks whose inputs come in groups, any of which may be absent."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Network:
    """Each group of centred features adds to the first layer; an absent group adds nothing.

    Arrays: "GROUP centre", "GROUP weights" (features, members x units) and "GROUP bias"; then "hidden" and "output"
    weights (members, in, out) and biases (members, 1, out).
    """

    arrays: Mapping[str, np.ndarray]

    def centred(self, group: str, features: np.ndarray) -> np.ndarray:
        """Features as differences from the average training tumour."""
        return features - self.arrays[f"{group} centre"]

    def first_layer(self, group: str, features: np.ndarray) -> np.ndarray:
        """What one group adds to the first layer, a row a sample."""
        return self.centred(group, features) @ self.arrays[f"{group} weights"] + self.arrays[f"{group} bias"]

    def first_layers(self, features: Mapping[str, np.ndarray], present: pd.DataFrame) -> dict[str, np.ndarray]:
        """What each group adds: zeros for the samples that lack it."""
        layers = {}
        for group in present.columns[present.any()]:
            rows = present[group].to_numpy()
            layers[group] = np.zeros((len(rows), len(self.arrays[f"{group} bias"])), np.float32)
            layers[group][rows] = self.first_layer(group, features[group][rows])
        return layers

    def scores(self, first_layers: Iterable[np.ndarray]) -> np.ndarray:
        """Uncalibrated log odds, samples by classes: the members' mean."""
        members, units, _ = self.arrays["hidden weights"].shape
        values = reduce(np.add, first_layers).reshape(-1, members, units).transpose(1, 0, 2)
        for layer in ("hidden", "output"):
            values = _silu(values) @ self.arrays[f"{layer} weights"] + self.arrays[f"{layer} bias"]
        return values.mean(axis=0)


def _silu(values: np.ndarray) -> np.ndarray:
    half = values / 2
    return half + half * np.tanh(half)
