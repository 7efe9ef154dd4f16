"""Population structure and variant count, read from the genes that do not stand out between the groups."""

from dataclasses import dataclass

import numpy as np

from .groups import count_carriers, gene_z

STANDS_OUT_Z = 3.5
MAX_SIGNAL_GENES = 120  # a type; when more stand out, the cause is taken to be ancestry or batch
MAX_SET_ASIDE = 0.25
MAX_BACKGROUND = 4000
MAX_COMPONENTS = 10
MIN_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Background:
    """What the controls look like outside the signal. The cut-off says nothing about people who look different."""

    genes: np.ndarray
    shares: np.ndarray  # of controls who carry each gene
    limits: np.ndarray  # lowest and highest usual value (rows) of the two measures (columns)

    def is_usual(self, mutated: np.ndarray) -> np.ndarray:
        measures = _measure(mutated[self.genes], self.shares)
        return ((measures >= self.limits[0]) & (measures <= self.limits[1])).all(axis=1)


@dataclass(frozen=True, eq=False)
class Structure:
    background: Background
    components: np.ndarray  # a row a person: principal components, at least two
    above_noise: int  # how many of them are larger than chance would make them
    counts: np.ndarray  # each person's mutated background genes

    @property
    def axes(self) -> np.ndarray:
        """The real components and their squares, which tell a mixture of populations from one in between."""
        real = self.components[:, : self.above_noise]
        return np.hstack([real, real**2])


def measure_structure(mutated: np.ndarray, cases: list[np.ndarray], controls: np.ndarray, seed: int) -> Structure:
    """`cases` lists each type's people, and `controls` the controls, as positions among the columns."""
    from sklearn.utils.extmath import randomized_svd

    reference = mutated.take(controls, axis=1)
    share = count_carriers(mutated) / mutated.shape[1]
    z = np.abs([gene_z(mutated.take(people, axis=1), reference) for people in cases])
    strength = np.where((-z).argsort().argsort() < MAX_SIGNAL_GENES, z, 0).max(axis=0)
    genes = _background_genes(strength, share)
    carriers, share = mutated[genes], share[genes, None].astype("f4")
    scaled = carriers - share
    scaled /= np.sqrt(share * (1 - share))
    components, above_noise = np.zeros((mutated.shape[1], 2)), 0
    if len(genes) > MAX_COMPONENTS:
        _, values, axes = randomized_svd(scaled, MAX_COMPONENTS, n_iter=3, random_state=seed)
        components = axes.T.astype("f8") * np.sqrt(mutated.shape[1])
        above_noise = int((values > 1.05 * np.sqrt(scaled.shape).sum()).sum())  # past the Marchenko-Pastur edge

    shares = np.clip(count_carriers(reference)[genes] / len(controls), MIN_SHARE, 1 - MIN_SHARE)
    measures = _measure(reference[genes], shares)
    limits = np.quantile(measures, [0.005, 0.995], axis=0) + np.outer([-2, 2], measures.std(axis=0))
    return Structure(Background(genes, shares, limits), components, above_noise, carriers.sum(axis=0))


def _background_genes(strength: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Ancestry and batch touch most genes and a risk signal few, so setting the strongest aside hides only the risk."""
    varied = np.flatnonzero(np.minimum(share, 1 - share) >= MIN_SHARE)
    set_aside = min((strength[varied] > STANDS_OUT_Z).sum(), int(MAX_SET_ASIDE * len(varied)))
    genes = np.sort(varied[np.argsort(-strength[varied], kind="stable")[set_aside:]])
    return genes[np.linspace(0, len(genes) - 1, min(len(genes), MAX_BACKGROUND)).astype(int)]


def _measure(carriers: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each person's count of mutated genes, and how surprising those genes are in a control."""
    weights = np.array([np.ones(len(shares)), np.log((1 - shares) / shares)], "f4")
    chunks = np.array_split(carriers, carriers.shape[1] // 2048 + 1, axis=1)
    return np.hstack([weights @ chunk.astype("f4") for chunk in chunks]).T.astype("f8")
