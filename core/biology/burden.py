"""Tumour mutational burden and microsatellite instability, from a tumour's coding calls."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..cohort import Cohort, among
from ..features.counting import codes, length_change, loci, sample_rows, tally
from ..features.drivers import has_effect
from ..features.panel_names import UNLISTED
from ..features.perceptron import Arrays, forward, logistic, shipped_arrays
from ..genome import SUBSTITUTIONS, gene_table
from ..runtime.wording import count_of
from .call_classes import INDELS, class_counts, class_inputs, coding_calls
from .targets import sequenced_genes

# Our coding lengths merge every transcript. MSK's three panels cover this share of them.
COVERED_SHARE = 0.96
USUAL_PANEL_MB = 1.1  # MSK-IMPACT has 0.9 to 1.2, FoundationOne CDx 0.8, TSO500 1.3
LEAST_MB = 0.5
NONSILENT_SHARE = 0.75  # of an exome's coding SNVs
HIGH_TMB = 10
# So many SNVs and no indel is likelier a file of substitutions alone than a stable tumour.
SNVS_WITHOUT_INDELS, SNVS_PER_MB_WITHOUT_INDELS = 25, 8


def measure_burden(cohort: Cohort, assays: pd.Series, panel_genes: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each of `cohort.samples`: `tmb`, `tmb_basis`, `msi`, `msi_probability` and `msi_basis`.

    `assays` gives each sample's "exome", "genome" or "panel". A panel's genes are `panel_genes`, else the sample's own
    among `cohort.gene_panels`. `tmb` is non-silent coding mutations per megabase. A value is missing where the input
    cannot tell it, and its basis then says why. What a laboratory's report states overrules the calls.

    >>> from tumorlens.core import load_cohort
    >>> tumour = load_cohort("sample_data/tumours/simulated_colon.maf")
    >>> burden = measure_burden(tumour, pd.Series("exome", tumour.samples)).iloc[0]
    >>> round(float(burden["tmb"])), bool(burden["msi"])
    (3, False)
    """
    is_panel = (assays.reindex(cohort.samples) == "panel").to_numpy()
    calls, megabases, sized = counted_calls(cohort, is_panel, panel_genes)
    counts, rows = class_counts(cohort, calls), sample_rows(cohort, calls)
    with_silent = ~is_panel | _keeps_noncoding_calls(cohort)
    unclassed = calls["effect"].isna().to_numpy() & (length_change(calls) == 0) & with_silent[rows]
    nonsilent = np.bincount(rows, np.where(unclassed, NONSILENT_SHARE, 1), len(is_panel))
    probability = msi_probability(cohort, calls, is_panel, megabases, shipped_arrays("msi"))

    refusal = np.select(
        [
            cohort.samples.isin(list(cohort.objections)),
            ~among(cohort.samples, cohort.assayed("mutations")) | _lists_mutations_by_gene(cohort),
            cohort.samples.isin(list(cohort.doubts)),
            megabases < LEAST_MB,
        ],
        [
            "The calls are not a tumour's somatic mutations.",
            "It takes all of a tumour's calls, with their positions.",
            "The calls are in doubt, so their number is too.",
            f"The panel covers under {LEAST_MB} Mb of coding sequence.",
        ],
        "",
    )
    snvs = counts[list(SUBSTITUTIONS)].sum(axis=1).to_numpy()
    without_indels = (counts[list(INDELS)].sum(axis=1).to_numpy() == 0) & (
        snvs >= np.maximum(SNVS_WITHOUT_INDELS, SNVS_PER_MB_WITHOUT_INDELS * megabases)
    )
    msi_refusal = np.where((refusal == "") & without_indels, "The calls seem to leave out indels.", refusal)
    extent = np.where(sized, "", ", assumed for want of the panel's gene list")
    estimated = np.where(np.bincount(rows, unclassed, len(is_panel)) > 0, "About ", "")
    tmb_basis = [
        f"{about}{count_of(round(count), 'non-silent coding mutation')} in {size:.3g} Mb{remark}."
        for about, count, size, remark in zip(estimated, nonsilent, megabases, extent, strict=True)
    ]
    measured = pd.DataFrame(
        {
            "tmb": np.where(refusal == "", nonsilent / megabases.clip(LEAST_MB), np.nan),
            "tmb_basis": np.where(refusal == "", np.array(tmb_basis, str), refusal),
            "msi": pd.arrays.BooleanArray(probability > 0.5, msi_refusal != ""),
            "msi_probability": np.where(msi_refusal == "", probability, np.nan),
            "msi_basis": np.where(msi_refusal == "", "Estimated from the coding indels and SNVs.", msi_refusal),
        },
        cohort.samples,
    )
    return _with_stated(measured, cohort.clinical.reindex(index=cohort.samples, columns=["tmb", "msi"]))


