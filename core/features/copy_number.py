"""Copy number along the genome and at genes, as log2 ratios."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..genome import CHROMOSOMES, chromosome_lengths, gene_table, locus
from ..genome.chromosomes import ACROCENTRIC, AUTOSOMES, annotation
from .counting import codes, feature_table, sample_rows, tally
from .drivers import driver_genes
from .regional_density import WINDOW, window_of, windows

BIN = 5 * WINDOW
LOG2_LIMIT = 2.0  # homozygous deletions read from -2 to -30 by platform
QUIET_AMPLITUDE = 0.1
CELLS_AT_ONCE = 2_000_000
LENGTH_BANDS = (1e4, 1e5, 1e6, 3e6, 1e7, 4e7)
LOG2_BANDS = (-1, -0.4, -0.1, 0.1, 0.4, 1)


@cache
def arms() -> pd.DataFrame:
    """The 39 autosomal arms that hold genes, named like "8q": `chrom` code, `start` and `end`."""
    spans = {}
    for code, name in enumerate(CHROMOSOMES[:AUTOSOMES]):
        centromere = annotation("centromeres")[code]
        if name not in ACROCENTRIC:
            spans[f"{name}p"] = code, 1, centromere
        spans[f"{name}q"] = code, centromere + 1, chromosome_lengths("GRCh37")[code]
    return pd.DataFrame.from_dict(spans, orient="index", columns=["chrom", "start", "end"])


def interval_means(cohort: Cohort, intervals: pd.DataFrame) -> pd.DataFrame:
    """The length-weighted log2 ratio over each interval (`chrom` code, `start`, `end`); NaN where no segment is."""
    means = np.full((len(cohort.samples), len(intervals)), np.nan, np.float32)
    segments = cohort.segments
    if len(segments):
        # With every sample's genome laid end to end, a mean is the difference of two points on a running sum.
        offsets = np.r_[0, np.cumsum(chromosome_lengths("GRCh37") + WINDOW)].astype(float)
        origin = sample_rows(cohort, segments) * offsets[-1] + offsets[codes(segments["chrom"])]
        knots = np.c_[origin + segments["start"] - 1, origin + segments["end"]]
        order = np.argsort(knots[:, 0], kind="stable")
        knots = np.maximum.accumulate(knots[order].ravel())
        lengths = np.diff(knots)[::2]
        log2 = segments["log2"].to_numpy()[order].clip(-LOG2_LIMIT, LOG2_LIMIT)
        # One complex sum carries both the covered length and the weighted ratio.
        running = np.r_[0, np.cumsum(lengths + 1j * lengths * log2)].repeat(2)[1:-1]
        edges = offsets[intervals["chrom"]] + np.array([intervals["start"] - 1, intervals["end"]])
        points, at = np.unique(edges, return_inverse=True)
        step = max(1, CELLS_AT_ONCE // len(points))
        for first in range(0, len(means), step):
            rows = np.arange(first, min(first + step, len(means)))
            low, high = np.searchsorted(knots, np.array([first, first + step]) * offsets[-1])
            near = slice(max(low - 1, 0), high + 1)
            sums = np.interp(rows[:, None] * offsets[-1] + points, knots[near], running[near])
            inside = sums[:, at[1]] - sums[:, at[0]]
            means[rows] = inside.imag / np.where(inside.real >= 1, inside.real, np.nan)
    return feature_table(cohort, means, intervals.index)


def arm_of(chrom: np.ndarray, pos: np.ndarray) -> np.ndarray:
    """Each autosomal position's row in `arms`."""
    return np.searchsorted(locus(arms()["chrom"], arms()["end"]), locus(chrom, pos))


def segment_shapes(cohort: Cohort) -> pd.DataFrame:
    """The logarithm of the number of autosomal segments in each band of length and ratio."""
    segments = cohort.segments
    length = np.digitize(segments["end"] - segments["start"], LENGTH_BANDS)
    shape = length * (len(LOG2_BANDS) + 1) + np.digitize(segments["log2"], LOG2_BANDS)
    bands = product((0, *LENGTH_BANDS), (-np.inf, *LOG2_BANDS))
    names = [f"segments from {bases / WINDOW:g} Mb and log2 {log2:g}" for bases, log2 in bands]
    return np.log1p(tally(cohort, np.where(codes(segments["chrom"]) < AUTOSOMES, shape, -1), names, segments))


def gene_copy_number(cohort: Cohort, genes: pd.Index) -> pd.DataFrame:
    """Each gene's log2 ratio from segments or, for samples without any, a gene-level table. NaN if not measured."""
    spans = gene_table().loc[genes]
    ratios = interval_means(cohort, spans.assign(chrom=codes(spans["chrom"])))
    from_table = cohort.gene_copy_number.index.difference(cohort.assayed("segments"))
    if len(from_table):
        ratios.loc[from_table] = cohort.gene_copy_number.reindex(index=from_table, columns=genes).to_numpy(np.float32)
    return ratios


def copy_number(cohort: Cohort) -> pd.DataFrame:
    """5 Mb bins, driver genes against their bin, and amplitude. Autosomes only, as callers treat X differently.

    Ratios are divided by the tumour's own amplitude, which mostly reflects its purity. A stretch that no segment
    covers, such as a centromere, takes its arm's mean.
    """
    tiles = windows(BIN)
    centres = (tiles["start"] + tiles["end"]).to_numpy() // 2
    arm = arm_of(tiles["chrom"].to_numpy(), centres)
    bins, by_arm = np.hsplit(interval_means(cohort, pd.concat([tiles, arms()])).to_numpy(), [len(tiles)])
    bins = np.where(np.isnan(bins), np.nan_to_num(by_arm)[:, arm], bins)
    genes = gene_table().loc[driver_genes()].query("chrom not in ('X', 'Y')")
    gene_bin = window_of(codes(genes["chrom"]), genes["start"].to_numpy(), BIN)
    focal = np.nan_to_num(gene_copy_number(cohort, genes.index).to_numpy() - bins[:, gene_bin])
    centred = bins - np.median(bins, axis=1, keepdims=True)
    amplitude = centred.std(axis=1, keepdims=True)
    scale = 2 * (amplitude + QUIET_AMPLITUDE)
    names = [*(f"copy number {name}" for name in tiles.index), *(f"{gene} focal copy number" for gene in genes.index)]
    values = np.c_[np.tanh(centred / scale), np.tanh(focal / scale), np.log(scale)]
    return feature_table(cohort, values, [*names, "copy-number amplitude"])
