"""Learn the tables of `core.models.reference.tendencies`: how enriched each place is in each TCGA type."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.ndimage import gaussian_filter1d

from tumorlens.core.models.reference.encoding import PASSENGERS, STEPS
from tumorlens.core.models.reference.tendencies import PLENTY

from .library import GROUPS

# For each part of a table: how many places it is smoothed over, and a pseudocount, so that a rare place says little.
PARTS = {PASSENGERS: ((0, 8), (5, 4)), STEPS: ((0, 2),)}
KNOWN_WEIGHT = 2


def learn_tables(
    name: str, counts: sparse.csr_array, facts: pd.DataFrame, known: np.ndarray | None = None
) -> list[np.ndarray]:
    """Places by scores: a table without each group of tumours, and last the table from them all.

    Scores that are `known` from other patients join every table, centred on where these tumours' events fall.
    """
    usual = counts.sum(axis=0)
    further = [] if known is None else [KNOWN_WEIGHT * (known - usual @ known / usual.sum()).T]
    label, labels = pd.factorize(facts["label"], sort=True)
    weights = 1 / np.maximum(1, counts.sum(axis=1) / PLENTY[name])
    cells = facts["group"].to_numpy(int) * len(labels) + label, np.arange(len(facts))
    members = sparse.csr_array((weights.astype(np.float32), cells), (GROUPS * len(labels), len(facts)))
    by_group = (members @ counts).toarray().reshape(GROUPS, len(labels), -1)
    return [
        np.vstack([*(_log_enrichment(kept, *part) for part in PARTS[name]), *further]).T.astype(np.float32, "C")
        for kept in (*(by_group.sum(axis=0) - by_group), by_group.sum(axis=0))
    ]


def _log_enrichment(counts: np.ndarray, smoothing: float, pseudocount: float) -> np.ndarray:
    """Types by places, centred over the types."""
    counts = gaussian_filter1d(counts, smoothing) if smoothing else counts
    usual = counts.sum(axis=0) + 0.3
    usual /= usual.sum()
    ratio = (counts + pseudocount) / (counts.sum(axis=1, keepdims=True) * usual + pseudocount)
    logs = np.log(ratio / (ratio @ usual)[:, None])
    return logs - logs.mean(axis=0)
