"""What was measured of each tumour, in one form for every assay and kind of file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...biopsy_sites import SITES
from ...cohort import Cohort
from ...features.clinical import age, sex
from ...features.counting import codes, sample_rows
from ...features.inputs import AGE, CLASSES, COPY_NUMBER, MUTATIONS, SEX, SPECTRUM, available_inputs
from ...features.mutation_types import mutation_counts, substitution_counts
from ...features.panel_names import UNLISTED, listed_panels
from ...features.regional_density import window_counts
from ...features.spectrum import spectrum_counts
from ...genome import gene_table
from .assays import GENOME, PANEL, Assay, recognise_assays
from .events import Kind, events_table, is_mutation, joined
from .mutations import Lexicon, called_events, listed_events
from .segments import AMPLIFIED, DELETED, read_segments

LISTED, GENE_COPIES, FUSIONS = "protein changes", "amplifications and deletions", "fusions"
SITE, PANEL_GENES = "biopsy site", "panel genes"
MOLECULAR = (MUTATIONS, LISTED, SPECTRUM, COPY_NUMBER, GENE_COPIES, FUSIONS)  # a call needs one of these
INPUTS = (MUTATIONS, CLASSES, *MOLECULAR[1:], SEX, AGE, SITE, PANEL_GENES)
FEW_GENES = "copy number of few genes"
MOST_GENES_OF_FEW = 50
LEAST_SPECTRUM = 20
_KINDS = {"amplification": Kind.AMPLIFICATION, "deletion": Kind.DELETION, "fusion": Kind.FUSION}


@dataclass(frozen=True)
class Tumours:
    """Tumours numbered by row. A measure means something only where `has` marks its input."""

    has: pd.DataFrame  # a column for each of `INPUTS`, and `FEW_GENES`
    facts: (
        pd.DataFrame
    )  # `assay`, `sex` (1 male, -1 female), `age`, `site`, and the numbers of `calls` and `calls read`
    events: pd.DataFrame  # see `events`
    measures: Mapping[str, Any]  # `profile` and `steps` of copy number, `spectrum`, `substitutions`, `density`

    def __len__(self) -> int:
        return len(self.has)

    def on(self, assay: str) -> np.ndarray:
        """Which tumours were sequenced on this kind of assay."""
        return (self.facts["assay"] == assay).to_numpy()

    def inputs_used(self) -> list[list[str]]:
        """The names of each tumour's inputs, in the order of `INPUTS`."""
        names = np.array(INPUTS, object)
        return [names[row].tolist() for row in self.has[list(INPUTS)].to_numpy()]

    def count(self, marked: np.ndarray) -> np.ndarray:
        """How many of each tumour's events are marked."""
        return np.bincount(self.events["row"].to_numpy()[marked], minlength=len(self))

    def keep(self, marked: np.ndarray) -> "Tumours":
        """The same tumours with only the marked events."""
        return replace(self, events=self.events[marked])

    def having(self, changes: Mapping[str, Any]) -> "Tumours":
        """The same tumours with some inputs marked as present or absent."""
        return replace(self, has=self.has.assign(**changes))


