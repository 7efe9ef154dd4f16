"""Whether a tumour was sequenced like the cohort that a model learnt from."""

import pandas as pd

from ..cohort import Cohort, among
from ..features.assays import EXOME, GENOME, PANEL, assay_kinds, call_counts, cohort_assays, usable_inputs
from ..features.inputs import CLASSES, MUTATIONS, SPECTRUM
from ..features.tables import MUTATED_GENES, table_inputs
from .shared_genes import MOST_GENES_OF_A_PANEL, listed_genes, on_genes

UNSEQUENCED = "none"
LEAST_PANEL_DRIVER_SHARE = 0.2  # a hypermutated tumour on a large panel has few of its calls in drivers
MOST_CALLS_OF_ANY_PANEL = 15  # so few may all miss the driver genes by chance


def usual_assay(cohort: Cohort) -> str:
    """The kind of assay that most of a cohort's sequenced samples had, or that all were cut down to."""
    if cohort.shared_genes:
        return PANEL if len(cohort.shared_genes.genes) <= MOST_GENES_OF_A_PANEL else EXOME
    kinds = cohort_assays(cohort)[among(cohort.samples, cohort.assayed("mutations"))]
    return str(kinds.mode().iloc[0]) if len(kinds) else UNSEQUENCED


def match_assay(
    cohort: Cohort, assay: str, genes: tuple[str, ...] | None = None
) -> tuple[Cohort, pd.DataFrame, pd.Series]:
    """The cohort as a model of this assay should see it, the inputs it may use, and notes on what was set aside.

    A genome is cut down to its exome, and any assay to the `genes` of the panels that mixed training assays shared.
    No other kind can stand in for another. Each sample is judged by its own calls and its panel's gene list.
    """
    counts, shares_panel = call_counts(cohort), genes is not None and len(genes) <= MOST_GENES_OF_A_PANEL
    kinds = assay_kinds(counts)
    for samples, listed in listed_genes(cohort):
        kinds[samples] = PANEL if len(listed) <= MOST_GENES_OF_A_PANEL else EXOME
    cohort = on_genes(cohort, genes)
    inputs, notes = usable_inputs(cohort, counts, PANEL if shares_panel else EXOME if assay == UNSEQUENCED else assay)
    inputs = inputs.join(table_inputs(cohort))
    if assay == UNSEQUENCED or shares_panel:
        return cohort, inputs, notes
    if assay == PANEL:
        could_be_panel = counts["drivers"] >= LEAST_PANEL_DRIVER_SHARE * counts["coding"]
        kinds[(kinds == EXOME) & (could_be_panel | (counts["coding"] <= MOST_CALLS_OF_ANY_PANEL))] = PANEL
    else:  # a report, or a few calls, cannot say that the rest of an exome is wild type
        inputs[MUTATED_GENES] &= inputs[MUTATIONS]
    cut = inputs[MUTATIONS] & (kinds == GENOME) & (assay == EXOME)
    other = inputs[MUTATIONS] & (kinds != assay) & ~cut
    inputs.loc[other, [MUTATIONS, CLASSES, SPECTRUM, MUTATED_GENES]] = False
    notes = notes.mask(other, f"The model learnt from {assay}s, and these look like " + kinds + " calls.")
    notes = notes.mask(cut, "Only coding mutations were used, as the model learnt from exomes.")
    if cut.any():
        mutations = cohort.mutations
        kept = mutations["gene"].notna() | ~mutations["sample"].isin(cut.index[cut])
        cohort = cohort.keep_mutations(kept.to_numpy())
    return cohort, inputs, notes
