"""Telling a cohort's exomes, panels and genomes apart, and when a sample has too little to go on."""

import numpy as np
import pandas as pd

from ..cohort import Cohort, among
from ..genome import CHROMOSOMES
from .counting import codes, in_driver_gene, tally
from .inputs import CLASSES, COPY_NUMBER, MUTATIONS, SPECTRUM, available_inputs
from .regional_density import EXOME_CODING_SHARE

EXOME, PANEL, GENOME = "exome", "panel", "genome"
PANEL_DRIVER_SHARE = 0.45  # the driver genes hold about 4% of an exome's calls, and most of a panel's
ENOUGH_TO_JUDGE_ALONE = 30
LEAST_CALLS = {EXOME: 5, PANEL: 1, GENOME: 50}
LEAST_SPECTRUM = 20


def call_counts(cohort: Cohort) -> pd.DataFrame:
    """Each sample's calls: `all`, `coding`, in `drivers`, and the number of `chromosomes` that have any."""
    mutations = cohort.mutations
    place = tally(cohort, (codes(mutations["gene"]) >= 0).astype(int) + in_driver_gene(mutations), ["0", "1", "2"])
    counts = pd.DataFrame(place.to_numpy()[:, ::-1].cumsum(axis=1), cohort.samples, ["drivers", "coding", "all"])
    return counts.assign(chromosomes=(tally(cohort, codes(mutations["chrom"]), CHROMOSOMES) > 0).sum(axis=1))


def assay_kinds(counts: pd.DataFrame) -> pd.Series:
    """The kind of assay that each row of `call_counts` looks like. With few calls, that is an exome.

    >>> assay_kinds(pd.DataFrame({"all": [4000, 90, 8], "coding": [40, 85, 8], "drivers": [2, 4, 6]})).tolist()
    ['genome', 'exome', 'panel']
    """
    is_genome = (counts["all"] >= ENOUGH_TO_JUDGE_ALONE) & (counts["coding"] < EXOME_CODING_SHARE * counts["all"])
    is_panel = (counts["coding"] >= LEAST_CALLS[EXOME]) & (counts["drivers"] >= PANEL_DRIVER_SHARE * counts["coding"])
    return pd.Series(np.select([is_genome, is_panel], [GENOME, PANEL], EXOME), counts.index)


def cohort_assays(cohort: Cohort) -> pd.Series:
    """Each training sample's kind of assay. One with few calls goes with the others in its file."""
    counts = call_counts(cohort)
    file = {
        sample: n for n, report in enumerate(cohort.reports) if report.kind == "mutations" for sample in report.samples
    }
    files = np.array([file.get(sample, -1) for sample in counts.index.tolist()], int)
    # Capping each sample's weight keeps one hypermutated tumour from speaking for a whole file.
    capped = counts.mul((ENOUGH_TO_JUDGE_ALONE / counts["all"].clip(lower=ENOUGH_TO_JUDGE_ALONE)), axis=0)
    pooled = capped.groupby(files).transform("sum")
    return assay_kinds(counts.where(counts["all"] >= ENOUGH_TO_JUDGE_ALONE, pooled, axis=0))


def usable_inputs(cohort: Cohort, counts: pd.DataFrame, kind: str) -> tuple[pd.DataFrame, pd.Series]:
    """The inputs that each sample has and that can be relied on for this kind of assay, and why any were set aside."""
    inputs = available_inputs(cohort)
    doubts = _doubts_about_calls(counts, kind).where(inputs[MUTATIONS], "")
    inputs[MUTATIONS] &= doubts == ""
    inputs[CLASSES] &= inputs[MUTATIONS]
    in_matrix = cohort.spectra.sum(axis=1).reindex(cohort.samples, fill_value=0)
    inputs[SPECTRUM] &= inputs[MUTATIONS] | ((kind != PANEL) & (in_matrix >= LEAST_SPECTRUM))
    patchy = among(cohort.samples, cohort.assayed("segments")) & ~inputs[COPY_NUMBER]
    doubts[patchy] += " Its segments cover less than half of the genome, and were not used."
    objections = pd.Series(cohort.objections, dtype="str").reindex(cohort.samples)
    inputs.loc[objections.notna()] = False
    return inputs, objections.fillna(doubts.str.strip())


def _doubts_about_calls(counts: pd.DataFrame, kind: str) -> pd.Series:
    """Why each sample's calls cannot stand for a whole tumour on this assay; "" if they can."""
    usable, noun = (counts["all"], "mutations") if kind == GENOME else (counts["coding"], "coding mutations")
    thin = usable.map(lambda n: f"Too few {noun} for this {kind} ({n:.0f}; it takes {LEAST_CALLS[kind]}).")
    partial = counts["chromosomes"].map(
        lambda n: f"Its calls lie on only {n} of the chromosomes, so the file seems to hold part of the genome."
    )
    is_partial = (counts["all"] >= 20) & (
        counts["chromosomes"] < np.minimum(counts["all"] / 6, 8 if kind == PANEL else 14)
    )
    return pd.Series(np.select([is_partial, usable < LEAST_CALLS[kind]], [partial, thin], ""), counts.index)