def observe(cohort: Cohort, lexicon: Lexicon, density_axes: np.ndarray, assay: Assay | None = None) -> Tumours:
    """A row for each of the cohort's samples. Without an `assay`, each sample's is told from its calls."""
    samples = cohort.samples
    has = _inputs(cohort)
    # Protein changes without positions are read as a panel's, whatever found them.
    kinds = np.where(has[LISTED], PANEL, assay.kind if assay else recognise_assays(cohort).to_numpy(str))
    site = cohort.column("site") if "site" in cohort.clinical else pd.Series(index=samples, dtype="str")
    site = site.astype("str").where(site.isin(SITES))
    facts = pd.concat([sex(cohort), age(cohort), site.rename("site")], axis=1).assign(assay=kinds)
    called = called_events(cohort.mutations, sample_rows(cohort, cohort.mutations), lexicon)
    copy_number = read_segments(cohort, lexicon.cancer_genes)
    events = joined([called, _reported_events(cohort), _gene_table_events(cohort), copy_number.events])
    # Panels differ most in the genes beyond the known cancer genes, so those would only blur the count.
    events = events[lexicon.cancer_genes[events["gene"]] | ~is_mutation(events) | (kinds != PANEL)[events["row"]]]
    if assay and assay.genes:  # as the user named the panel, calls off it do not count
        covered = gene_table().index.isin(assay.genes)
        called, events = (table[covered[table["gene"]] | ~is_mutation(table)] for table in (called, events))
    facts["calls"] = mutation_counts(cohort)
    facts["calls read"] = np.bincount(called["row"], minlength=len(samples))
    panels = _panels(cohort, kinds, assay)
    events = joined([events, *(_uncovered(rows, genes, lexicon) for rows, genes in panels)])
    on_known_panel = np.isin(np.arange(len(samples)), [row for rows, _ in panels for row in rows])
    measures = {
        "profile": copy_number.profile,
        "steps": copy_number.steps,
        "spectrum": np.nan_to_num(spectrum_counts(cohort).to_numpy()),
        "substitutions": substitution_counts(cohort).to_numpy(),
        "density": np.zeros((len(samples), density_axes.shape[1]), np.float32),
    }
    if (kinds == GENOME).any():
        measures["density"] = window_counts(cohort).to_numpy() @ density_axes
    has[SPECTRUM] &= (kinds != PANEL) & (measures["spectrum"].sum(axis=1) >= LEAST_SPECTRUM)
    has[SITE], has[PANEL_GENES] = site.notna(), (has[MUTATIONS] | has[LISTED]) & on_known_panel
    return Tumours(has[[*INPUTS, FEW_GENES]].reset_index(drop=True), facts.reset_index(drop=True), events, measures)


def _inputs(cohort: Cohort) -> pd.DataFrame:
    has, reported = available_inputs(cohort), cohort.reported.reindex(cohort.samples, fill_value=False).astype(bool)
    measured = cohort.gene_copy_number.notna().sum(axis=1).reindex(cohort.samples, fill_value=0)
    has[LISTED] = reported["mutations"] & (mutation_counts(cohort) == 0)
    has.loc[has[LISTED], [MUTATIONS, CLASSES]] = False
    has[GENE_COPIES] = reported["copy_number"] | (measured > 0)
    has[FEW_GENES] = ~reported["copy_number"] & measured.between(1, MOST_GENES_OF_FEW)
    has[FUSIONS] = reported["fusions"]
    return has


def _reported_events(cohort: Cohort) -> pd.DataFrame:
    table = cohort.alterations
    rows, genes, partners = sample_rows(cohort, table), codes(table["gene"]), codes(table["partner"])
    mutated = (table["kind"] == "mutation").to_numpy()
    kind = table["kind"][~mutated].astype("str").map(_KINDS).to_numpy(int)
    others = events_table(rows[~mutated], gene=genes[~mutated], kind=kind, detail=partners[~mutated])
    return joined([listed_events(table[mutated], rows[mutated], genes[mutated]), others])


def _gene_table_events(cohort: Cohort) -> pd.DataFrame:
    table = cohort.gene_copy_number
    genes, ratios = gene_table().index.get_indexer(table.columns.astype("str")), table.to_numpy(np.float32)
    row, column = np.nonzero(((ratios >= AMPLIFIED) | (ratios <= DELETED)) & (genes >= 0))
    kind = np.where(ratios[row, column] > 0, Kind.AMPLIFICATION, Kind.DELETION)
    return events_table(cohort.samples.get_indexer(table.index)[row], gene=genes[column], kind=kind)


def _panels(cohort: Cohort, kinds: np.ndarray, assay: Assay | None) -> list[tuple[np.ndarray, tuple[str, ...]]]:
    """The rows and the genes of each panel whose genes are known, from the user or else from the files."""
    if assay and assay.genes:
        return [(np.arange(len(kinds)), assay.genes)]
    places = np.where(kinds == PANEL, listed_panels(cohort), UNLISTED)
    return [(np.flatnonzero(places == place), panel.genes) for place, panel in enumerate(cohort.gene_panels)]


def _uncovered(rows: np.ndarray, genes: tuple[str, ...], lexicon: Lexicon) -> pd.DataFrame:
    """A mark for each cancer gene that these tumours' panel lacks."""
    lacking = np.flatnonzero(lexicon.cancer_genes & ~gene_table().index.isin(genes))
    return events_table(rows.repeat(len(lacking)), gene=np.tile(lacking, len(rows)), kind=Kind.UNCOVERED)
