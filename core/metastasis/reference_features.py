"""What the shipped metastasis model reads of a tumour. A feature that was not measured is NaN, never zero."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort, among
from ..errors import InputError
from ..features.copy_number import gene_copy_number, interval_means
from ..features.counting import codes, loci, sample_rows, tally
from ..features.drivers import has_effect
from ..features.inputs import LEAST_SHARE_SEGMENTED
from ..features.panel_names import listed_panels, panel_names
from ..genome import CHROMOSOMES, chromosome_lengths, gene_table, locus
from ..genome.chromosomes import AUTOSOMES
from ..io.text.columns import key
from ..models.reference.assays import EXOME, Assay
from .clinical import read_numbers

MUTATIONS, GENE_COPY_NUMBER, FGA = INPUTS = ("mutations", "gene copy number", "FGA")
PROMOTER, BURDEN, ANY_FOCAL = "TERT promoter", "Mutations in panel genes", "Amplification or deep deletion"
ALTERED_LOG2 = 0.2  # MSK-MET's own definition of the fraction of the genome altered
FOCAL_LOG2 = 1.1  # just past twofold, so that one lost copy in a pure tumour is no deep deletion
HALF_TRUST = 20  # a tumour with many more mutations than this has genes hit by chance
LEAST_PANEL_FOR_BURDEN = 0.9
_PROMOTER_HOTSPOTS = locus(CHROMOSOMES.index("5"), [1_295_228, 1_295_250])  # C228T and C250T
_FGA_COLUMNS = ("fga", "fractiongenomealtered", "fractionofgenomealtered")


@dataclass(frozen=True)
class Panel:
    """The genes whose mutations, and those whose copy number, the reference patients have."""

    genes: tuple[str, ...]
    copy_number_genes: tuple[str, ...]


def reference_features(cohort: Cohort, panel: Panel, assay: Assay | None = None) -> dict[str, pd.DataFrame]:
    """A table for each of `INPUTS`, with a row a sample. `assay` says what was sequenced, where that is known."""
    segmented = _autosomal_bases(cohort) >= LEAST_SHARE_SEGMENTED * chromosome_lengths("GRCh37")[:AUTOSOMES].sum()
    altered = _fraction_altered(cohort).where(segmented).fillna(_stated_fraction_altered(cohort))
    return {
        MUTATIONS: _mutations(cohort, pd.Index(panel.genes), assay),
        GENE_COPY_NUMBER: _focal_changes(cohort, pd.Index(panel.copy_number_genes), assay),
        FGA: np.sqrt(altered).to_frame(FGA),
    }


def describe_feature(name: str, value: float) -> str:
    """A feature's value in words.

    >>> [describe_feature(*pair) for pair in [("TP53", 0.9), ("MYC amplified", 0), (FGA, 0.5)]]
    ['TP53 mutated', 'MYC not amplified', 'Fraction of the genome altered: 25%']
    """
    if name == FGA:
        return f"Fraction of the genome altered: {value**2:.0%}"
    if name == BURDEN:
        return f"{BURDEN}: {np.expm1(value):.0f}"
    if name == ANY_FOCAL:
        return f"{'An' if value else 'No'} {ANY_FOCAL.lower()}"
    subject, _, change = (name if name.endswith(("amplified", "deleted")) else f"{name} mutated").rpartition(" ")
    return f"{subject} {change}" if value else f"{subject} not {change}"


def _mutations(cohort: Cohort, genes: pd.Index, assay: Assay | None) -> pd.DataFrame:
    """Mutated genes, shrunk for hypermutators; the TERT promoter; and the logarithm of their number."""
    calls, listed = cohort.mutations, cohort.alterations
    names = [*genes, PROMOTER]
    columns = np.where(has_effect(calls, "silent"), -1, _place_among(genes, calls))
    counts = tally(cohort, np.where(np.isin(loci(calls), _PROMOTER_HOTSPOTS), len(genes), columns), names)
    in_promoter = (listed["protein"] == "promoter").to_numpy()
    columns = np.where(in_promoter, np.where(listed["gene"] == "TERT", len(genes), -1), _place_among(genes, listed))
    is_counted = (listed["kind"] == "mutation").to_numpy() & ~has_effect(listed, "silent")
    counts += tally(cohort, np.where(is_counted, columns, -1), names, listed)

    has_positions = among(cohort.samples, cohort.assayed("mutations"))
    sequenced = has_positions | _was_reported(cohort, "mutations")
    covered, burden = _on_panel(cohort, genes, assay), counts[genes].sum(axis=1)
    is_exome = _looks_like_exome(cohort, burden) if assay is None else has_positions & (assay.kind == EXOME)
    measured = sequenced[:, None] & np.c_[covered, covered[:, genes.get_loc("TERT")] & ~is_exome]
    flags = counts.clip(upper=1).div(np.sqrt(1 + burden / HALF_TRUST), axis=0).where(measured | (counts > 0))
    # A report lists only what a laboratory thought worth naming, so its length is no burden.
    has_burden = has_positions & (covered.mean(axis=1) >= LEAST_PANEL_FOR_BURDEN)
    return pd.concat([flags, np.log1p(burden).where(has_burden).rename(BURDEN)], axis=1)


def _looks_like_exome(cohort: Cohort, in_panel_genes: pd.Series) -> np.ndarray:
    """Many coding calls outside the panel's genes, but not the sea of non-coding ones that a genome has."""
    other, coding = tally(cohort, (codes(cohort.mutations["gene"]) >= 0).astype(int), ["other", "coding"]).to_numpy().T
    return (coding > 10 + 2 * in_panel_genes.to_numpy()) & (10 * coding > other)


