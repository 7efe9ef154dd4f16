"""When there is nothing to go on, and when there is too little for a confident call."""

from typing import Any, NamedTuple

import numpy as np

from ...cohort import Cohort, among
from ...features.counting import codes, tally
from ...features.inputs import CLASSES, COPY_NUMBER, MUTATIONS, SPECTRUM
from ...genome import CHROMOSOMES
from .assays import EXOME, GENOME, PANEL, Assay
from .encoding import usable_events
from .events import FIRST_DOUBLET, FIRST_INDEL, Kind, is_mutation, of_kind
from .tumours import FUSIONS, GENE_COPIES, LISTED, MOLECULAR, PANEL_GENES, Tumours

LEAST_CALLS = {EXOME: 5, GENOME: 50}  # for a confident call from calls alone
MANY_INDELS = 5  # no whole tumour has this many and no substitution
_PARTIAL = "Its calls lie on only {} of the chromosomes, so the file seems to hold part of the genome."
_ONLY_INDELS = "Its calls are all indels, so it is not called with confidence. Add its substitutions, if it has any."


class Limits(NamedTuple):
    """A row a tumour."""

    declined: np.ndarray
    held_back: np.ndarray
    notes: np.ndarray


def finding_counts(tumours: Tumours) -> np.ndarray:
    """Each tumour's changes to proteins, amplifications, deep deletions and fusions. A doublet counts once."""
    events = tumours.events
    unremarkable = of_kind(events, Kind.SILENT, Kind.FOCAL_GAIN, Kind.FOCAL_LOSS, Kind.UNCOVERED)
    return tumours.count(usable_events(tumours) & ~unremarkable & (events["change"].to_numpy() < FIRST_DOUBLET))


def set_aside(cohort: Cohort, tumours: Tumours, assay: Assay | None) -> tuple[Tumours, np.ndarray]:
    """The tumours without the inputs that cannot stand for a whole tumour, and for each a note on what went unused."""
    has, samples = tumours.has, cohort.samples
    by_chromosome = tally(cohort, codes(cohort.mutations["chrom"]), CHROMOSOMES).to_numpy()
    calls, chromosomes = by_chromosome.sum(axis=1), (by_chromosome > 0).sum(axis=1)
    partial = (calls >= 20) & (chromosomes < np.minimum(calls / 6, np.where(tumours.on(PANEL), 8, 14)))
    in_matrix = among(samples, cohort.spectra.index)
    unplaced = has[SPECTRUM].to_numpy() & (calls == 0) & (assay is None)
    # A file without calls may be a failed run as well as a quiet tumour.
    sequenced = has[MUTATIONS].to_numpy() & ~partial & ((calls > 0) | tumours.on(PANEL))
    unread = np.where(sequenced & ~tumours.on(GENOME), calls - tumours.facts["calls read"], 0)
    where = "non-coding or off the panel" if assay and assay.genes else "non-coding"
    patchy = among(samples, cohort.assayed("segments")) & ~has[COPY_NUMBER]
    notes = _sentences(
        (partial, _PARTIAL, chromosomes),
        (unread > 0, f"Calls not used, as {where}: {{:,.0f}}.", unread),
        (unplaced, f"To use a spectrum without mutations, set the assay to {EXOME} or {GENOME}."),
        (in_matrix & ~has[SPECTRUM], "Its spectrum holds too few mutations or is a panel's, and was not used."),
        (patchy, "Its segments cover less than half of the genome, and were not used."),
    )
    usable = {
        MUTATIONS: sequenced,
        CLASSES: has[CLASSES] & sequenced,
        SPECTRUM: has[SPECTRUM] & ~unplaced & (in_matrix | ~partial),
        PANEL_GENES: has[PANEL_GENES] & (sequenced | has[LISTED]),
    }
    return tumours.having(usable), notes


def limits(tumours: Tumours) -> Limits:
    """Which tumours get no call, which no confident one, and why."""
    has, change = tumours.has, tumours.events["change"].to_numpy()
    called, findings = has[MUTATIONS].to_numpy(), finding_counts(tumours)
    patterned = (has[COPY_NUMBER] | has[SPECTRUM]).to_numpy()
    reported = (has[LISTED] | has[GENE_COPIES] | has[FUSIONS]).to_numpy()
    mutations = tumours.count(is_mutation(tumours.events))
    indels = tumours.count((change >= FIRST_INDEL) & (change < FIRST_DOUBLET))
    genome = tumours.on(GENOME)  # its events are only its coding calls
    substitutions = np.where(genome, tumours.measures["substitutions"].sum(axis=1), mutations - indels)
    indels = np.where(genome, tumours.facts["calls"] - substitutions, indels)
    calls = substitutions + indels
    empty = ~patterned & (np.where(called & ~tumours.on(PANEL), calls, 0) + findings == 0)
    declined = ~has[list(MOLECULAR)].any(axis=1).to_numpy() | (empty & ~reported)
    only_indels = called & (substitutions == 0) & ((indels >= MANY_INDELS) | (~patterned & (findings <= indels)))
    least = tumours.facts["assay"].map(LEAST_CALLS).to_numpy(float)
    thin = called & ~patterned & (calls < least) & (findings <= mutations)
    notes = _sentences(
        (declined, "It has no mutation, alteration, spectrum or segment that the model can use."),
        (empty & ~declined, "Nothing was found in it, so the ranking rests on that absence alone."),
        (only_indels & ~empty, _ONLY_INDELS),
        (thin & ~empty & ~only_indels, "Too few mutations for a confident call ({:.0f}).", calls),
    )
    return Limits(declined, declined | empty | only_indels | thin, notes)


def _sentences(*cases: tuple[Any, ...]) -> np.ndarray:
    """For each tumour, the sentences that hold. A case is a condition, a sentence and any numbers that go into it."""
    notes = np.full(len(cases[0][0]), "", object)
    for holds, sentence, *numbers in cases:
        for row in np.flatnonzero(holds):
            notes[row] = f"{notes[row]} {sentence.format(*(column[row] for column in numbers))}".lstrip()
    return notes
