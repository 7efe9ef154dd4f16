"""The 106 features of Ding et al. 2012, and 26 more. docs/somatic-calls.md defines each."""

import numpy as np

from .pileup import DELETED, NEARBY, Sum
from .reads import BASES, UNKNOWN, Reference

_SAMTOOLS = (
    "depth",
    *(f"{allele}_{strand}" for allele in ("ref", "nonref") for strand in ("forward", "reverse")),
    *(
        f"{allele}_{quantity}{power}"
        for quantity in ("base_quality", "mapping_quality", "tail_distance")
        for allele in ("ref", "nonref")
        for power in ("", "_squared")
    ),
    *("phred_ref_genotype", "phred_best_other_genotype", "phred_all_other_genotypes"),
)
_GATK = (
    *("call_quality", "allele_count", "allele_frequency", "allele_number", "total_depth", "spanning_deletions"),
    *("homopolymer_run", "haplotype_score", "rms_mapping_quality", "mapping_quality_zero", "quality_by_depth"),
    *("strand_bias", "likelihood_by_depth", "ref_share", "alt_share", "filtered_depth", "genotype_quality"),
    *("phred_aa", "phred_ab", "phred_bb"),
)
_RATIOS = (*(name for name in _SAMTOOLS if name.startswith("nonref")), "alt_share")
_SAMPLES = ("normal", "tumour")
_PAPER = (
    *(f"{sample}_{name}" for names in (_SAMTOOLS, _GATK) for sample in _SAMPLES for name in names),
    *(f"{sample}_quality_step{power}" for sample in _SAMPLES for power in ("", "_squared")),
    *(f"ref_is_{base}" for base in BASES[1:]),
    *(f"{sample}_alt_is_{base}" for sample in _SAMPLES for base in BASES),
    *("pooled_strand_imbalance", "pooled_strand_bias"),
    *(f"ratio_{name}" for name in _RATIOS),
)
_ALT_MEANS = {
    "alt_base_quality": Sum.QUALITY,
    "alt_mapping_quality": Sum.MAPPING,
    "alt_tail_distance": Sum.TAIL,
    "alt_clipped": Sum.CLIPPED,
    "alt_gapped": Sum.GAPPED,
    "alt_improper": Sum.IMPROPER,
    "alt_mismatches": Sum.MISMATCHES,
    "alt_nearby_mismatches": Sum.NEARBY_MISMATCHES,
    "alt_nearby_quality": Sum.NEARBY_QUALITY,
}
_ADDED = (
    *(f"{sample}_{name}" for sample in _SAMPLES for name in ("alt_reads", "alt_log_odds", "alt_low_quality")),
    *(f"tumour_{name}" for name in _ALT_MEANS),
    *("tumour_alt_quality_gap", "tumour_alt_mapping_gap", "tumour_alt_mismatch_gap"),
    *("tumour_alt_minor_strand", "tumour_alt_minor_orientation"),
    *("third_allele_share", "gapped_share", "low_quality_share", "tumour_excess", "germline_log_odds", "repeat_share"),
)
FEATURES = tuple(f"x{number}_{name}" for number, name in enumerate((*_PAPER, *_ADDED), 1))
PAPER_FEATURES = FEATURES[: len(_PAPER)]
COLUMN = dict(zip((*_PAPER, *_ADDED), FEATURES, strict=True))
"""A feature's column, from its name without the number."""

_GENOTYPE_PRIOR = -10 * np.log10([1 - 1.5e-3, 1e-3, 0.5e-3])  # GATK's heterozygosity of 1 in 1,000
_RATIO_FLOOR = 0.01  # added to both sides, since the normal's is usually zero

Columns = dict[str, np.ndarray]


