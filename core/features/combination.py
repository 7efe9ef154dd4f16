"""Feature sets joined side by side, written like "RMD+MS96"."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from .inputs import COPY_NUMBER, INPUTS, MUTATIONS, SPECTRUM
from .registry import FEATURE_SETS

ALL = "ALL"
ALL_SETS = ("RMD", "MS96", "OGM", "CNA", "SEGMENTS", "TYPES", "BURDEN")
LEAST_SHARE_COVERED = 0.8  # `ALL` leaves out a set rather than lose more samples than this allows
_REMEDIES = {
    MUTATIONS: "Add VCF or MAF files.",
    SPECTRUM: "Add an SBS96 matrix, or give a reference genome.",
    COPY_NUMBER: "Add a genome-wide SEG file.",
}

Learnt = Mapping[str, Mapping[str, np.ndarray]]


@dataclass(frozen=True)
class FeatureMatrix:
    """A row a sample. `names` and `sets` give each column's own name and its feature set's."""

    values: np.ndarray
    names: np.ndarray
    sets: np.ndarray

    @classmethod
    def join(cls, tables: Mapping[str, pd.DataFrame]) -> "FeatureMatrix":
        values = np.empty((len(next(iter(tables.values()))), sum(t.shape[1] for t in tables.values())), np.float32)
        np.concatenate([table.to_numpy(np.float32) for table in tables.values()], axis=1, out=values)
        names = np.array([name for table in tables.values() for name in table.columns], object)
        return cls(values, names, np.repeat(list(tables), [table.shape[1] for table in tables.values()]))

    def rows(self, chosen: np.ndarray) -> "FeatureMatrix":
        return FeatureMatrix(self.values[chosen], self.names, self.sets)


@dataclass(frozen=True)
class Combination:
    """Names from `FEATURE_SETS`."""

    sets: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, inputs: pd.DataFrame) -> "Combination":
        """Read "RMD+MS96" for samples with these `available_inputs`. "ALL" is each main set that most of them have."""
        names: list[str] = []
        for name in split_sets(text):
            names += covered_sets(inputs, ALL_SETS, LEAST_SHARE_COVERED) if name == ALL else [name]
        if not names:
            raise InputError(f"Too few samples share mutations, spectra or segments. {_REMEDIES[MUTATIONS]}")
        combination = cls(tuple(dict.fromkeys(names)))
        if not combination.covers(inputs).any():
            scarcest = min(combination.needs, key=lambda need: inputs[need].sum())
            remedy = _REMEDIES.get(scarcest, "Choose other feature sets.")
            raise InputError(f"{text} needs {' and '.join(combination.needs)}, which no sample has. {remedy}")
        return combination

    def __str__(self) -> str:
        return "+".join(self.sets)

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(need for need in INPUTS if any(need in FEATURE_SETS[name].needs for name in self.sets))

    def covers(self, inputs: pd.DataFrame) -> pd.Series:
        """Which samples have every input that it needs."""
        return inputs[list(self.needs)].all(axis=1)

    def learn(self, cohort: Cohort) -> Learnt:
        """What the sets learn from these training samples."""
        return {name: learn(cohort) for name in self.sets if (learn := FEATURE_SETS[name].learn)}

    def fixed_tables(self, cohort: Cohort) -> dict[str, pd.DataFrame]:
        """The sets that learn nothing, and so are the same in every fold."""
        return {name: FEATURE_SETS[name].compute(cohort) for name in self.sets if not FEATURE_SETS[name].learn}

    def compute(self, cohort: Cohort, learnt: Learnt, fixed: Mapping[str, pd.DataFrame] | None = None) -> FeatureMatrix:
        """The features of every sample. Pass `fixed_tables` to save computing them again."""
        tables = {name: FEATURE_SETS[name].compute(cohort, **arrays) for name, arrays in learnt.items()}
        tables |= fixed or self.fixed_tables(cohort)
        return FeatureMatrix.join({name: tables[name] for name in self.sets})


def split_sets(text: str) -> list[str]:
    """The names in "rmd + MS96", in upper case and checked."""
    names = [name.strip().upper() for name in text.split("+")]
    if unknown := [name for name in names if name not in (*FEATURE_SETS, ALL)]:
        choices = ", ".join([*FEATURE_SETS, ALL])
        raise InputError(f"There is no feature set '{unknown[0]}'. Join any of these with '+': {choices}.")
    return names


def covered_sets(inputs: pd.DataFrame, names: tuple[str, ...], least_share: float) -> list[str]:
    """Those of the named sets that at least this share of the samples, and at least one, have the inputs for."""
    shares = {name: Combination((name,)).covers(inputs).mean() for name in names}
    return [name for name, share in shares.items() if share >= least_share and share > 0]
