"""The tables that every analysis starts from, joined on sample.

All positions are GRCh37 and 1-based, whatever the files used. `sample` columns are categorical, and their categories
are the samples that were assayed: a sequenced tumour with no mutation is a category without rows.

mutations
    `sample`; `chrom` (`CHROMOSOME`); `pos`; `ref` and `alt` (categorical, upper case, trimmed as in a MAF: "-" is the
    empty allele, and an insertion's `pos` is the base before it); `effect` (`EFFECT`, missing if the file gave none);
    `gene` (the gene whose coding exons, with 5 flanking bases, hold the position; else missing); `channel` (int8
    position in `SBS96`, -1 if unknown or not an SNV); `vaf` and `score` (float32; allele fraction, and an impact score
    such as CADD; NaN if unknown); `protein` (categorical, in the form of `protein.normalise_protein`; missing if the
    file gave none); `population_af` (float32; the allele's frequency in gnomAD or the like, NaN if the file gave none).
    Multi-base substitutions are split into SNVs. No row repeats.
alterations
    What is known by gene and not by position. `sample`; `gene` (categorical, our symbol); `kind` (`KIND`); `protein`
    (as above, or a named change such as "promoter" or "exon 11"; may be missing); `effect` (`EFFECT`; may be missing);
    `partner` (categorical; a fusion's 3' gene, `gene` being the 5' one; missing if only one gene is known, which may
    then be either); `vaf`. A deletion is the loss of both copies. A mutation is in this table or the first, not both.
reported
    Indexed by the samples of `alterations`, with the bool columns `REPORTED`: the kinds that were looked for. A report
    without findings has a row here, and none there.
segments
    `sample`; `chrom`; `start` and `end` (inclusive); `log2` (float32 ratio to the tumour's baseline).
spectra
    Counts, indexed by sample, with `SBS96` as columns.
gene_copy_number
    Indexed by sample, a float32 column a gene symbol: log2 ratios (discrete calls are converted); NaN if unknown.
expression
    Indexed by sample, a float32 column a gene, on the file's own scale.
features
    The user's own tables by name, each indexed by sample, with a float32 column a feature.
clinical
    Indexed by sample. The file's columns, numeric where every value is a number, plus `patient`, `sex` ("female" or
    "male"), `age` (years) and `site` (of the biopsy; one of `biopsy_sites.SITES`) where the file has them under any
    usual name. `tmb` (mutations per Mb) and `msi` ("unstable" or "stable") are what a laboratory's report states.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .errors import InputError
from .genome import CHROMOSOME, SBS96, gene_dtype

EFFECT = pd.CategoricalDtype(["noncoding", "silent", "missense", "inframe", "splice", "truncating"])
KIND = pd.CategoricalDtype(["mutation", "amplification", "deletion", "fusion"])
REPORTED = ("mutations", "copy_number", "fusions")
# A long table has a row an event and a `sample` column; a wide one is indexed by sample.
_LONG_TABLES = ("mutations", "segments", "alterations")
_WIDE_TABLES = ("spectra", "gene_copy_number", "expression", "reported", "clinical")


def empty_mutations() -> pd.DataFrame:
    """A mutation table with no rows; also the statement of its column types."""
    dtypes = {"sample": "category", "chrom": CHROMOSOME, "pos": "int64", "ref": "category", "alt": "category"}
    dtypes |= {"effect": EFFECT, "gene": gene_dtype(), "channel": "int8", "vaf": "float32", "score": "float32"}
    return _no_rows(dtypes | {"protein": "category", "population_af": "float32"})


def empty_segments() -> pd.DataFrame:
    """A segment table with no rows; also the statement of its column types."""
    return _no_rows({"sample": "category", "chrom": CHROMOSOME, "start": "int64", "end": "int64", "log2": "float32"})


def empty_alterations() -> pd.DataFrame:
    """An alteration table with no rows; also the statement of its column types."""
    dtypes = {"sample": "category", "gene": gene_dtype(), "kind": KIND, "protein": "category", "effect": EFFECT}
    return _no_rows(dtypes | {"partner": gene_dtype(), "vaf": "float32"})


def empty_reported() -> pd.DataFrame:
    """A `reported` table with no rows."""
    return pd.DataFrame(False, pd.Index([], dtype="str", name="sample"), list(REPORTED))


def _no_rows(dtypes: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in dtypes.items()})


@dataclass(frozen=True)
class FileReport:
    """What was read from one file, what was dropped, and what the reader chose."""

    name: str
    kind: str  # mutations, alterations, segments, spectra, gene_copy_number, expression or clinical
    format: str
    build: str | None
    samples: tuple[str, ...]
    records: int
    kept: int
    dropped: Mapping[str, int] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    choices: Mapping[str, str] = field(default_factory=dict)  # such as "tumour column": what was chosen, and why
    sha256: str = ""  # of the file's bytes as given
    facts: tuple[str, ...] = ()  # which of "sex", "age" and "site" the file gave


class GenePanel(NamedTuple):
    """The genes that a targeted assay sequences. A clinical column gives each sample's panel by `name`."""

    name: str
    genes: tuple[str, ...]


