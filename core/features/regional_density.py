"""RMD: passenger mutations in each megabase of the autosomes (Salvadores 2019)."""

from functools import cache

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..genome import CHROMOSOMES, aligned_blocks, chromosome_codes, chromosome_lengths, locus
from ..genome.chromosomes import AUTOSOMES, annotation, bases_before
from .counting import codes, in_driver_gene, proportions, tally

WINDOW = 1_000_000
LEAST_USABLE_IN_GENOME = 100_000
LEAST_USABLE_IN_EXOME = 10_000
EXOME_CODING_SHARE = 0.15  # a whole genome has about 0.01


@cache
def windows(size: int = WINDOW, chromosomes: int = AUTOSOMES) -> pd.DataFrame:
    """Tiles over the first chromosomes, named like "3:41 Mb": `chrom` code, inclusive `start` and `end`."""
    lengths = chromosome_lengths("GRCh37")[:chromosomes]
    tiles = [(code, at + 1, min(at + size, end)) for code, end in enumerate(lengths) for at in range(0, end, size)]
    names = [f"{CHROMOSOMES[code]}:{start // WINDOW} Mb" for code, start, _ in tiles]
    return pd.DataFrame(tiles, index=names, columns=["chrom", "start", "end"])


def window_of(chrom: np.ndarray, pos: np.ndarray, size: int = WINDOW, chromosomes: int = AUTOSOMES) -> np.ndarray:
    """Each position's row in `windows`, or -1."""
    first = np.searchsorted(windows(size, chromosomes)["chrom"].to_numpy(), np.arange(len(CHROMOSOMES) + 1))
    index = first[chrom] + (pos - 1) // size
    return np.where((chrom >= 0) & (index < first[chrom + 1]), index, -1)


def window_counts(cohort: Cohort, size: int = WINDOW) -> pd.DataFrame:
    """SNVs and indels in each window, leaving out the driver genes."""
    mutations = cohort.mutations
    window = window_of(codes(mutations["chrom"]), mutations["pos"].to_numpy(), size)
    return tally(cohort, np.where(in_driver_gene(mutations), -1, window), windows(size).index)


def is_exome(cohort: Cohort) -> bool:
    """Whether the calls, taken together, are too often coding to come from whole genomes."""
    return cohort.mutations["gene"].notna().mean() >= EXOME_CODING_SHARE


def usable_bases(*, exome: bool, size: int = WINDOW) -> np.ndarray:
    """Each window's coding bases, or for a genome its bases that both builds agree on."""
    starts, ends = (annotation("exons") if exome else aligned_blocks(to="GRCh38"))[:2]
    tiles = windows(size)
    edges = locus(tiles["chrom"], tiles["start"]), locus(tiles["chrom"], tiles["end"] + 1)
    return bases_before(starts, ends, edges[1]) - bases_before(starts, ends, edges[0])


def learn_usable_sizes(cohort: Cohort, mappability: pd.DataFrame | None = None) -> dict[str, np.ndarray]:
    """Each window's usable megabases for this cohort's assay; zero for windows too small to keep.

    `mappability` is an optional GRCh37 track for genomes, with a row a megabase: chromosome, 0-based start, and the
    mappable share.
    """
    exome = is_exome(cohort)
    usable = usable_bases(exome=exome).astype(float)
    if mappability is not None and not exome:
        chrom, start, share = (mappability.iloc[:, column].to_numpy() for column in range(3))
        window = window_of(chromosome_codes(chrom), start.astype(int) + 1)
        usable = np.bincount(window[window >= 0], share[window >= 0].astype(float) * WINDOW, len(usable))
    return {
        "usable_mb": np.where(usable >= (LEAST_USABLE_IN_EXOME if exome else LEAST_USABLE_IN_GENOME), usable, 0)
        / WINDOW
    }


def regional_density(cohort: Cohort, usable_mb: np.ndarray) -> pd.DataFrame:
    """Mutations per usable megabase in each kept window, over the tumour's mean."""
    kept = usable_mb > 0
    density = window_counts(cohort).loc[:, kept] / usable_mb[kept].astype(np.float32)
    return proportions(density) * np.float32(kept.sum())
