"""Whether a tumour was sequenced like the cohort that a model learnt from."""

from dataclasses import replace

import pandas as pd

from ..cohort import Cohort
from ..features.inputs import CLASSES, MUTATIONS, SPECTRUM, available_inputs
from .reference.assays import EXOME, GENOME, PANEL, call_counts, recognise_assays, usable_inputs

UNSEQUENCED = "none"
LEAST_PANEL_DRIVER_SHARE = 0.2  # a hypermutated tumour on a large panel has few of its calls in drivers


def usual_assay(cohort: Cohort) -> str:
    """The kind of assay that most of a cohort's sequenced samples had."""
    kinds = recognise_assays(cohort)[cohort.samples.isin(cohort.assayed("mutations"))]
    return str(kinds.mode().iloc[0]) if len(kinds) else UNSEQUENCED


def match_assay(cohort: Cohort, assay: str) -> tuple[Cohort, pd.DataFrame, pd.Series]:
    """The cohort as a model of this assay should see it, the inputs it may use, and notes on what was set aside.

    A genome is cut down to its exome. No other kind can stand in for another.
    """
    inputs, notes = usable_inputs(cohort, EXOME if assay == UNSEQUENCED else assay)
    if assay == UNSEQUENCED:
        return cohort, inputs, notes
    kinds = recognise_assays(cohort)
    if assay == PANEL:
        counts = call_counts(cohort)
        kinds[(kinds == EXOME) & (counts["drivers"] >= LEAST_PANEL_DRIVER_SHARE * counts["coding"])] = PANEL
        inputs[SPECTRUM] = inputs[MUTATIONS] & available_inputs(cohort)[SPECTRUM]
    cut = inputs[MUTATIONS] & (kinds == GENOME) & (assay == EXOME)
    other = inputs[MUTATIONS] & (kinds != assay) & ~cut
    inputs.loc[other, [MUTATIONS, CLASSES, SPECTRUM]] = False
    notes = notes.mask(other, f"The model learnt from {assay}s, and these look like " + kinds + " calls.")
    notes = notes.mask(cut, "Only coding mutations were used, as the model learnt from exomes.")
    if cut.any():
        mutations = cohort.mutations
        kept = mutations["gene"].notna() | ~mutations["sample"].isin(cut.index[cut])
        cohort = replace(cohort, mutations=mutations[kept].reset_index(drop=True))
    return cohort, inputs, notes
