"""Where each tissue's mutations fall, by megabase: read from whole genomes, and lent to the genes of exomes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tumorlens.core.features.counting import codes, proportions
from tumorlens.core.features.regional_density import WINDOW, window_of, windows
from tumorlens.core.genome import chromosome_codes, gene_table, lift, locus

from .cohorts import pcawg_code

SHARED_AXES = 16
UNPOOLED = ["LAML", "MBL", "MPN", "OS", "PAST"]  # the pools lack them, but their genomes are open: an axis each
TISSUE_SPREAD = 0.15  # how far a tissue's density typically lies from the common one
IN_WINDOWS = 0.88  # the share of a genome's calls that fall in the windows that are read
# Types without a pooled density take one of these: tissues that are near in development.
LIKE_TISSUES = {
    "PAAD": "CHOL STAD COADREAD", "APAD": "COADREAD", "SBC": "COADREAD STAD", "OV": "UCEC BRCA", "CCOV": "UCEC",
    "UCS": "UCEC", "LGG": "GBM", "KIRP": "KIRC", "KICH": "KIRC", "CESC": "HNSC", "ANSC": "HNSC", "CSCC": "HNSC SKCM",
    "MUCM": "SKCM", "SCLC": "LUAD LUSC", "LNET": "LUAD", "LAML": "CLL",
}  # fmt: skip


@dataclass(frozen=True)
class Densities:
    """Regional mutation density, read along the few axes on which tissues differ."""

    pooled: pd.DataFrame  # the published counts: types by windows
    axes: np.ndarray  # windows by axes; a genome at the common density projects to zero
    tissues: pd.DataFrame  # the pooled types by axes: what one mutation adds on average
    counting_noise: np.ndarray  # axes by axes: a square root of one mutation's covariance
    chromosomes: np.ndarray  # chromosomes by axes: what doubling each adds

    @classmethod
    def of(cls, pooled: pd.DataFrame, genomes: pd.DataFrame, labels: pd.Series) -> "Densities":
        """From the counts by window of the published pools, and of single genomes with these labels.

        The shared axes come from a random half of the pooled mutations and the tissues from the other half. That way
        the counting noise in a small pool cannot pass for a mark of its tissue.
        """
        counts = pooled.dropna(axis=1).round().astype(int)
        baseline = _common_density(counts)
        half, root = np.random.default_rng(0).binomial(counts, 0.5), np.sqrt(baseline)
        shared = np.linalg.svd(_departures(half, baseline) * root, full_matrices=False)[2][:SHARED_AXES] / root
        own = _departures(genomes.groupby(labels).sum().loc[UNPOOLED, counts.columns].to_numpy(), baseline)
        axes = np.vstack([shared, own / np.linalg.norm(own * root, axis=1, keepdims=True)]).T
        axes -= baseline @ axes
        chromosomes = (
            pd.DataFrame(axes * baseline[:, None]).groupby(windows()["chrom"][counts.columns].to_numpy()).sum()
        )
        return cls(
            pooled,
            pd.DataFrame(axes, counts.columns).reindex(windows().index, fill_value=0).to_numpy(np.float32),
            proportions(counts - half) @ axes,
            np.linalg.cholesky(axes.T @ (axes * baseline[:, None])).T,
            chromosomes.to_numpy(),
        )

    def by_gene(self) -> np.ndarray:
        """Genes by scores: the log enrichment of each gene's megabase in each pooled type, and then in them all."""
        counts, genes = self.pooled.dropna(axis=1), gene_table()
        baseline = _common_density(counts)
        logs = np.log1p(_departures(counts.to_numpy(), baseline))
        # The common density varies far more than tissues depart from it.
        scores = np.c_[(logs - logs.mean(axis=0)).T, 0.3 * np.log(baseline / baseline.mean())]
        window = window_of(codes(genes["chrom"]), ((genes["start"] + genes["end"]) // 2).to_numpy())
        read = windows().index.get_indexer(counts.columns)
        return pd.DataFrame(scores, read).reindex(window, fill_value=0).to_numpy()

    def draw(self, labels: pd.Series, totals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The projected density of a genome of each type with this many calls. Without a pool it says nothing."""
        size, known = len(labels), self.tissues.index.tolist()
        options = [[x] if x in known else LIKE_TISSUES.get(x, "").split() or known for x in labels.tolist()]
        own = self.tissues.loc[[option[rng.integers(len(option))] for option in options]].to_numpy()
        own = own * np.where(labels.isin(known), rng.uniform(0.5, 1.3, size), rng.uniform(0.2, 1.2, size))[:, None]
        patient = rng.normal(0, 0.16, (size, len(known))) @ self.tissues.to_numpy()
        aneuploidy = rng.normal(0, 0.12, (size, len(self.chromosomes))) @ self.chromosomes
        counted = IN_WINDOWS * totals[:, None]
        return counted * (own + patient + aneuploidy) + self.noise(counted, rng)

    def noise(self, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """What chance adds to the projections of genomes with this column of counts."""
        return np.sqrt(counts) * rng.normal(size=(len(counts), len(self.counting_noise))) @ self.counting_noise


def cross_fitted(pooled: pd.DataFrame, genomes: pd.DataFrame, labels: pd.Series, folds: pd.Series) -> np.ndarray:
    """Genomes by axes: each genome's counts by window, read along axes that were made without its fold."""
    parts = [own @ Densities.of(pooled, genomes.drop(own.index), labels).axes for _, own in genomes.groupby(folds)]
    return pd.concat(parts).loc[genomes.index].to_numpy()


def on_grch37(pooled: pd.DataFrame) -> pd.DataFrame:
    """Counts by type in GRCh38 megabases, resampled to our windows. NaN where a window is not wholly covered."""
    tiles = windows()
    points = tiles["start"].to_numpy()[:, None] + np.linspace(0.05, 0.95, 10) * WINDOW
    lifted = lift(tiles["chrom"].to_numpy().repeat(10), points.ravel(), to="GRCh38")
    places = locus(chromosome_codes(pooled["chr"]), pooled["start"] // WINDOW)
    counts = pooled.iloc[:, 3:].rename(columns=pcawg_code).set_axis(places)
    found = counts.reindex(locus(lifted.chrom, lifted.pos // WINDOW)).groupby(np.arange(points.size) // 10)
    return found.mean().where(found.count() >= 9).set_axis(tiles.index).T


def _common_density(counts: pd.DataFrame) -> np.ndarray:
    return proportions(counts).mean().to_numpy(float)


def _departures(counts: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """Types by windows: each count over what the common density expects, less one, and shrunk where it is small."""
    expected = counts.sum(axis=1, keepdims=True) * baseline
    return (counts / expected - 1) * TISSUE_SPREAD**2 / (TISSUE_SPREAD**2 + 1 / expected)
