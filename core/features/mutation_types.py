"""What alleles tell without a reference sequence: substitution, strand, doublet and indel classes, and burden."""

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..genome import SUBSTITUTIONS, base_codes, gene_table
from .counting import codes, length_change, loci, proportions, sample_rows, tally

STRAND_CLASSES = [f"{change} on the {strand} strand" for change in SUBSTITUTIONS for strand in ("coding", "template")]
DOUBLET_CLASSES = ["CC>TT doublets", "CC>AA doublets", "other doublets"]
INDEL_CLASSES = [
    f"{size} {kind}s" for kind in ("deletion", "insertion") for size in ("1 bp C", "1 bp T", "2-4 bp", "5+ bp")
]
# By reference and new base, in ACGT order; the spare row and column answer for alleles that are not one base.
_SUBSTITUTION = np.array(
    [[-1, 5, 4, 3, -1], [0, -1, 1, 2, -1], [2, 1, -1, 0, -1], [3, 4, 5, -1, -1], [-1, -1, -1, -1, -1]], np.int8
)


def substitution_classes(mutations: pd.DataFrame) -> np.ndarray:
    """Each mutation's place in `SUBSTITUTIONS`; -1 for an indel."""
    return _SUBSTITUTION[base_codes(mutations["ref"]), base_codes(mutations["alt"])]


def substitution_counts(cohort: Cohort) -> pd.DataFrame:
    """SNVs in each of the six classes."""
    return tally(cohort, substitution_classes(cohort.mutations), SUBSTITUTIONS)


def strand_counts(cohort: Cohort) -> pd.DataFrame:
    """Coding SNVs by class, and by which of the gene's strands has the pyrimidine."""
    mutations = cohort.mutations
    change = substitution_classes(mutations)
    strand = np.append(gene_table()["strand"].to_numpy(), 0)[codes(mutations["gene"])]
    on_template = (base_codes(mutations["ref"]) % 2 == 1) != (strand > 0)
    return tally(cohort, np.where((change >= 0) & (strand != 0), 2 * change + on_template, -1), STRAND_CLASSES)


def doublet_counts(cohort: Cohort) -> pd.DataFrame:
    """Pairs of adjacent SNVs: ultraviolet light leaves CC>TT, and tobacco CC>AA."""
    mutations = cohort.mutations
    change = substitution_classes(mutations)
    snvs = np.flatnonzero(change >= 0)
    place = (sample_rows(cohort, mutations) << 38 | loci(mutations))[snvs]
    order = np.argsort(place)
    adjacent = np.flatnonzero(np.diff(place[order]) == 1)
    first, second = snvs[order[adjacent]], snvs[order[adjacent + 1]]
    ref = base_codes(mutations["ref"])
    alike = (change[first] == change[second]) & (ref[first] == ref[second])
    column = np.select([alike & (change[first] == 2), alike & (change[first] == 0)], [0, 1], 2)
    return tally(cohort, column, DOUBLET_CLASSES, mutations.iloc[first])


def indel_counts(cohort: Cohort) -> pd.DataFrame:
    """Deletions and insertions by length and, for one base, by whether it is C:G or T:A."""
    mutations = cohort.mutations[length_change(cohort.mutations) != 0]
    change = length_change(mutations)
    base = np.where(change < 0, base_codes(mutations["ref"]), base_codes(mutations["alt"]))
    size = np.select([np.abs(change) >= 5, np.abs(change) >= 2, np.isin(base, (1, 2))], [3, 2, 0], 1)
    return tally(cohort, 4 * (change > 0) + size, INDEL_CLASSES, mutations)


def mutation_counts(cohort: Cohort) -> pd.Series:
    """Each sample's number of mutations."""
    return tally(cohort, np.zeros(len(cohort.mutations), int), ["mutations"])["mutations"]


def mutation_types(cohort: Cohort) -> pd.DataFrame:
    """Shares of the six substitutions, of the same by strand, and of doublets and indels among all mutations."""
    rare = pd.concat([doublet_counts(cohort), indel_counts(cohort)], axis=1)
    shares = rare.div(mutation_counts(cohort).clip(lower=1), axis=0)
    return pd.concat([proportions(substitution_counts(cohort)), proportions(strand_counts(cohort)), shares], axis=1)


def burden(cohort: Cohort) -> pd.DataFrame:
    """The logarithm of the number of mutations."""
    return np.log10(1 + mutation_counts(cohort)).to_frame("mutation burden")