class Evidence:
    """One sample's sums at some sites, split by allele. Each is an array of `Sum` x site."""

    def __init__(self, sums: np.ndarray, ref: np.ndarray, alt: np.ndarray) -> None:
        sites = np.arange(len(sums))
        self.all, self.ref, self.alt = sums.sum(axis=1).T, sums[sites, ref].T, sums[sites, alt].T
        self.nonref = self.all - self.ref
        self.deletions = sums[:, DELETED, Sum.READS]
        self.depth = self.all[Sum.READS]
        self.good_depth, self.ref_reads, self.alt_reads = _good(self.all), _good(self.ref), _good(self.alt)
        others = _good(sums[:, :UNKNOWN].T).T
        others[sites, ref] = 0
        self.own_alt = np.where(others.any(axis=1), others.argmax(axis=1), UNKNOWN)
        # Phred-scaled likelihoods of aa, ab and bb, relative to the best.
        aa = self.ref[Sum.IF_RIGHT] + self.alt[Sum.IF_WRONG]
        ab = self.ref[Sum.IF_HALF] + self.alt[Sum.IF_HALF]
        bb = self.ref[Sum.IF_WRONG] + self.alt[Sum.IF_RIGHT]
        self.genotypes = np.stack([aa, ab, bb]) - np.minimum(aa, np.minimum(ab, bb))


def compute_features(
    tumour: Evidence, normal: Evidence, reference: Reference, positions: np.ndarray, alt: np.ndarray
) -> np.ndarray:
    """An array of site x `FEATURES`."""
    around = positions[:, None] - reference.origin + np.arange(-NEARBY, NEARBY + 1)
    context = np.pad(reference.codes, NEARBY, constant_values=UNKNOWN)[around + NEARBY]
    is_alt = context == alt[:, None]
    run = np.maximum(
        *(side.cumprod(axis=1).sum(axis=1) for side in (is_alt[:, NEARBY + 1 :], is_alt[:, NEARBY - 1 :: -1]))
    )

    columns = {f"ref_is_{BASES[base]}": context[:, NEARBY] == base for base in (1, 2, 3)}
    for name, sample in zip(_SAMPLES, (normal, tumour), strict=True):
        own = {**_samtools(sample), **_gatk(sample), **_own_alleles(sample), "homopolymer_run": run}
        columns |= {f"{name}_{key}": values for key, values in own.items()}
    for name in _RATIOS:
        columns[f"ratio_{name}"] = (columns[f"tumour_{name}"] + _RATIO_FLOOR) / (
            columns[f"normal_{name}"] + _RATIO_FLOOR
        )
    columns |= _variant_reads(tumour) | _pooled(tumour, normal)
    columns["repeat_share"] = np.max([(context[:, k:] == context[:, :-k]).mean(axis=1) for k in (1, 2, 3, 4)], axis=0)
    return np.column_stack([columns[name] for name in COLUMN]).astype(np.float32)


def _samtools(sample: Evidence) -> Columns:
    strands = [allele[strand] for allele in (sample.ref, sample.nonref) for strand in (Sum.FORWARD, Sum.REVERSE)]
    powers = (Sum.QUALITY, Sum.QUALITY_SQUARED), (Sum.MAPPING, Sum.MAPPING_SQUARED), (Sum.TAIL, Sum.TAIL_SQUARED)
    sums = [allele[power] for pair in powers for allele in (sample.ref, sample.nonref) for power in pair]
    aa, others = sample.genotypes[0], sample.genotypes[1:]
    values = sample.depth, *(_per(x, sample.depth) for x in strands + sums), aa, others.min(axis=0), _phred_sum(others)
    return dict(zip(_SAMTOOLS, values, strict=True))


def _gatk(sample: Evidence) -> Columns:
    posterior = sample.genotypes + _GENOTYPE_PRIOR[:, None]
    copies, quality = posterior.argmin(axis=0), posterior[0] - _phred_sum(posterior)
    aa, ab, bb = sample.genotypes
    return {
        "call_quality": quality,
        "allele_count": copies,
        "allele_frequency": copies / 2,
        "allele_number": 2.0 * (sample.good_depth > 0),
        "total_depth": sample.depth - sample.deletions,
        "spanning_deletions": _per(sample.deletions, sample.depth),
        "haplotype_score": _per(sample.all[Sum.NEARBY_MISMATCHES], sample.good_depth),
        "rms_mapping_quality": np.sqrt(_per(sample.all[Sum.ALL_MAPPING_SQUARED], sample.depth)),
        "mapping_quality_zero": _per(sample.all[Sum.MAPPING_ZERO], sample.depth),
        "quality_by_depth": _per(quality, sample.depth),
        "strand_bias": _strand_bias(sample.ref, sample.alt),
        "likelihood_by_depth": _per(aa - np.minimum(ab, bb), sample.depth),
        "ref_share": _per(sample.ref_reads, sample.depth),
        "alt_share": _per(sample.alt_reads, sample.depth),
        "filtered_depth": sample.good_depth,
        "genotype_quality": np.minimum(np.sort(sample.genotypes, axis=0)[1], 99),
        "phred_aa": aa,
        "phred_ab": ab,
        "phred_bb": bb,
    }


