"""An oncoplot's data: the commonest altered genes of some samples, by kind of alteration."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..features.assays import ENOUGH_TO_JUDGE_ALONE, PANEL, assay_kinds, call_counts
from ..features.counting import codes
from ..features.panel_names import listed_panels
from ..genome import canonical_symbols, gene_dtype, gene_table
from .cancer_genes import driving_changes
from .findings import list_findings
from .targets import sequenced_genes

STATES = (
    *("Not sequenced", "No alteration", "Missense", "In-frame", "Truncating", "Splice", "Other mutation"),
    *("Amplification", "Deep deletion", "Fusion", "Several kinds"),
)
NOT_SEQUENCED, UNALTERED, SEVERAL = 0, 1, len(STATES) - 1
MOST_GENES = 100
_STATE_OF = {"missense": 2, "inframe": 3, "truncating": 4, "splice": 5, "amplification": 7, "deletion": 8, "fusion": 9}
_OTHER_MUTATION = STATES.index("Other mutation")


@dataclass(frozen=True, eq=False)
class Oncoplot:
    """Genes and samples are in the order to draw them."""

    states: pd.DataFrame  # genes by samples: a place in `STATES`
    genes: pd.DataFrame  # by gene: `altered` of `tested` samples, and their `share`
    tracks: pd.DataFrame  # samples by clinical columns
    findings: pd.DataFrame  # the rows of `list_findings` that are drawn, a fusion once under each gene

    @property
    def table(self) -> pd.DataFrame:
        """A row a sample: its tracks, and each gene's state in words."""
        words = pd.DataFrame(np.array(STATES)[self.states.to_numpy().T], self.states.columns, self.states.index)
        return (
            pd.concat([self.tracks, words], axis=1)
            .rename_axis(index="sample", columns=None)
            .reset_index(allow_duplicates=True)
        )


def oncoplot(
    cohort: Cohort,
    samples: Iterable[str] | None = None,
    *,
    genes: int | Sequence[str] = 20,
    tracks: Sequence[str] | pd.DataFrame = (),
    drivers_only: bool = False,
    group_by_track: bool = False,
) -> Oncoplot:
    """The alterations of a cohort, or of some of its samples, sorted so that co-occurrence and exclusion show.

    `genes` names the genes, or says how many of the most often altered cancer genes to take. `tracks` are clinical
    columns, or a frame by sample. `group_by_track` sorts by the first track before the genes. A sample is tested for a
    gene if its mutations there were sequenced, or if it has an alteration there.

    >>> from tumorlens.core import load_cohort
    >>> plot = oncoplot(load_cohort("sample_data/cohort"), genes=5, tracks=["cancer_type"])
    >>> plot.states.shape[0], plot.genes.index[0]
    (5, 'TP53')
    """
    named = [] if isinstance(genes, int) else _symbols(genes)
    if not 0 < (count := genes if isinstance(genes, int) else len(named)) <= MOST_GENES:
        raise InputError(f"An oncoplot cannot show {count:,} genes. Choose from 1 to {MOST_GENES}.")
    cohort = cohort if samples is None else cohort.subset(samples)
    found = _by_gene(list_findings(cohort, named), named)
    found = found[found["driver"]] if drivers_only else found
    if found.empty and not named:
        raise InputError("These samples have no alteration in a cancer gene. Choose others, or add their mutations.")
    carriers = found.drop_duplicates(["sample", "gene"])["gene"].value_counts()
    shown = pd.Index(named or carriers[carriers > 0].index[:count], dtype="str", name="gene")
    found = found[found["gene"].isin(shown)]

    states = np.where(_sequenced(cohort, shown), UNALTERED, NOT_SEQUENCED).astype(np.uint8)
    kind = found["effect"].astype("str").where(found["kind"] == "mutation", found["kind"].astype("str"))
    cells = pd.DataFrame({"gene": shown.get_indexer(found["gene"]), "sample": codes(found["sample"])})
    cells = cells.assign(state=kind.map(_STATE_OF).fillna(_OTHER_MUTATION).to_numpy(int)).drop_duplicates()
    states[cells["gene"], cells["sample"]] = cells["state"].mask(
        cells.duplicated(["gene", "sample"], keep=False), SEVERAL
    )

    counts = pd.DataFrame(
        {"altered": (states > UNALTERED).sum(axis=1), "tested": (states > NOT_SEQUENCED).sum(axis=1)}, shown
    )
    rows = np.argsort(-counts["altered"].to_numpy(), kind="stable")
    if not isinstance(tracks, pd.DataFrame):
        tracks = pd.DataFrame({name: cohort.column(name) for name in tracks}, cohort.samples)
    tracks = tracks.reindex(cohort.samples)
    # The last key sorts first: the track, then which genes are altered, then how.
    keys = [*(SEVERAL - states[rows[::-1]]), *(states[rows[::-1]] <= UNALTERED)]
    if group_by_track and tracks.shape[1]:
        keys.append(tracks.iloc[:, 0].rank(method="dense", na_option="bottom").to_numpy())
    columns = np.lexsort(keys)
    return Oncoplot(
        pd.DataFrame(states, shown, cohort.samples).iloc[rows, columns],
        counts.assign(share=counts["altered"] / counts["tested"].replace(0, np.nan)).iloc[rows],
        tracks.iloc[columns],
        found.reset_index(drop=True),
    )


def _symbols(names: Sequence[str]) -> list[str]:
    symbols = canonical_symbols(names)
    if None in symbols:
        raise InputError(f"There is no protein-coding gene '{names[symbols.index(None)]}'. Check its symbol.")
    return list(dict.fromkeys(filter(None, symbols)))


def _by_gene(findings: pd.DataFrame, named: list[str]) -> pd.DataFrame:
    """A fusion goes under each of its genes that fusions activate, or that was asked for."""
    fusions = findings[findings["kind"] == "fusion"]
    sides = pd.concat([fusions, fusions.assign(gene=fusions["partner"])])
    wanted = np.append(driving_changes()["fusion"] | gene_table().index.isin(named), False)
    return pd.concat([findings[findings["kind"] != "fusion"], sides[wanted[codes(sides["gene"])]]], ignore_index=True)


def _sequenced(cohort: Cohort, genes: pd.Index) -> np.ndarray:
    """Genes by samples. Where no column names the samples' panels, a lone list holds for all that may be panels."""
    on_panel = listed_panels(cohort) >= 0
    calls = call_counts(cohort)
    may_be_panel = ((calls["all"] < ENOUGH_TO_JUDGE_ALONE) | (assay_kinds(calls) == PANEL)).to_numpy()
    covered, target = sequenced_genes(cohort, on_panel if on_panel.any() else may_be_panel)
    looked_at = cohort.assayed("mutations").union(cohort.reported.index[cohort.reported["mutations"]])
    quiet = on_panel & (not cohort.mutations.empty)  # on a named panel, and without a row in the MAF
    return covered[:, gene_dtype().categories.get_indexer(genes)][target].T & (cohort.samples.isin(looked_at) | quiet)
