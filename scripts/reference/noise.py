"""Simulated false calls: formalin and oxidation damage, and germline variants that no normal took away."""

from typing import NamedTuple

import numpy as np

from tumorlens.core.features.inputs import CLASSES
from tumorlens.core.genome import gene_table
from tumorlens.core.models.reference.events import Kind, events_table
from tumorlens.core.models.reference.tumours import Tumours

from .rows import with_events, with_measures


class Noise(NamedTuple):
    substitutions: tuple[float, ...]  # shares of C>A, C>G, C>T, T>A, T>C and T>G
    silent: float
    at_cpg: tuple[float, float]  # the range of the share of C>T changes that are at CpG


FORMALIN = Noise((0, 0, 1, 0, 0, 0), 0.3, (0.1, 0.6))
OXIDATION = Noise((1, 0, 0, 0, 0, 0), 0.18, (0, 0))
RARE_GERMLINE = Noise((0.08, 0.10, 0.52, 0.04, 0.21, 0.05), 0.36, (0.4, 0.65))
COMMON_GERMLINE = Noise((0.08, 0.09, 0.39, 0.05, 0.33, 0.06), 0.5, (0.3, 0.5))
AT_CPG = np.isin(np.arange(16), (2, 6, 10, 14))


def add_noise(
    tumours: Tumours, noise: Noise, counts: np.ndarray, genes: np.ndarray, rng: np.random.Generator
) -> Tumours:
    """`counts` further substitutions in each tumour, anywhere in the marked genes; in its spectrum too."""
    row = np.arange(len(tumours)).repeat(counts)
    lengths = gene_table()["coding_length"].to_numpy()
    gene = rng.choice(len(lengths), len(row), p=lengths * genes / (lengths @ genes))
    noisy = np.flatnonzero(counts)
    shares = rng.dirichlet(60 * np.array(noise.substitutions) + 1e-3, len(noisy))
    six = rng.multinomial(counts[noisy], shares)
    substitution = np.tile(np.arange(6), len(noisy)).repeat(six.ravel())
    kinds = [Kind.SILENT, Kind.MISSENSE, Kind.TRUNCATING]
    kind = rng.choice(kinds, len(row), p=[noise.silent, 0.97 - noise.silent, 0.03])
    added = events_table(
        row,
        gene=gene,
        kind=np.where(tumours.has[CLASSES].to_numpy()[row], kind, Kind.UNCLASSED),
        residue=rng.integers(1, lengths[gene] // 3 + 2),
        change=2 * substitution + rng.integers(2, size=len(row)),
    )
    contexts = np.full((len(noisy), 6, 16), 1 / 16)
    at_cpg = rng.uniform(*noise.at_cpg, (len(noisy), 1))
    contexts[:, 2] = np.where(AT_CPG, at_cpg / 4, (1 - at_cpg) / 12)
    spectrum = tumours.measures["spectrum"].copy()
    spectrum[noisy] += rng.multinomial(six, contexts).reshape(len(noisy), 96)
    return with_measures(with_events(tumours, added), {"spectrum": spectrum})


def some_counts(size: int, chance: float, low: float, high: float, rng: np.random.Generator) -> np.ndarray:
    """Zero or, by this chance, a count drawn evenly on a log scale."""
    return np.where(rng.random(size) < chance, np.exp(rng.uniform(np.log(low), np.log(high), size)), 0).astype(int)
