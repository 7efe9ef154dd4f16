"""RMD with its redundancy taken out, by principal components or by medoid windows (Salvadores 2019)."""

import numpy as np
import pandas as pd

from ..cohort import Cohort
from .counting import feature_table
from .regional_density import learn_usable_sizes, regional_density

COMPONENTS = 100
MEDOIDS = 500


def learn_components(cohort: Cohort) -> dict[str, np.ndarray]:
    """The first principal axes of every other training sample's density.

    Axes partly fit the noise of the samples that they came from. A classifier that saw only those samples would
    rely on that noise, and be ten points worse on new ones.
    """
    from sklearn.utils.extmath import randomized_svd

    learnt = learn_usable_sizes(cohort)
    roots = np.sqrt(regional_density(cohort, **learnt).to_numpy())
    centre = roots.mean(axis=0)
    half = roots[::2] - centre
    half /= (half**2).sum(axis=1, keepdims=True).clip(min=1e-6)  # tumours with few mutations are mostly noise
    count = max(1, min(COMPONENTS, len(half) // 4))
    return {**learnt, "centre": centre, "axes": randomized_svd(half, count, random_state=0)[2]}


def density_components(cohort: Cohort, usable_mb: np.ndarray, centre: np.ndarray, axes: np.ndarray) -> pd.DataFrame:
    """Each sample's place on the learnt axes."""
    places = (np.sqrt(regional_density(cohort, usable_mb).to_numpy()) - centre) @ axes.T
    return feature_table(cohort, places, [f"RMD component {number + 1}" for number in range(len(axes))])


def learn_medoids(cohort: Cohort) -> dict[str, np.ndarray]:
    """The windows that best stand for clusters of correlated windows."""
    from kmedoids import fasterpam
    from sklearn.metrics.pairwise import cosine_distances

    learnt = learn_usable_sizes(cohort)
    roots = np.sqrt(regional_density(cohort, **learnt).to_numpy())
    varying = np.flatnonzero(roots.std(axis=0) > 0)
    if len(varying) <= MEDOIDS:
        return {**learnt, "medoids": varying if len(varying) else np.zeros(1, int)}
    distances = cosine_distances((roots - roots.mean(axis=0))[:, varying].T)
    medoids = fasterpam(distances, MEDOIDS, random_state=0, n_cpu=1).medoids
    return {**learnt, "medoids": varying[np.sort(medoids)]}


def medoid_density(cohort: Cohort, usable_mb: np.ndarray, medoids: np.ndarray) -> pd.DataFrame:
    """RMD in the medoid windows alone."""
    return regional_density(cohort, usable_mb).iloc[:, medoids].add_suffix(" medoid")