def _keeps_noncoding_calls(cohort: Cohort) -> np.ndarray:
    """A panel's list is usually cut to the calls that change a protein. One with introns has its silent calls too."""
    outside, inside = tally(cohort, (codes(cohort.mutations["gene"]) >= 0).astype(int), ["out", "in"]).to_numpy().T
    return outside >= np.maximum(3, inside / 4)


def _lists_mutations_by_gene(cohort: Cohort) -> np.ndarray:
    """The samples that have a typed list or a driver catalogue, and no call by position."""
    placed = np.bincount(sample_rows(cohort, cohort.mutations), minlength=len(cohort.samples))
    return cohort.samples.isin(cohort.reported.index[cohort.reported["mutations"]]) & (placed == 0)


def _with_stated(measured: pd.DataFrame, stated: pd.DataFrame) -> pd.DataFrame:
    tmb, has_msi = pd.to_numeric(stated["tmb"], errors="coerce"), stated["msi"].isin(["unstable", "stable"])
    return measured.assign(
        tmb=tmb.fillna(measured["tmb"]),
        tmb_basis=measured["tmb_basis"].mask(tmb.notna(), "As the report states."),
        msi=measured["msi"].mask(has_msi, stated["msi"] == "unstable"),
        msi_probability=measured["msi_probability"].mask(has_msi),
        msi_basis=measured["msi_basis"].mask(has_msi, "As the report states."),
    )


def counted_calls(
    cohort: Cohort, is_panel: np.ndarray, panel_genes: Sequence[str] = ()
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The `coding_calls` on each sample's target that are not known to be silent, each target's megabases, and
    whether that size is known."""
    covered, target = sequenced_genes(cohort, is_panel, panel_genes)
    sized = ~is_panel | (target != UNLISTED)
    megabases = (covered @ gene_table()["coding_length"].to_numpy() * COVERED_SHARE / 1e6)[target]
    calls = coding_calls(cohort)
    on_target = covered[target[sample_rows(cohort, calls)], codes(calls["gene"])]
    kept = on_target & ~has_effect(calls, "silent", "noncoding")
    return calls[kept], np.where(sized, megabases, USUAL_PANEL_MB), sized


def msi_inputs(
    cohort: Cohort, calls: pd.DataFrame, scale: np.ndarray, sites: np.ndarray, genes: np.ndarray
) -> np.ndarray:
    """Class counts times `scale`, the short indels at these microsatellites, and which of these genes are mutated."""
    slipped = np.isin(loci(calls), sites) & np.isin(np.abs(length_change(calls)), (1, 2))
    at_sites = tally(cohort, slipped - 1, ["slipped"], calls).to_numpy(float)
    column = np.append(pd.Index(genes).get_indexer(gene_table().index), -1)[codes(calls["gene"])]
    mutated = tally(cohort, column, genes.tolist(), calls).to_numpy() > 0
    return np.c_[class_inputs(class_counts(cohort, calls).to_numpy() * scale[:, None]), np.log1p(at_sites), mutated]


def msi_probability(
    cohort: Cohort, calls: pd.DataFrame, is_panel: np.ndarray, megabases: np.ndarray, model: Arrays
) -> np.ndarray:
    """Each sample's probability of being unstable, from `counted_calls`. A target under 5 Mb is read as a panel."""
    is_panel = is_panel | (megabases < 5)
    scale = np.where(is_panel, USUAL_PANEL_MB / megabases.clip(LEAST_MB), 1)
    probability = np.zeros(len(is_panel))
    for assay, rows in (("panel", is_panel), ("exome", ~is_panel)):
        if rows.any():
            inputs = msi_inputs(cohort, calls, scale, model[f"{assay}.sites"], model[f"{assay}.genes"])
            probability[rows] = logistic(forward(model, assay, inputs[rows]))[:, 0]
    return probability
