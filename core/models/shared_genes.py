"""The genes that every sample of a cohort was sequenced for. A gene off a sample's panel is not wild type."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort, SharedGenes, among
from ..features.assays import ENOUGH_TO_JUDGE_ALONE, GENOME, PANEL, assay_kinds, call_counts, cohort_assays
from ..features.counting import codes, sample_rows
from ..features.panel_names import panel_names
from ..genome import gene_table
from ..io.text.columns import key, listed

UNNAMED_PANEL, EXOMES, GENOMES = "an unnamed panel", "exomes", "genomes"
MOST_GENES_OF_A_PANEL = 5000
LEAST_UNNAMED = 10  # samples in one file; a few quiet exomes can look like a panel's
LEAST_EXOMES = 5  # among genomes; fewer are too few to learn from, and may be quiet genomes
EXPECTED_IF_SEQUENCED = 3.0  # calls; a gene that has none is then off the panel, with odds of 20 to 1
LEAST_SHARE_ON_LIST = 0.8  # of a sample's coding calls, for a list that names no sample to be its panel's


def on_shared_genes(cohort: Cohort) -> Cohort:
    """Where assays are mixed, the cohort with only the coding mutations of the genes that all of them cover.

    >>> from tumorlens.core import load_cohort
    >>> on_shared_genes(load_cohort("sample_data/cohort")).shared_genes is None  # all are exomes
    True
    """
    if cohort.mutations.empty or cohort.shared_genes:
        return cohort
    assays = _assays(cohort)
    sizes = assays.value_counts()
    panels = sizes.index.drop([EXOMES, GENOMES], errors="ignore")
    if len(sizes) < 2 or (panels.empty and sizes[EXOMES] < min(LEAST_EXOMES, sizes[GENOMES])):
        return cohort
    covered = _covered(cohort, assays, panels)
    genes = tuple(covered.index[covered.all(axis=1)])
    kept = cohort.mutations["gene"].isin(genes).to_numpy()
    what = f"the {len(genes):,} genes that all cover" if len(panels) else "coding mutations"
    note = (
        f"The cohort mixes {listed(f'{name} ({size:,})' for name, size in sizes.items())}. Only {what} are read, "
        f"which leaves out {(~kept).sum():,} of {len(kept):,} mutations; filter to one assay to keep its own."
    )
    if guessed := [name for name in panels if key(name) not in _given(cohort)]:
        note += f" The genes of {listed(guessed)} were told from the calls; add the panels' gene lists to be exact."
    # A spectrum has no positions to cut by, and its noise would tell the assay.
    wider = cohort.spectra.index.intersection(
        assays.index[assays.isin([GENOMES, EXOMES] if len(panels) else [GENOMES])]
    )
    if len(wider):
        note += f" The SBS96 counts of {len(wider):,} samples cover more than that, so they are not read."
    cut = cohort.keep_mutations(kept)
    return replace(cut, spectra=cohort.spectra.drop(wider), shared_genes=SharedGenes(genes, note))


def shared_gene_names(cohort: Cohort) -> tuple[str, ...] | None:
    """What a model that is trained on this cohort must keep, to pass to `on_genes`."""
    return cohort.shared_genes.genes if cohort.shared_genes else None


def saved_genes(manifest: Mapping[str, Any]) -> tuple[str, ...] | None:
    """The same, from a saved model."""
    return None if manifest.get("genes") is None else tuple(map(str, manifest["genes"]))


def on_genes(cohort: Cohort, genes: tuple[str, ...] | None) -> Cohort:
    """The cohort as a model that was trained on these shared genes, if on any, must see it."""
    if genes is None:
        return cohort
    if len(genes) > MOST_GENES_OF_A_PANEL:
        is_genome = assay_kinds(call_counts(cohort)) == GENOME
        cohort = replace(cohort, spectra=cohort.spectra[~is_genome[cohort.spectra.index].to_numpy()])
    return cohort.keep_mutations(cohort.mutations["gene"].isin(genes).to_numpy())


def sequenced_genes(cohort: Cohort) -> pd.Index:
    """The genes that all of a cohort's samples were sequenced for, by the panels' lists or else by their calls."""
    if cohort.shared_genes:
        return pd.Index(cohort.shared_genes.genes, dtype="str")
    assays = _assays(cohort)
    covered = _covered(cohort, assays, pd.Index(assays.unique()).drop([EXOMES, GENOMES], errors="ignore"))
    return covered.index[covered.all(axis=1)]


def were_sequenced(cohort: Cohort, gene: str) -> pd.Series:
    """For each sample, whether its assay covers the gene."""
    assays = _assays(cohort)
    covered = _covered(cohort, assays, pd.Index(assays.unique()).drop([EXOMES, GENOMES], errors="ignore")).loc[gene]
    sequenced = assays.map({EXOMES: True, GENOMES: True, **covered.to_dict()})
    # A sample with no call and no named assay was sequenced for at least what all the others were.
    sequenced = sequenced.astype(bool).reindex(cohort.assayed("mutations"), fill_value=covered.all())
    return sequenced.reindex(cohort.samples, fill_value=False)


def listed_genes(cohort: Cohort) -> Iterator[tuple[pd.Index, tuple[str, ...]]]:
    """The sequenced samples whose panel's genes are given, a panel at a time.

    Where no column says who had which, a sample whose calls fit the lists has the genes that are on all of them.
    """
    if not (given := _given(cohort)):
        return
    names = panel_names(cohort)[cohort.assayed("mutations")].map(key, na_action="ignore")
    for name, genes in given.items():
        if (names == name).any():
            yield names.index[names == name], genes
    if names.isna().all():
        coding = cohort.mutations[cohort.mutations["gene"].notna()]
        on_list = coding["gene"].isin(set().union(*given.values())).groupby(coding["sample"], observed=False)
        fits = (on_list.size() < ENOUGH_TO_JUDGE_ALONE) | (on_list.mean() >= LEAST_SHARE_ON_LIST)
        yield names.index[fits.to_numpy()], tuple(set.intersection(*map(set, given.values())))


def _given(cohort: Cohort) -> dict[str, tuple[str, ...]]:
    return {key(panel.name): panel.genes for panel in cohort.gene_panels}


def _assays(cohort: Cohort) -> pd.Series:
    """For each sample with a call or a named assay: its panel's name, `UNNAMED_PANEL`, `EXOMES` or `GENOMES`."""
    kinds, given = cohort_assays(cohort)[cohort.assayed("mutations")], _given(cohort)
    targeted, untargeted = kinds == PANEL, pd.Series(np.where(kinds == GENOME, GENOMES, EXOMES), kinds.index)
    alone = [name for report in cohort.reports if len(report.samples) < LEAST_UNNAMED for name in report.samples]
    unnamed = targeted & ~targeted.index.isin(alone)
    is_panel = targeted.mean() > 0.5 or (unnamed & (unnamed.sum() >= LEAST_UNNAMED))
    only_panel = cohort.gene_panels[0].name if len(given) == 1 else UNNAMED_PANEL
    assays = untargeted.mask(pd.Series(is_panel, kinds.index), only_panel)
    names = panel_names(cohort)[kinds.index].dropna()
    is_panel = names.map(key).isin(list(given)) | (targeted.groupby(names).transform("mean")[names.index] > 0.5)
    assays[names.index] = names.where(is_panel, untargeted)
    return assays[assays.index.isin(cohort.mutations["sample"].unique()) | among(assays.index, names.index)]


def _covered(cohort: Cohort, assays: pd.Series, panels: pd.Index) -> pd.DataFrame:
    """Genes by panels. Without its list, a panel covers what is called on any, unless it lacks calls that are due."""
    panel = panels.get_indexer(assays.reindex(cohort.samples))[sample_rows(cohort, cohort.mutations)]
    gene = codes(cohort.mutations["gene"])
    calls = np.zeros((len(gene_table()), len(panels)))
    np.add.at(calls, (gene[(gene >= 0) & (panel >= 0)], panel[(gene >= 0) & (panel >= 0)]), 1)
    sizes = calls.sum(axis=0)  # calls, not samples, since panels differ in how much they report
    rate = calls.sum(axis=1) / np.maximum((calls > 0) @ sizes, 1)
    absent = (calls == 0) & ((np.outer(rate, sizes) >= EXPECTED_IF_SEQUENCED) | (rate == 0)[:, None])
    covered, given = pd.DataFrame(~absent, gene_table().index, panels), _given(cohort)
    for name in panels:
        if key(name) in given:
            covered[name] = covered.index.isin(given[key(name)])
    return covered
