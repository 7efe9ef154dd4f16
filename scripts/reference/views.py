"""One view of the training patients: each as one laboratory might have reported it, with some inputs withheld."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from tumorlens.core.features.inputs import AGE, CLASSES, COPY_NUMBER, MUTATIONS, SEX, SPECTRUM
from tumorlens.core.models.reference.assays import EXOME, GENOME, PANEL
from tumorlens.core.models.reference.encoding import Encoded, encode
from tumorlens.core.models.reference.events import FROM_SEGMENTS, Kind, of_kind
from tumorlens.core.models.reference.tumours import FEW_GENES, FUSIONS, GENE_COPIES, SITE, Tumours

from .cohorts import CLASSES as LABELS
from .cohorts import FOLDS, OVERSAMPLED, WITHOUT_INDELS
from .exomes import panels_as_exomes, vary_exomes
from .genomes import simulated_genomes, vary_genomes
from .lending import lend_facts, lend_segments
from .library import Library
from .panels import as_panels, guess_classes
from .rows import by_event, stack, take, with_facts
from .substitutions import with_genome_substitutions, with_own_substitutions

# How often each input is shown, where a tumour has it.
SHOWN = {
    PANEL: {MUTATIONS: 0.95, COPY_NUMBER: 0.55, GENE_COPIES: 0.62, SPECTRUM: 0},
    EXOME: {MUTATIONS: 0.92, COPY_NUMBER: 0.45, GENE_COPIES: 0.1, SPECTRUM: 0.45},
    GENOME: {MUTATIONS: 0.65, COPY_NUMBER: 0.25, GENE_COPIES: 0.1, SPECTRUM: 0.6},
}
VERSION_SHARES = {"impact": (0.52, 0.28, 0.2), "tcga": (0.45, 0.27, 0.16, 0.12)}
GENOME_REPEATS = 3
STAND_IN_GENOMES = 40  # for each type of which PCAWG has fewer


class View(NamedTuple):
    facts: pd.DataFrame  # `label`, `fold`, `group`, `stratum`, `tilt` (how much of `priors.clinic_tilt` to learn)
    has: pd.DataFrame
    encoded: Encoded


def draw_view(library: Library, rng: np.random.Generator) -> View:
    """Panels, exomes and genomes. Each row is built from patients of one fold."""
    tumours = stack([_panels(library, rng), _exomes(library, rng), _genomes(library, rng)])
    facts, has = tumours.facts, tumours.has
    # Within a stratum, having an input says nothing of the type. See `training.prior_offsets`.
    marks = {
        " with fusions": has[FUSIONS],
        " with MS96": has[SPECTRUM],
        " as a VCF": has[MUTATIONS] & ~has[CLASSES] & ~tumours.on(GENOME),
    }
    stratum = facts["stratum"]
    for name, marked in marks.items():
        stratum = stratum.mask(marked, stratum + name)
    return View(
        facts.assign(stratum=stratum, tilt=facts["tilt"].fillna(0)), has, encode(tumours, library.lexicon.cancer_genes)
    )


def _panels(library: Library, rng: np.random.Generator) -> Tumours:
    msk = stack([_draw(library, "impact", 2, rng), _draw(library, "met", 0.85, rng)])
    cut = stack([_draw(library, name, times, rng, balance=0.5) for name, times in (("tcga", 0.35), ("genomes", 0.6))])
    cut = cut.keep(library.lexicon.cancer_genes[cut.events["gene"]])
    tumours = stack([
        with_facts(guess_classes(msk, library.habits, rng), stratum=msk.facts["source"]),
        with_facts(lend_segments(cut, library.real["tcga"], rng), stratum="cut to a panel"),
    ])  # fmt: skip
    return as_panels(_withhold(tumours, library, SHOWN[PANEL], rng), library.habits, rng)


def _exomes(library: Library, rng: np.random.Generator) -> Tumours:
    tcga = library.real["tcga"]
    panels = stack([_draw(library, "impact", 0.9, rng, balance=0.7), _draw(library, "met", 0.24, rng, balance=0.5)])
    grown = panels_as_exomes(guess_classes(panels, library.habits, rng), tcga, library.habits.genes, rng)
    grown = with_own_substitutions(grown, library.real, rng)
    outside = stack([_draw(library, "outside", 1.3, rng), _draw(library, "genomes", 2, rng)])
    outside = outside.keep(~of_kind(outside.events, Kind.PROMOTER)).having({SPECTRUM: False})
    others = lend_segments(stack([grown, outside]).having({FEW_GENES: False}), tcga, rng)
    tumours = with_facts(stack([_draw(library, "tcga", 2.4, rng), others]), assay=EXOME)
    size, facts = len(tumours), tumours.facts
    varied = rng.random(size) < 0.58
    no_indels = varied & (rng.random(size) < np.where(tumours.has[CLASSES], 0.12, 0.6))
    is_grown = facts["source"].isin(["impact", "met"]).to_numpy()
    redrawn = varied & (is_grown | (facts["source"] == "tcga").to_numpy()) & (rng.random(size) < 0.5)
    tumours = with_genome_substitutions(tumours, redrawn, library.real, rng)
    tumours = _withhold(vary_exomes(tumours, varied, no_indels, library.habits, rng), library, SHOWN[EXOME], rng)
    called = tumours.has[MUTATIONS].to_numpy()
    no_indels |= facts["study"].isin(WITHOUT_INDELS).to_numpy()
    elsewhere = called & (varied | (facts["source"] == "outside"))
    strata = np.select([elsewhere & no_indels, elsewhere], ["varied exome without indels", "varied exome"], EXOME)
    # Some types come only as grown exomes. In one stratum with real ones, looking real would speak against them.
    strata = strata + np.where(is_grown, ", grown", "")
    # The more an exome has to go on, the less it needs a clinic's prior.
    tilt = elsewhere * np.select([tumours.has[COPY_NUMBER], tumours.has[SPECTRUM]], [0, 0.4], 1)
    return with_facts(tumours, stratum=strata, tilt=tilt)


def _genomes(library: Library, rng: np.random.Generator) -> Tumours:
    spectra, outside = library.real["spectra"], library.real["outside"]
    # The few outside genomes are the only real ones of pancreas and prostate, so they count more.
    real = stack([library.real["genomes"], take(outside, np.flatnonzero(outside.on(GENOME)).repeat(3))])
    drivers = stack([_draw(library, "tcga", 0.4, rng, 0.5), _draw(library, "impact", 0.4, rng, 0.5), real])
    drivers = drivers.keep(library.lexicon.cancer_genes[drivers.events["gene"]])
    genomes = spectra.facts["label"].value_counts().reindex(LABELS, fill_value=0)
    lacking = genomes.index[genomes < STAND_IN_GENOMES]
    stand_ins = pd.DataFrame({"label": np.repeat(lacking, STAND_IN_GENOMES), "own": -1})
    stand_ins["fold"] = stand_ins.index % FOLDS
    pcawg = spectra.facts[["label", "fold"]].assign(own=np.arange(len(spectra)))
    is_open = spectra.facts["sample"].isin(real.facts["sample"])
    wanted = pd.concat([*[pcawg[~is_open]] * GENOME_REPEATS, stand_ins], ignore_index=True)
    simulated = simulated_genomes(wanted, spectra, drivers, library.densities, rng)
    tumours = lend_segments(
        stack([*[real] * GENOME_REPEATS, with_facts(simulated, source="simulated")]), library.real["tcga"], rng
    )
    tumours = with_facts(vary_genomes(tumours, library.densities, rng), stratum=GENOME)
    return _withhold(tumours, library, SHOWN[GENOME], rng)


def _draw(library: Library, source: str, times: float, rng: np.random.Generator, balance: float = 0) -> Tumours:
    """Each patient about this many times, in any of its versions. `balance`, up to 1, evens out the types."""
    facts = library.real[source].facts
    weights = facts["teaches"] * facts.groupby("label", dropna=False)["fold"].transform("size") ** -float(balance)
    weights *= facts["study"].map(OVERSAMPLED).fillna(1)
    expected = (weights * times * facts["teaches"].sum() / weights.sum()).to_numpy()
    rows = np.arange(len(facts)).repeat((expected + rng.random(len(facts))).astype(int))
    shares = VERSION_SHARES.get(source, (1,))
    return take(
        library.versions.get(source, library.real[source]),
        rows + len(facts) * rng.choice(len(shares), len(rows), p=shares),
    )


def _withhold(tumours: Tumours, library: Library, shown: Mapping[str, float], rng: np.random.Generator) -> Tumours:
    known = pd.concat([library.real[name].facts for name in ("impact", "met", "tcga", "genomes")], ignore_index=True)
    tumours = lend_facts(tumours, known, rng)
    has, size = tumours.has, len(tumours)

    def by_chance(chance: float | np.ndarray) -> np.ndarray:
        return rng.random(size) < chance

    show = {name: has[name] & by_chance(chance) for name, chance in shown.items()}
    # Where no laboratory called amplifications and deletions, those that the segments show stand for its calls.
    stand_in = has[COPY_NUMBER] & ~has[GENE_COPIES] & by_chance(shown[GENE_COPIES])
    show[GENE_COPIES] |= stand_in
    show[FUSIONS] = has[FUSIONS] & by_chance(np.where(show[GENE_COPIES], 0.9, 0.2))
    show[SPECTRUM] |= has[SPECTRUM] & ~show[MUTATIONS] & ~show[COPY_NUMBER] & bool(shown[SPECTRUM])
    show[MUTATIONS] |= ~(show[SPECTRUM] | show[COPY_NUMBER] | show[GENE_COPIES] | show[FUSIONS])
    only_fusions = has[FUSIONS] & (tumours.count(of_kind(tumours.events, Kind.FUSION)) > 0) & by_chance(0.04)
    show = {name: only_fusions | marked if name == FUSIONS else marked & ~only_fusions for name, marked in show.items()}
    show |= {CLASSES: has[CLASSES] & show[MUTATIONS], FEW_GENES: has[FEW_GENES] & show[GENE_COPIES]}
    show |= {SEX: by_chance(0.6), AGE: by_chance(0.35), SITE: by_chance(np.where(tumours.facts["primary"], 0.1, 0.6))}
    events = tumours.events
    copies = of_kind(events, Kind.AMPLIFICATION, Kind.DELETION)
    from_segments = events["detail"].to_numpy() == FROM_SEGMENTS
    visible = np.where(
        from_segments, by_event(tumours, show[COPY_NUMBER] | stand_in), by_event(tumours, show[GENE_COPIES])
    )
    # Some laboratories call amplifications only.
    visible &= from_segments | ~(of_kind(events, Kind.DELETION) & by_event(tumours, by_chance(0.08)))
    return tumours.keep(visible | ~copies).having(show)
