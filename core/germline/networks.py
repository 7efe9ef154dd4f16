"""The paper's score: Jaccard similarity to representatives of resampled networks."""

from dataclasses import dataclass

import numpy as np

from .clustering import cluster_by_silhouette, top_group_means
from .groups import Pairs

MIN_FREQUENCY = 0.01
MIN_RATIO = 2
BLOCK_GENES = 10
CHUNK = 2048  # links or people at a time, to bound memory


@dataclass(frozen=True, eq=False)
class NetworkPanel:
    pairs: Pairs
    case_networks: np.ndarray  # a row a representative: whether it holds each pair
    control_networks: np.ndarray

    def evidence(self, mutated: np.ndarray) -> np.ndarray:
        """For each pair a person carries, the share of case networks that hold it less that of control networks."""
        support = self.case_networks.mean(axis=0) - self.control_networks.mean(axis=0)
        return support[:, None] * self.pairs.carried(mutated)

    def score(self, mutated: np.ndarray) -> np.ndarray:
        """The log ratio of each person's similarity to the case networks and to the control networks."""
        networks = np.vstack([self.case_networks, self.control_networks]).astype("f4")
        floor = 1 / (len(self.pairs) + 1)  # about one link's worth, which keeps the ratio finite
        scores = np.empty(mutated.shape[1])
        for start in range(0, len(scores), CHUNK):
            links = self.pairs.carried(mutated[:, start : start + CHUNK]).astype("f4")
            shared = (networks @ links).astype("f8")
            jaccard = shared / np.maximum(networks.sum(axis=1)[:, None] + links.sum(axis=0) - shared, 1)
            case, control = (
                top_group_means(np.sort(side.T).copy()) for side in np.split(jaccard, [len(self.case_networks)])
            )
            scores[start : start + CHUNK] = np.log((case + floor) / (control + floor))
        return scores


def build_panel(
    templates: Pairs, cases: np.ndarray, controls: np.ndarray, resamples: int, rng: np.random.Generator
) -> NetworkPanel:
    """Draw half of each group many times, keep each draw's frequent links, and reduce the draws to representatives."""
    groups = cases, controls
    halves = [_draw_halves(group.shape[1], resamples, rng) for group in groups]
    held = np.zeros((len(templates), resamples), bool)
    for start in range(0, len(templates), CHUNK):
        links = templates.subset(np.arange(start, min(start + CHUNK, len(templates))))
        case, control = (
            links.carried(group).astype("f4") @ half / np.float32(group.shape[1] // 2)
            for group, half in zip(groups, halves, strict=True)
        )
        own, other = np.where(links.z[:, None] > 0, case, control), np.where(links.z[:, None] > 0, control, case)
        held[start : start + CHUNK] = (own >= MIN_FREQUENCY) & (own >= MIN_RATIO * other)
    sides = [
        held[:, _representatives(templates.genes[side], held[side], rng)].T & side
        for side in (templates.z > 0, templates.z < 0)
    ]
    used = np.flatnonzero(np.vstack(sides).any(axis=0))
    return NetworkPanel(templates.subset(used), sides[0][:, used], sides[1][:, used])


def _draw_halves(people: int, resamples: int, rng: np.random.Generator) -> np.ndarray:
    """Who is in each draw; a row a person."""
    keys = rng.random((resamples, people))
    return (keys < np.partition(keys, people // 2, axis=1)[:, [people // 2]]).T.astype("f4")


def _representatives(genes: np.ndarray, held: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One random draw from each cluster. Draws are compared by their link counts between blocks of adjacent genes."""
    from scipy.sparse import csr_array

    if not held.any():
        return np.zeros(1, int)
    blocks = np.unique(genes, return_inverse=True)[1] // BLOCK_GENES
    cells = np.unique(blocks, axis=0, return_inverse=True)[1].ravel()
    counts = csr_array((np.ones(len(cells), "u1"), (cells, np.arange(len(cells))))) @ held.view("u1")
    clusters = cluster_by_silhouette(counts[counts.any(axis=1)].T.astype("f4"))
    return np.array([rng.choice(np.flatnonzero(clusters == cluster)) for cluster in np.unique(clusters)])
