"""Tumours from a smaller panel than a model learnt from. A gene that was not sequenced is unknown, not wild type."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..features.combination import FeatureMatrix
from ..features.counting import codes
from ..features.drivers import pathway_members
from ..features.inputs import MUTATIONS
from ..features.panel_names import panel_names
from ..features.regional_density import window_of, windows
from ..features.registry import find_set
from ..features.tables import FUSIONS, GENE_COPY_NUMBER, MUTATED_GENES
from ..genome import gene_table
from .shared_genes import listed_genes, sequenced_genes

READS_GENES = {MUTATIONS, MUTATED_GENES, GENE_COPY_NUMBER, FUSIONS}  # the inputs that a panel limits
LEAST_CALLS = 3  # in a gene, for its share of the calls to be kept
MOST_SHARE_MISSED = 0.5  # of the training cohort's calls, for a tumour's mutations to be used
MOST_SHARE_MISSED_IF_CONFIDENT = 0.01
LEAST_RATE = 0.3  # a gene's rate in another mix of cancer types, over its rate in the training cohort


class Gap(NamedTuple):
    """Samples of one panel, the model's genes that it lacks, and what that means for their calls."""

    samples: pd.Index
    genes: pd.Index
    note: str
    usable: bool = True
    doubtful: bool = False


@dataclass(frozen=True)
class TrainedPanel:
    """The `names` of the panels that a model learnt from, and by gene that all cover, its share of the calls."""

    names: tuple[str, ...]
    shares: pd.Series

    @classmethod
    def of(cls, cohort: Cohort) -> "TrainedPanel":
        calls = cohort.mutations["gene"].value_counts().reindex(sequenced_genes(cohort), fill_value=0)
        shares = calls.where(calls >= LEAST_CALLS, 0) / max(calls.sum(), 1)
        return cls(tuple(sorted(panel_names(cohort).dropna().unique())), shares.set_axis(calls.index.astype("str")))

    def gaps(self, cohort: Cohort) -> Iterator[Gap]:
        """The sequenced samples, by what is known of their panel: its genes, its name, or only their file's calls."""
        unknown, genes = cohort.assayed("mutations"), self.shares.index
        for samples, listed in listed_genes(cohort):
            yield self._gap(samples, genes.difference(listed), "Its panel lacks")
            unknown = unknown.difference(samples)
        names = panel_names(cohort).reindex(unknown).dropna()
        for name, samples in names.groupby(names).groups.items():
            if str(name).casefold() not in map(str.casefold, self.names):
                note = f"The model did not learn from the panel {name}, so it is not confident. Add that panel's genes."
                yield Gap(pd.Index(samples), genes[:0], note, doubtful=True)
        unknown = unknown.difference(names.index)
        for report in cohort.reports:
            if len(report.samples) > 1 and len(samples := unknown.intersection(report.samples)):
                called = cohort.mutations["gene"][cohort.mutations["sample"].isin(samples)]
                if self._too_few_genes(called[called.isin(genes)]):
                    yield self._gap(
                        samples, genes.difference(called.dropna().unique()), "Its whole file has no call in"
                    )
                    unknown = unknown.difference(samples)
        yield Gap(
            unknown, genes[:0], f"Its panel is taken to cover the model's {len(genes):,} genes; if not, add its own."
        )

    def _gap(self, samples: pd.Index, missing: pd.Index, opening: str) -> Gap:
        share = self.shares[missing].sum()
        usable, doubtful = share <= MOST_SHARE_MISSED, share > MOST_SHARE_MISSED_IF_CONFIDENT
        effect = "They count as unknown, so the call is not confident." if doubtful else "They count as unknown."
        note = f"{opening} {len(missing):,} of the model's {len(self.shares):,} genes. "
        note += effect if usable else "That leaves too few to use its mutations."
        return Gap(samples, missing, note if len(missing) else "", usable, doubtful)

    def _too_few_genes(self, called: pd.Series) -> bool:
        """Whether a file's calls fall in fewer genes than any cohort on the model's panel would hit."""
        hit = 1 - np.exp(-LEAST_RATE * len(called) * self.shares)
        return bool(called.nunique() < hit.sum() - 4 * np.sqrt((hit * (1 - hit)).sum()) - 0.03 * len(hit))


def without_genes(features: FeatureMatrix, rows: np.ndarray, genes: pd.Index) -> FeatureMatrix:
    """The features with NaN in these rows wherever a mutation in one of the genes could have changed a 0."""
    spans = gene_table().loc[genes]
    window = window_of(codes(spans["chrom"]), spans["start"].to_numpy())
    members = pathway_members()
    touched = {
        *genes,
        *windows().index[window[window >= 0]],
        *members.columns[members[members.index.isin(genes)].any()],
    }
    from_mutations = [key for key in set(features.sets) if READS_GENES & set(find_set(key).needs)]
    about = [name.removeprefix("hotspot ").partition(" pathway")[0].removesuffix(" medoid") for name in features.names]
    depends = np.array([name in touched or name.partition(" ")[0] in touched for name in about])
    depends &= np.isin(features.sets, from_mutations)
    unknown = rows[:, None] & ((depends & (features.values == 0)) | (features.sets == "BURDEN"))
    return replace(features, values=np.where(unknown, np.nan, features.values))
