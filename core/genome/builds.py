"""Telling the build from positions alone.

On the right build, an exome's calls sit in exons and no call sits in an assembly gap or past a chromosome's end.
On the wrong one, most of an exome misses the exons, and a few in every hundred calls land where there is no sequence.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .chromosomes import BUILDS, annotation, find_interval, locus, split_locus
from .genes import gene_codes_at
from .liftover import lift

CODING_SHARE_OF_GENOME = 0.013
CODING_SHARES_OF_ASSAYS = np.array([CODING_SHARE_OF_GENOME, 0.1, 0.4, 0.95])
IN_GAP_ODDS = 1e-3
DECISIVE_LOG_ODDS = np.log(1000)
CLUSTER_BASES = 10_000
MOST_SITES = 20_000


@dataclass(frozen=True)
class BuildEvidence:
    """`build` is None if the records cannot decide, or if they fit neither build."""

    build: str | None
    fits_neither: bool
    reason: str


@dataclass(frozen=True)
class _Fit:
    log_likelihood: float
    in_exons: int
    in_gaps: int
    plausible: bool


def infer_build(chrom: ArrayLike, pos: ArrayLike, coding: ArrayLike | None = None) -> BuildEvidence:
    """Weigh the builds on chromosome codes and positions. `coding` marks the calls that the file says are in exons."""
    loci = locus(chrom, pos)
    said_coding = np.zeros(len(loci), bool) if coding is None else np.asarray(coding, bool)
    # Neighbouring calls are not independent evidence, so each cluster counts once.
    rows = np.flatnonzero(loci >= 0)
    rows = rows[:: max(1, len(rows) // MOST_SITES)]
    rows = rows[np.unique(loci[rows] // CLUSTER_BASES, return_index=True)[1]]
    fits = {build: _fit(build, loci[rows], said_coding[rows]) for build in BUILDS}
    reason = f"of {len(rows):,} separate sites, " + "; ".join(
        f"{fit.in_exons:,} are in exons and {fit.in_gaps:,} outside the sequence on {build}"
        for build, fit in fits.items()
    )
    worse, better = sorted(BUILDS, key=lambda build: fits[build].log_likelihood)
    if not any(fit.plausible for fit in fits.values()):
        return BuildEvidence(None, True, reason)
    decisive = fits[better].log_likelihood - fits[worse].log_likelihood >= DECISIVE_LOG_ODDS
    return BuildEvidence(better if decisive and fits[better].plausible else None, False, reason)


def _fit(build: str, loci: np.ndarray, said_coding: np.ndarray) -> _Fit:
    gap_starts, gap_ends = annotation(f"{build}_gaps")
    in_gap = find_interval(gap_starts, gap_ends, loci) >= 0
    if build != "GRCh37":
        lifted = lift(*split_locus(loci), to="GRCh37")
        loci = locus(lifted.chrom, lifted.pos)
    in_exon = gene_codes_at(loci) >= 0

    def log_odds(exonic: np.ndarray, share: np.ndarray) -> float:
        """Against calls strewn at random, for the assay whose share of coding calls explains them best."""
        inside = exonic.sum() * np.log(share / CODING_SHARE_OF_GENOME)
        return float(np.max(inside + (~exonic).sum() * np.log((1 - share) / (1 - CODING_SHARE_OF_GENOME))))

    likelihood = (
        log_odds(in_exon[~said_coding], CODING_SHARES_OF_ASSAYS)
        + log_odds(in_exon[said_coding], CODING_SHARES_OF_ASSAYS[-1:])
        + in_gap.sum() * np.log(IN_GAP_ODDS)
    )
    too_many_in_gaps = in_gap.sum() >= max(2, 0.005 * len(loci))
    misses_its_exons = said_coding.sum() >= 10 and in_exon[said_coding].mean() < 0.4
    return _Fit(likelihood, int(in_exon.sum()), int(in_gap.sum()), not (too_many_in_gaps or misses_its_exons))
