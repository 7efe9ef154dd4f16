"""RMD with its redundancy taken out, by principal components or by medoid windows (Salvadores 2019)."""

import numpy as np
import pandas as pd

from ..cohort import Cohort
from .counting import feature_table
from .regional_density import learn_usable_sizes, regional_density

COMPONENTS = 100
MEDOIDS = 500


def learn_components(cohort: Cohort) -> dict[str, np.ndarray]:
    """The first principal axes of the training samples' densities."""
    from sklearn.utils.extmath import randomized_svd

    learnt = learn_usable_sizes(cohort)
    # The square root evens out counting noise, so that the axes do not chase the tumours with fewest mutations.
    roots = np.sqrt(regional_density(cohort, **learnt).to_numpy())
    centre = roots.mean(axis=0)
    # An axis for every sample would fit the training samples' noise, which held-out samples do not share.
    count = max(1, min(COMPONENTS, len(roots) // 4))
    return {**learnt, "centre": centre, "axes": randomized_svd(roots - centre, count, random_state=0)[2]}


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
        return {**learnt, "medoids": varying}
    distances = cosine_distances((roots - roots.mean(axis=0))[:, varying].T)
    medoids = fasterpam(distances, MEDOIDS, random_state=0, n_cpu=1).medoids
    return {**learnt, "medoids": varying[np.sort(medoids)]}


def medoid_density(cohort: Cohort, usable_mb: np.ndarray, medoids: np.ndarray) -> pd.DataFrame:
    """RMD in the medoid windows alone."""
    return regional_density(cohort, usable_mb).iloc[:, medoids].add_suffix(" medoid")