def _own_alleles(sample: Evidence) -> Columns:
    alt, ref = sample.alt_reads, sample.ref_reads
    at_best_fraction = (_x_log_x(alt) + _x_log_x(ref) - _x_log_x(alt + ref)) / np.log(10)
    return {
        "quality_step": _per(sample.all[Sum.QUALITY_STEP], sample.depth),
        "quality_step_squared": _per(sample.all[Sum.QUALITY_SQUARED_STEP], sample.depth),
        **{f"alt_is_{letter}": sample.own_alt == base for base, letter in enumerate(BASES)},
        "alt_reads": alt,
        "alt_log_odds": at_best_fraction + sample.alt[Sum.IF_WRONG] / 10,
        "alt_low_quality": _per(sample.alt[Sum.LOW_QUALITY], sample.depth),
    }


def _variant_reads(tumour: Evidence) -> Columns:
    """What the tumour's variant reads are like, whatever their number."""
    alt, count = tumour.alt, tumour.alt_reads
    columns = {f"tumour_{name}": _per(alt[total], count) for name, total in _ALT_MEANS.items()}
    for name, total in ("quality", Sum.QUALITY), ("mapping", Sum.MAPPING), ("mismatch", Sum.MISMATCHES):
        gap = _per(alt[total], count) - _per(tumour.ref[total], tumour.ref_reads)
        columns[f"tumour_alt_{name}_gap"] = gap * (count * tumour.ref_reads > 0)
    for name, total in ("strand", Sum.FORWARD), ("orientation", Sum.TOP_STRAND):
        columns[f"tumour_alt_minor_{name}"] = np.minimum(alt[total], count - alt[total])
    return columns


def _pooled(tumour: Evidence, normal: Evidence) -> Columns:
    everything, ref, nonref = tumour.all + normal.all, tumour.ref + normal.ref, tumour.nonref + normal.nonref
    third = nonref - tumour.alt - normal.alt
    excess = _g_statistic(tumour.alt_reads, tumour.ref_reads, normal.alt_reads, normal.ref_reads)
    higher = tumour.alt_reads * normal.ref_reads >= normal.alt_reads * tumour.ref_reads
    return {
        "pooled_strand_imbalance": _per(np.abs(nonref[Sum.FORWARD] - nonref[Sum.REVERSE]), _good(nonref)),
        "pooled_strand_bias": _strand_bias(ref, nonref),
        "third_allele_share": _per(_good(third), _good(everything)),
        "gapped_share": _per(everything[Sum.GAPPED], _good(everything)),
        "low_quality_share": _per(everything[Sum.LOW_QUALITY], everything[Sum.READS]),
        "tumour_excess": np.where(higher, excess, -excess),
        "germline_log_odds": (normal.genotypes[0] - normal.genotypes[1:].min(axis=0)) / 10,
    }


def _good(sums: np.ndarray) -> np.ndarray:
    return sums[Sum.FORWARD] + sums[Sum.REVERSE]


def _per(total: np.ndarray, count: np.ndarray) -> np.ndarray:
    return total / np.maximum(count, 1)


def _phred_sum(phreds: np.ndarray) -> np.ndarray:
    scale = -np.log(10) / 10
    return np.logaddexp.reduce(phreds * scale, axis=0) / scale


def _strand_bias(ref: np.ndarray, alt: np.ndarray) -> np.ndarray:
    return _g_statistic(ref[Sum.FORWARD], ref[Sum.REVERSE], alt[Sum.FORWARD], alt[Sum.REVERSE])


def _g_statistic(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    """The likelihood-ratio test of independence in the table [[a, b], [c, d]]."""
    cells, margins = np.stack([a, b, c, d, a + b + c + d]), np.stack([a + b, c + d, a + c, b + d])
    return np.maximum(2 * (_x_log_x(cells).sum(axis=0) - _x_log_x(margins).sum(axis=0)), 0)


def _x_log_x(counts: np.ndarray) -> np.ndarray:
    return counts * np.log(np.maximum(counts, 1))
