"""The input of every germline analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..io.columns import listed


@dataclass(frozen=True, eq=False)
class People:
    """Who carries a functional germline variant in which gene, and how that was read."""

    carriers: pd.DataFrame  # boolean; indexed by sample, a column a gene
    clinical: pd.DataFrame = field(default_factory=pd.DataFrame)  # indexed by sample
    from_vcf: bool = False  # a VCF lists only the genes with variants, so any other gene has no carriers
    use_depths: bool = True  # whether VCF calls had to lie in the allele-fraction windows
    dropped: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    simulated: bool = False

    @property
    def samples(self) -> pd.Index:
        return self.carriers.index

    @property
    def mutated(self) -> np.ndarray:
        """The carriers with a row a gene."""
        return np.ascontiguousarray(self.carriers.to_numpy(bool).T)

    @property
    def report(self) -> list[str]:
        """What was read, and everything that was left out."""
        read = f"Read {len(self.samples):,} {'SIMULATED ' * self.simulated}people and {self.carriers.shape[1]:,} genes."
        return [read, *(f"Left out {count:,} {what}." for what, count in self.dropped.items() if count), *self.notes]

    def find(self, name: str) -> str | None:
        """The clinical column of this name, whatever its letter case."""
        alike = (column for column in self.clinical.columns if column.casefold() == name.strip().casefold())
        return name if name in self.clinical.columns else next(alike, None)

    def column(self, name: str) -> pd.Series:
        """A clinical column for `samples`."""
        if (found := self.find(name)) is None:
            columns = listed(self.clinical.columns, 20)
            remedy = f"Choose one of: {columns}." if columns else "Add a table of samples and their labels."
            raise InputError(f"There is no clinical column '{name}'. {remedy}")
        return self.clinical[found].reindex(self.samples)

    def labels(self, name: str) -> pd.Series:
        """A clinical column as text, with whole numbers written without a decimal point."""
        text = self.column(name).astype("str").str.strip().str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
        return text.mask(text == "")

    def subset(self, kept: np.ndarray | pd.Series) -> "People":
        """The people where `kept` is true."""
        return replace(self, carriers=self.carriers[np.asarray(kept)])
