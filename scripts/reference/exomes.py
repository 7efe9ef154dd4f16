"""Exomes as other laboratories call them, and partly simulated ones for what only panels have seen."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tumorlens.core.features.inputs import SPECTRUM
from tumorlens.core.genome import SUBSTITUTIONS, gene_table
from tumorlens.core.models.reference.assays import EXOME
from tumorlens.core.models.reference.events import FIRST_DOUBLET, FIRST_INDEL, Kind, is_mutation, of_kind
from tumorlens.core.models.reference.tumours import Tumours

from .lending import lenders
from .noise import COMMON_GERMLINE, FORMALIN, OXIDATION, RARE_GERMLINE, add_noise, some_counts
from .panels import PanelHabits
from .rows import by_event, events_of, with_events, with_facts, with_measures
from .substitutions import coding_counts

# Noise, its chance, and the range of its count. Heavy damage is kept rare, or else a melanoma's C>T would pass for it.
NOISES = (
    (FORMALIN, 0.06, 5, 120),
    (FORMALIN, 0.012, 120, 1500),
    (OXIDATION, 0.025, 10, 500),
    (RARE_GERMLINE, 0.04, 10, 900),
    (COMMON_GERMLINE, 0.04, 10, 900),
)


def panels_as_exomes(panels: Tumours, exomes: Tumours, panel_genes: np.ndarray, rng: np.random.Generator) -> Tumours:
    """Each panel with the other genes' calls, and the spectrum, of an exome of its type or kin and of like burden."""

    def burden(tumours: Tumours) -> np.ndarray:
        events = tumours.events
        changed = is_mutation(events) & ~of_kind(events, Kind.SILENT, Kind.PROMOTER)
        return np.log(1.5 + tumours.count(changed & panel_genes[events["gene"]]))

    choices = lenders(panels.facts, exomes.facts, rng, choices=4)
    lender = choices[np.arange(len(panels)), np.abs(burden(exomes)[choices] - burden(panels)[:, None]).argmin(axis=1)]
    lent = ~(panel_genes | gene_table()["driver"].to_numpy())[exomes.events["gene"]]
    others = events_of(exomes, lender, is_mutation(exomes.events) & lent)
    panels = panels.keep(~of_kind(panels.events, Kind.PROMOTER) | (rng.random(len(panels.events)) < 0.15))
    panels = with_measures(with_events(panels, others), {"spectrum": exomes.measures["spectrum"][lender]})
    panels = with_facts(panels, assay=EXOME, group=exomes.facts["group"].to_numpy()[lender])
    return panels.having({SPECTRUM: exomes.has[SPECTRUM].to_numpy()[lender]})


def vary_exomes(
    tumours: Tumours, varied: np.ndarray, no_indels: np.ndarray, habits: PanelHabits, rng: np.random.Generator
) -> Tumours:
    """The `varied` tumours as another capture kit, depth, caller or fixative might have left them."""
    size = len(tumours)

    def sometimes(chance: float) -> np.ndarray:
        return varied & (rng.random(size) < chance)

    tumours = _thinned(tumours, sometimes, no_indels, rng)
    tumours = without_known_sites(tumours, (no_indels & sometimes(0.5)) | sometimes(0.02), habits, rng)
    tumours = _scattered(tumours, np.where(sometimes(0.6), rng.uniform(0.3, 1.4, size), 0), rng)
    tumours = _with_own_spectra(tumours, rng.random(size) < 0.35, rng)
    everywhere = np.ones(len(gene_table()), bool)
    for noise, chance, low, high in NOISES:
        tumours = add_noise(tumours, noise, varied * some_counts(size, chance, low, high, rng), everywhere, rng)
    events = tumours.events
    return tumours.keep(
        ~(by_event(tumours, sometimes(0.25) | (rng.random(size) < 0.05)) & of_kind(events, Kind.SILENT))
    )


def without_known_sites(tumours: Tumours, marked: np.ndarray, habits: PanelHabits, rng: np.random.Generator) -> Tumours:
    """As after a filter against dbSNP, which takes the hotspots with it, and some of the C>T calls."""
    events = tumours.events
    at = np.flatnonzero(by_event(tumours, marked) & is_mutation(events))
    own, kept = events.iloc[at], np.ones(len(events), bool)
    lost = np.select([habits.at_hotspot(own), own["change"] // 2 == SUBSTITUTIONS.index("C>T")], [0.9, 0.1], 0)
    kept[at] = rng.random(len(at)) >= lost
    return tumours.keep(kept)


def _thinned(
    tumours: Tumours, sometimes: Callable[[float], np.ndarray], no_indels: np.ndarray, rng: np.random.Generator
) -> Tumours:
    """Lower sensitivity, which spares clonal drivers somewhat; and files without indels or doublets."""
    events, size = tumours.events, len(tumours)
    change = events["change"].to_numpy()
    sensitivity = by_event(tumours, np.where(sometimes(0.8), 1 - 0.9 * rng.beta(1.2, 2, size), 1).astype(np.float32))
    in_driver = gene_table()["driver"].to_numpy()[events["gene"]]
    kept = rng.random(len(events), np.float32) < np.where(in_driver, 0.6 + 0.4 * sensitivity, sensitivity)
    kept &= ~(by_event(tumours, no_indels) & (change >= FIRST_INDEL) & (change < FIRST_DOUBLET))
    kept &= ~(by_event(tumours, (no_indels & sometimes(0.7)) | sometimes(0.2)) & (change >= FIRST_DOUBLET))
    return tumours.keep(kept | ~is_mutation(events))


def _scattered(tumours: Tumours, share: np.ndarray, rng: np.random.Generator) -> Tumours:
    """This share of each tumour's passengers moves to any gene, since which genes get hit depends on the kit too."""
    events, genes = tumours.events, gene_table()
    passenger = is_mutation(events) & ~genes["driver"].to_numpy()[events["gene"]] & (events["residue"].to_numpy() == 0)
    moved = passenger & (rng.random(len(events), np.float32) < by_event(tumours, share))
    gene = events["gene"].to_numpy(copy=True)
    lengths = (genes["coding_length"] * ~genes["driver"]).to_numpy()
    as_usual, by_length = (
        rng.choice(gene[passenger], moved.sum()),
        rng.choice(len(genes), moved.sum(), p=lengths / lengths.sum()),
    )
    gene[moved] = np.where(by_event(tumours, rng.random(len(tumours)) < 0.6)[moved], as_usual, by_length)
    return replace(tumours, events=events.assign(gene=gene))


def _with_own_spectra(tumours: Tumours, own: np.ndarray, rng: np.random.Generator) -> Tumours:
    """TCGA's spectra also count non-coding calls. The marked ones shrink to their coding calls, as a genome gives."""
    spectrum = tumours.measures["spectrum"].copy()
    matrix = spectrum[own].reshape(-1, 6, 16)
    share = np.minimum(coding_counts(tumours)[own] / np.maximum(matrix.sum(axis=2), 1), 1)
    spectrum[own] = rng.binomial(matrix.astype(int), share[:, :, None]).reshape(-1, 96)
    return with_measures(tumours, {"spectrum": spectrum})