def _on_panel(cohort: Cohort, genes: pd.Index, assay: Assay | None) -> np.ndarray:
    """Samples by genes: false where the stated assay, or the sample's own panel, is known to lack the gene."""
    covered = np.ones((len(cohort.samples), len(genes)), bool)
    if assay is not None and assay.genes:
        return covered & genes.isin(assay.genes)
    places, is_unnamed = listed_panels(cohort), panel_names(cohort).isna().all()
    for place, panel in enumerate(cohort.gene_panels):  # without names, a gene counts only if every panel has it
        covered[(places == place) | is_unnamed] &= genes.isin(panel.genes)
    return covered


def _focal_changes(cohort: Cohort, genes: pd.Index, assay: Assay | None) -> pd.DataFrame:
    """Amplifications and deep deletions: a report's, else a gene table's, else those seen in segments."""
    # Callers put a man's X at 0 or at -1, so its genes are read against the whole chromosome.
    x = CHROMOSOMES.index("X")
    whole_x = pd.DataFrame({"chrom": [x], "start": 1, "end": chromosome_lengths("GRCh37")[x]})
    baseline = np.outer(interval_means(cohort, whole_x).fillna(0), gene_table().loc[genes, "chrom"] == "X")
    in_table = cohort.gene_copy_number.reindex(index=cohort.samples, columns=genes).astype(float)
    ratios = in_table.fillna(gene_copy_number(cohort, genes) - baseline)
    listed = cohort.alterations
    reported = _was_reported(cohort, "copy_number")[:, None] & _on_panel(cohort, genes, assay)
    changes = []
    for kind, word, sign in (("amplification", "amplified", 1), ("deletion", "deleted", -1)):
        named = tally(cohort, np.where(listed["kind"] == kind, _place_among(genes, listed), -1), genes, listed) > 0
        found = (named | (sign * ratios > FOCAL_LOG2)).astype(np.float32)
        changes.append(found.where(named | ratios.notna() | reported).add_suffix(f" {word}"))
    table = pd.concat(changes, axis=1)
    any_change = table.max(axis=1)
    return table.assign(**{ANY_FOCAL: any_change.where((any_change > 0) | (table.notna().mean(axis=1) > 0.5))})


def _fraction_altered(cohort: Cohort) -> pd.Series:
    altered = _autosomal_bases(cohort, np.abs(cohort.segments["log2"].to_numpy()) > ALTERED_LOG2)
    return pd.Series(altered / np.maximum(_autosomal_bases(cohort), 1), cohort.samples)


def _autosomal_bases(cohort: Cohort, counted: np.ndarray | bool = True) -> np.ndarray:
    segments = cohort.segments
    lengths = (segments["end"] - segments["start"] + 1).to_numpy()
    lengths = np.where(counted & (codes(segments["chrom"]) < AUTOSOMES), lengths, 0)
    return np.bincount(sample_rows(cohort, segments), lengths, len(cohort.samples))


def _stated_fraction_altered(cohort: Cohort) -> pd.Series:
    name = next((name for name in cohort.clinical if key(name) in _FGA_COLUMNS), None)
    if name is None:
        return pd.Series(np.nan, cohort.samples)
    fraction = read_numbers(cohort.column(name), "fractions")
    if len(wrong := fraction[(fraction < 0) | (fraction > 1)]):
        raise InputError(
            f"{name} must hold fractions from 0 to 1, but {wrong.index[0]} has {wrong.iloc[0]:g}. "
            "Divide percentages by 100."
        )
    return fraction


def _place_among(genes: pd.Index, table: pd.DataFrame) -> np.ndarray:
    """Each row's gene as its place in `genes`, or -1."""
    return np.append(genes.get_indexer(gene_table().index), -1)[codes(table["gene"])]


def _was_reported(cohort: Cohort, kind: str) -> np.ndarray:
    return cohort.reported[kind].reindex(cohort.samples, fill_value=False).to_numpy(bool)
