"""Exomes whose substitutions are redrawn from other cohorts, so that no one laboratory's mix defines a type."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from tumorlens.core.features.counting import proportions
from tumorlens.core.features.inputs import SPECTRUM
from tumorlens.core.genome import SUBSTITUTIONS, gene_table
from tumorlens.core.models.reference.events import FIRST_INDEL, Kind, is_mutation, of_kind
from tumorlens.core.models.reference.tumours import Tumours

from .cohorts import OTHER
from .lending import lenders
from .noise import AT_CPG
from .rows import by_event

USUAL_SUBSTITUTIONS = np.array([1.5, 1, 4.5, 0.7, 1.2, 0.5])  # added to a type's counts, which may be few
LEAST_GENOMES_OF_A_TYPE = 15


def coding_counts(tumours: Tumours) -> np.ndarray:
    """Tumours by the six substitutions: their coding calls."""
    snvs = tumours.events[_is_coding_snv(tumours.events)]
    cells = 6 * snvs["row"].to_numpy() + snvs["change"].to_numpy() // 2
    return np.bincount(cells, minlength=6 * len(tumours)).reshape(-1, 6)


def with_own_substitutions(grown: Tumours, real: Mapping[str, Tumours], rng: np.random.Generator) -> Tumours:
    """A type that TCGA lacks may have its own mutagen. So most such exomes take the substitutions of its panels."""
    panels = pd.concat(pd.DataFrame(coding_counts(real[x]), real[x].facts["label"]) for x in ("impact", "met"))
    pooled = panels.div(np.maximum(panels.sum(axis=1) / 10, 1), axis=0).groupby(level=0).sum() + USUAL_SUBSTITUTIONS
    labels = grown.facts["label"]
    redrawn = ~labels.isin([*set(real["tcga"].facts["label"]), OTHER]).to_numpy() & (rng.random(len(grown)) < 0.6)
    return _redrawn(grown, redrawn, rng.gamma(30 * proportions(pooled).loc[labels].to_numpy()), rng)


def with_genome_substitutions(
    tumours: Tumours, marked: np.ndarray, real: Mapping[str, Tumours], rng: np.random.Generator
) -> Tumours:
    """The marked exomes' passengers take the mix of a PCAWG genome of their type, and its burden if that is lower.

    Several TCGA types carry an artefact of their batch, such as the thyroid's C>A, which other laboratories' lack.
    """
    spectra = real["spectra"]
    genomes = spectra.facts["label"].value_counts().drop(OTHER)
    marked = marked & (tumours.facts["label"].map(genomes) >= LEAST_GENOMES_OF_A_TYPE).to_numpy()
    coding = (spectra.measures["spectrum"].reshape(-1, 6, 16) * _coding_shares(real["genomes"])).sum(axis=2)
    burden = np.maximum(coding_counts(tumours).sum(axis=1), 1)
    choices = lenders(tumours.facts, spectra.facts, rng, choices=3)
    nearest = np.abs(np.log((coding.sum(axis=1)[choices] + 1) / (burden[:, None] + 1))).argmin(axis=1)
    lent = coding[choices[np.arange(len(tumours)), nearest]]
    share = by_event(tumours, np.where(marked, lent.sum(axis=1) / burden, 1))
    return _redrawn(tumours.keep(~_is_passenger(tumours.events) | (rng.random(len(share)) < share)), marked, lent, rng)


def _redrawn(tumours: Tumours, marked: np.ndarray, mixes: np.ndarray, rng: np.random.Generator) -> Tumours:
    """The marked tumours' passengers drawn from their `mixes` of the six substitutions, on their type's strands."""
    events, label = tumours.events, pd.factorize(tumours.facts["label"])[0]
    row, change = events["row"].to_numpy(), events["change"].to_numpy(copy=True)
    snvs = np.flatnonzero(_is_coding_snv(events) & _is_passenger(events))
    cells = FIRST_INDEL * label[row[snvs]] + change[snvs]
    strands = np.bincount(cells, minlength=FIRST_INDEL * (label.max() + 1)).reshape(-1, 6, 2) + 1
    rates = mixes[:, :, None] * (strands / strands.sum(axis=2, keepdims=True))[label]
    at = snvs[marked[row[snvs]]]
    edges = rates.reshape(-1, FIRST_INDEL).cumsum(axis=1)[row[at]]
    change[at] = (rng.random((len(at), 1)) * edges[:, -1:] > edges).sum(axis=1)
    return replace(tumours, events=events.assign(change=change)).having({SPECTRUM: tumours.has[SPECTRUM] & ~marked})


def _coding_shares(genomes: Tumours) -> np.ndarray:
    """Substitutions by contexts: the share of a genome's calls that is coding. Exons are rich in CpG."""
    coding, spectra = coding_counts(genomes), genomes.measures["spectrum"].reshape(-1, 6, 16)
    shares = (coding.sum(axis=0) / spectra.sum(axis=(0, 2)))[:, None].repeat(16, axis=1)
    at = SUBSTITUTIONS.index("C>T")
    counts = spectra[:, at] @ np.c_[AT_CPG, ~AT_CPG]
    weights = 1 / np.sqrt(counts.sum(axis=1) + 100)
    shares[at] = np.where(AT_CPG, *nnls(counts * weights[:, None], coding[:, at] * weights)[0])
    return shares


def _is_coding_snv(events: pd.DataFrame) -> np.ndarray:
    return events["change"].between(0, FIRST_INDEL - 1).to_numpy() & ~of_kind(events, Kind.PROMOTER)


def _is_passenger(events: pd.DataFrame) -> np.ndarray:
    return is_mutation(events) & ~gene_table()["driver"].to_numpy()[events["gene"]]