class SharedGenes(NamedTuple):
    """The genes that a cohort of mixed assays was cut down to, and a note that says so."""

    genes: tuple[str, ...]
    note: str


@dataclass(frozen=True, eq=False)
class Cohort:
    """One tumour or many: the tables described above, and the record of how they were read."""

    mutations: pd.DataFrame = field(default_factory=empty_mutations)
    segments: pd.DataFrame = field(default_factory=empty_segments)
    spectra: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=SBS96, dtype="float32"))
    gene_copy_number: pd.DataFrame = field(default_factory=pd.DataFrame)
    expression: pd.DataFrame = field(default_factory=pd.DataFrame)
    clinical: pd.DataFrame = field(default_factory=pd.DataFrame)
    reports: tuple[FileReport, ...] = ()
    notes: tuple[str, ...] = ()  # how the files joined, with match counts
    failures: tuple[str, ...] = ()  # a message for each file that could not be read
    objections: Mapping[str, str] = field(default_factory=dict)  # sample: why it is no human tumour's somatic calls
    simulated: bool = False
    gene_panels: tuple[GenePanel, ...] = ()
    shared_genes: SharedGenes | None = None  # set by `models.shared_genes.on_shared_genes`
    alterations: pd.DataFrame = field(default_factory=empty_alterations)
    reported: pd.DataFrame = field(default_factory=empty_reported)
    doubts: Mapping[str, str] = field(default_factory=dict)  # sample: why a call on it must not be confident
    unused: tuple[str, ...] = ()  # a sentence for each file that matched no tumour or is of no use
    features: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    order: tuple[str, ...] = ()  # samples that `samples` lists first; set by indexing

    @cached_property
    def samples(self) -> pd.Index:
        """Every sample with molecular data, in order of first appearance. Feature matrices have these rows."""
        tables = ("mutations", "segments", "spectra", "gene_copy_number", "expression", "alterations")
        names = [name for table in tables for name in self.assayed(table).tolist()]
        names += [name for table in self.features.values() for name in table.index.tolist()]
        known = dict.fromkeys([*names, *self.objections])
        first = dict.fromkeys(name for name in self.order if name in known)
        return pd.Index(first | known, dtype="str", name="sample")

    @property
    def shape(self) -> tuple[int]:
        """The number of samples, as scikit-learn asks for it."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self.samples)

    def __bool__(self) -> bool:
        """True even without samples, since a cohort may hold only failures or clinical data."""
        return True

    def __getitem__(self, key: Any) -> "Cohort":
        """The samples at these positions, in this mask or in this slice, in the order asked for.

        This lets scikit-learn split a cohort as it splits a matrix.

        >>> Cohort(expression=pd.DataFrame({"TP53": [1, 2, 3]}, list("ABC")))[[2, 0]].samples.tolist()
        ['C', 'A']
        """
        rows = key[0] if isinstance(key, tuple) else key  # scikit-learn passes (rows, ...)
        names = self.samples[[rows] if isinstance(rows, int | np.integer) else rows]
        if not names.is_unique:
            raise InputError("A cohort holds each sample once, so it cannot be indexed with repeats.")
        return replace(self.subset(names), order=tuple(names))

    def assayed(self, table: str) -> pd.Index:
        """The samples that the named table speaks for."""
        frame = getattr(self, table)
        return frame["sample"].cat.categories if table in _LONG_TABLES else frame.index

    def column(self, name: str) -> pd.Series:
        """A clinical column for `samples`, found whatever its letter case."""
        return clinical_column(self.clinical, name).reindex(self.samples)

    @cached_property
    def patients(self) -> pd.Series:
        """Each sample's patient, or the sample's own name where none is given. Folds keep these together."""
        own = self.samples.to_series()
        return self.column("patient").astype("str").fillna(own) if "patient" in self.clinical else own

    def subset(self, samples: Iterable[str]) -> "Cohort":
        """The cohort cut down to these samples. Rows keep the cohort's order, so align results by `samples`."""
        wanted = pd.Index(samples if isinstance(samples, pd.Index) else list(samples), dtype="str")
        tables: dict[str, Any] = {name: _rows_of(getattr(self, name), wanted) for name in _LONG_TABLES}
        tables |= {name: getattr(self, name)[among(self.assayed(name), wanted)] for name in _WIDE_TABLES}
        return replace(
            self,
            objections={sample: why for sample, why in self.objections.items() if sample in wanted},
            doubts={sample: why for sample, why in self.doubts.items() if sample in wanted},
            features={name: table[among(table.index, wanted)] for name, table in self.features.items()},
            **tables,
        )

    def with_doubts(self, doubts: Mapping[str, str]) -> "Cohort":
        """The cohort with these doubts added, by sample, after any that it has.

        >>> Cohort(doubts={"A": "Unfiltered."}).with_doubts({"A": "Damaged."}).doubts
        {'A': 'Unfiltered. Damaged.'}
        """
        added = {sample: f"{self.doubts.get(sample, '')} {why}".lstrip() for sample, why in doubts.items()}
        return replace(self, doubts={**self.doubts, **added}) if added else self

    def keep_mutations(self, kept: np.ndarray) -> "Cohort":
        """The cohort with only the marked mutations. Every sample stays."""
        return self if kept.all() else replace(self, mutations=self.mutations[kept].reset_index(drop=True))

    @cached_property
    def digest(self) -> str:
        """A hash of every cell, for caching results by content."""
        remarks = dict(self.objections), dict(self.doubts)
        facts = self.samples.tolist(), remarks, self.simulated, self.gene_panels, self.shared_genes
        digest = hashlib.sha256(repr(facts).encode())
        tables = [(name, getattr(self, name), self.assayed(name)) for name in (*_LONG_TABLES, *_WIDE_TABLES)]
        for name, table, samples in [*tables, *((name, own, own.index) for name, own in self.features.items())]:
            digest.update(repr((name, table.columns.tolist(), samples.tolist())).encode())
            if table.size:
                digest.update(_cell_bytes(table))
        return digest.hexdigest()


