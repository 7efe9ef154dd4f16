"""The same tumour under two names. Split between folds, each copy would vouch for the other's label."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort import Cohort, among
from ..estimators.near_copies import near_copies, shared_items
from .counting import codes, in_driver_gene, loci, sample_rows

OUTSIDE_DRIVERS = 20  # how much rarer a chance match is for a call that is unlikely to be a hotspot
LEAST_FRACTION_CHANCE = 0.002  # of two tumours having a call in the very same share of reads
LEAST_CHANNELS = 8  # emptier spectra can be alike by chance
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Duplicates:
    """Samples of different patients that share most of their calls or values.

    `pairs` has a row a `first` and `second` sample, with what they share as `evidence`. `patients` is the cohort's
    `patients` with each group of duplicates under one name.
    """

    pairs: pd.DataFrame
    patients: pd.Series

    @property
    def note(self) -> str:
        """A sentence for the user; empty if there are none."""
        if self.pairs.empty:
            return ""
        count = len({*self.pairs["first"], *self.pairs["second"]})
        named = "; ".join(f"{first} and {second}" for first, second in self.pairs.iloc[:_MOST_NAMED, :2].to_numpy())
        more = "; and others" if len(self.pairs) > _MOST_NAMED else ""
        return (
            f"{count:,} samples share most of their calls or values with another patient's ({named}{more}). "
            "They may be duplicates of the same tumour, so they count as one patient and stay in one fold."
        )

    def merged(self, cohort: Cohort) -> Cohort:
        """The cohort with each group of duplicates as one patient, whom folds keep together."""
        if self.pairs.empty:
            return cohort
        return replace(cohort, clinical=cohort.clinical.reindex(cohort.samples).assign(patient=self.patients))


def find_duplicates(cohort: Cohort) -> Duplicates:
    """Search a cohort's mutations, segments, spectra and matrices, in time that grows with their size.

    >>> values = np.random.default_rng(0).normal(size=(30, 50))
    >>> values[7] = values[3]
    >>> found = find_duplicates(Cohort(expression=pd.DataFrame(values, [f"S{n}" for n in range(30)])))
    >>> found.pairs.to_numpy().tolist(), found.patients["S7"]
    ([['S3', 'S7', 'expression']], 'S3')
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    patient, names = pd.factorize(cohort.patients)
    kinds, found = zip(*_alike(cohort), strict=True)
    first, second = np.sort(np.concatenate(found), axis=1).T
    evidence = np.repeat(kinds, [len(pairs) for pairs in found])
    pairs = pd.DataFrame({"first": first, "second": second, "evidence": evidence})[patient[first] != patient[second]]
    pairs = pairs.drop_duplicates(["first", "second"]).sort_values(["first", "second"], ignore_index=True)
    links = coo_array((np.ones(len(first)), (patient[first], patient[second])), (len(names), len(names)))
    group = connected_components(links, directed=False)[1][patient]
    return Duplicates(
        pairs.assign(first=cohort.samples[pairs["first"]], second=cohort.samples[pairs["second"]]),
        cohort.patients.groupby(group).transform("first"),
    )


def copies_in(second: Cohort, first: Cohort) -> pd.Index:
    """The second cohort's samples that share most of their calls or values with one of the first's."""

    def stacked(one: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
        both = pd.concat([one.add_prefix("1", axis=0), other.add_prefix("2", axis=0)], join="inner")
        return both if len(one) and len(other) else one.iloc[:0]

    def rows(name: str) -> pd.DataFrame:
        tables = {"1": getattr(first, name), "2": getattr(second, name)}
        renamed = [t.assign(sample=t["sample"].cat.rename_categories(mark.__add__)) for mark, t in tables.items()]
        return pd.concat(renamed, ignore_index=True).astype(
            dict.fromkeys(renamed[0].select_dtypes("category"), "category")
        )

    both = Cohort(
        rows("mutations"),
        rows("segments"),
        stacked(first.spectra, second.spectra),
        expression=stacked(first.expression, second.expression),
        features={
            name: stacked(t, second.features[name]) for name, t in first.features.items() if name in second.features
        },
    )
    groups = find_duplicates(both).patients
    in_first = groups.index.str.startswith("1")
    return groups.index[~in_first & groups.isin(groups[in_first])].str[1:]


def _alike(cohort: Cohort) -> Iterator[tuple[str, np.ndarray]]:
    """For each kind of data, the pairs of places in `cohort.samples` that share it."""
    mutations, segments, count = cohort.mutations, cohort.segments, len(cohort.samples)
    rows, calls = sample_rows(cohort, mutations), _keys(loci(mutations), codes(mutations["alt"]))
    rarity = np.where(in_driver_gene(mutations), 1, OUTSIDE_DRIVERS)
    yield "mutations", shared_items(rows, calls, count, rarity)
    # A panel's few calls may be too little evidence by position alone.
    fraction = mutations["vaf"].to_numpy()
    known = fraction > 0
    if known.any():
        call, fraction = pd.factorize(calls[known])[0], pd.factorize(fraction[known])[0]
        carriers, by_chance = np.bincount(call)[call], np.bincount(fraction)[fraction] / len(fraction)
        odds = rarity[known] / np.maximum(carriers - 1, 1) / by_chance.clip(min=LEAST_FRACTION_CHANCE)
        yield "mutations", shared_items(rows[known], _keys(call, fraction), count, odds)
    changed = segments[segments["log2"] != 0]
    stretches = _keys(codes(changed["chrom"]), changed["start"], changed["end"], changed["log2"].round(3))
    yield "segments", shared_items(sample_rows(cohort, changed), stretches, count, np.ones(len(changed)))
    # The square root makes counting noise the same size in every tumour.
    spectra = np.sqrt(cohort.spectra[(cohort.spectra > 0).sum(axis=1) >= LEAST_CHANNELS])
    copy_number = cohort.gene_copy_number
    measured = copy_number[copy_number.iloc[:, :200].nunique(axis=1) > 10]  # discrete calls repeat between tumours
    tables = {"spectra": spectra, "copy number": measured, "expression": cohort.expression, **cohort.features}
    for name, table in tables.items():
        pairs = near_copies(table.to_numpy(np.float32), standardise=table is not spectra)
        if table is spectra:  # tumours under one strong process can be this alike, and their calls have told them apart
            values, is_called = spectra.to_numpy(), among(spectra.index, cohort.assayed("mutations"))
            pairs = pairs[~is_called[pairs].all(axis=1) | (values[pairs[:, 0]] == values[pairs[:, 1]]).all(axis=1)]
        yield name, cohort.samples.get_indexer(table.index)[pairs]


def _keys(*columns: np.ndarray | pd.Series) -> np.ndarray:
    """A hash of each row."""
    table = pd.DataFrame({number: np.asarray(column) for number, column in enumerate(columns)})
    return pd.util.hash_pandas_object(table, index=False).to_numpy()
