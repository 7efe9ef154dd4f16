"""Telling a gene pair from its echoes.

If A goes with B in the cases, so does every gene that is linked to A, or shares its ancestry. Those pairs are
significant too, but say nothing new.
"""

from collections import defaultdict

import numpy as np

OWN_Z = 4.0  # high, because the candidates are the extremes of thousands


def find_echoes(genes: np.ndarray, z: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """Which pairs share a gene with a better pair, and show no association among the cases once it is allowed for.

    Pairs come strongest first. Those that only lose an association that controls have are taken last.
    """
    used, pairs = np.unique(genes, return_inverse=True)
    if not len(used):
        return np.zeros(0, bool)
    r = np.corrcoef(cases[used])
    least = OWN_Z / np.sqrt(cases.shape[1])
    partners: dict[int, list[int]] = defaultdict(list)
    echoes = np.zeros(len(z), bool)
    for k in np.argsort(np.sign(z) * r[pairs[:, 0], pairs[:, 1]] < least, kind="stable"):
        a, b = pairs[k]
        others = np.array(partners[a] + partners[b], int)
        spread = np.sqrt(np.maximum((1 - r[a, others] ** 2) * (1 - r[b, others] ** 2), 1e-9))
        echoes[k] = (np.sign(z[k]) * (r[a, b] - r[a, others] * r[b, others]) / spread < least).any()
        if not echoes[k]:
            partners[a].append(b)
            partners[b].append(a)
    return echoes
