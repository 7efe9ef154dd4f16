"""Builds, liftover, genes and reference sequence."""

from .builds import BuildEvidence, infer_build
from .chromosomes import BUILDS, CHROMOSOME, CHROMOSOMES, chromosome_codes, chromosome_lengths, locus, split_locus
from .genes import canonical_symbols, coding_exons, gene_dtype, gene_table, genes_at
from .liftover import aligned_blocks, lift
from .spectrum import SBS96, SUBSTITUTIONS, base_codes, channels, reverse_complement

__all__ = [
    "BUILDS",
    "CHROMOSOME",
    "CHROMOSOMES",
    "SBS96",
    "SUBSTITUTIONS",
    "BuildEvidence",
    "aligned_blocks",
    "base_codes",
    "canonical_symbols",
    "channels",
    "chromosome_codes",
    "chromosome_lengths",
    "coding_exons",
    "gene_dtype",
    "gene_table",
    "genes_at",
    "infer_build",
    "lift",
    "locus",
    "reverse_complement",
    "split_locus",
]
