"""How often the repeats agree on a gene."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..features.counting import codes
from ..genome import gene_table, locus
from .alterations import first_genes, genes_of

NEARBY = 5_000_000


def most_stable(rankings: Sequence[np.ndarray], size: int) -> np.ndarray:
    """The columns that most repeats put in their panel of this size. Ties go to the genes ranked higher."""
    votes = []
    for ranking in rankings:
        columns = first_genes(ranking, size)
        votes.append(pd.Series(pd.factorize(columns // 3)[0], columns))
    places = pd.concat(votes).groupby(level=0).agg(["size", "mean"])
    order = np.lexsort((places.index, places["mean"], -places["size"]))
    return first_genes(places.index.to_numpy()[order], size)


def stability(genes: np.ndarray, rankings: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """The share of repeats whose panel of this size holds each gene, and holds it or a neighbour."""
    loci = locus(codes(gene_table()["chrom"]), gene_table()["start"])
    panels = [genes_of(ranking)[: len(genes)] for ranking in rankings]
    nearby = [(np.abs(loci[genes, None] - loci[panel]) <= NEARBY).any(axis=1) for panel in panels]
    itself = [np.isin(genes, panel) for panel in panels]
    return {"stability": np.mean(itself, axis=0), "region_stability": np.mean(nearby, axis=0)}
