"""Which genes each sample was sequenced for. A gene off a sample's panel is not wild type."""

from collections.abc import Sequence

import numpy as np

from ..cohort import Cohort
from ..features.panel_names import UNLISTED, listed_panels
from ..genome import gene_table


def sequenced_genes(
    cohort: Cohort, is_panel: np.ndarray, panel_genes: Sequence[str] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """A table of targets by gene codes, true where covered, and each sample's row in it.

    The samples marked `is_panel` have `panel_genes`, else the cohort's only panel, else the one that a clinical column
    names. Any other has the last row, `UNLISTED`, which holds every gene. A cohort that was cut down to the genes that
    its assays share has those alone.
    """
    lists = [panel_genes] if len(panel_genes) else [panel.genes for panel in cohort.gene_panels]
    if cohort.shared_genes:
        lists, target = [cohort.shared_genes.genes], np.zeros(len(is_panel), int)
    else:
        target = np.where(is_panel, 0 if len(lists) == 1 else listed_panels(cohort), UNLISTED)
    everything = np.ones(len(gene_table()), bool)
    return np.array([*(gene_table().index.isin(genes) for genes in lists), everything]), target