def among(names: pd.Index | pd.Series, wanted: Iterable[str]) -> np.ndarray:
    """Which names are wanted. On text, pandas' `isin` loops over the wanted ones in Python, which a cohort feels.

    >>> among(pd.Index(["A", "B", "C"]), ["C", "A", "C"]).tolist()
    [True, False, True]
    """
    return pd.Index(wanted, dtype="str").unique().get_indexer(names) >= 0


def find_column(clinical: pd.DataFrame, name: str) -> str | None:
    """The column of this name, whatever its letter case."""
    alike = (column for column in clinical.columns if column.casefold() == name.strip().casefold())
    return name if name in clinical.columns else next(alike, None)


def clinical_column(clinical: pd.DataFrame, name: str) -> pd.Series:
    """That column, or an error that lists the others."""
    if (found := find_column(clinical, name)) is None:
        columns = ", ".join(clinical.columns)
        remedy = f"Choose one of: {columns}." if columns else "Add a clinical table to the cohort."
        raise InputError(f"There is no clinical column '{name}'. {remedy}")
    return clinical[found]


def as_text(column: pd.Series) -> pd.Series:
    """A clinical column as classes. 1.0 reads "1", and spellings that differ in case become the commonest one."""
    is_number = pd.api.types.is_float_dtype(column)
    text = (column.map("{:.12g}".format, na_action="ignore") if is_number else column).astype("str").str.strip()
    text = text.where(text != "").str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    spellings = {value.casefold(): value for value in text.value_counts().index[::-1]}
    return text.str.casefold().map(spellings).astype("str")


def _cell_bytes(table: pd.DataFrame) -> bytes:
    is_matrix = set(table.dtypes) == {np.dtype("float32")}  # which would take seconds a column at a time
    return (table if is_matrix else pd.util.hash_pandas_object(table, index=False)).to_numpy().tobytes()


def _rows_of(table: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    assayed = table["sample"].cat.categories
    kept = among(assayed, samples)
    rows = table[kept[table["sample"].cat.codes.to_numpy()]].reset_index(drop=True)
    return rows.assign(sample=rows["sample"].cat.set_categories(assayed[kept]))
