"""Kernel ridge on landmarks and a linear term. It keeps no training row, and its cost grows linearly with the rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..runtime import lapack
from .calibration import fit_mixing, fit_temperature
from .kernel import GAMMA, KernelScorer, exponential_kernel
from .training_rows import TrainingRows, class_indicators

LEAST_GROUP = 5  # patients behind each landmark
MOST_GROUPS = 600
RIDGES = (0.015, 0.06, 0.3)
LINEAR_WEIGHTS = (0.003, 0.03)  # the linear term's variance, for up to 100 features and from 1,000; the kernel's is 1
SMALL_COHORT_PARTS = 3
LEAST_LARGE_COHORT = 3000
SPARED_ROWS = 700  # of a large cohort, which make no landmark
MIXING_ROWS = 3000


@dataclass(frozen=True)
class LandmarkScorer:
    """A weighted sum of the kernel to each landmark and of the features, which are first drawn towards unit length."""

    landmarks: np.ndarray
    weights: np.ndarray  # landmarks by classes
    linear: np.ndarray  # features by classes
    intercept: np.ndarray

    def scores(self, values: np.ndarray) -> np.ndarray:
        return self._kernel_part().scores(values) + _shrunk(values) @ self.linear

    def contributions(self, values: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """The slope of the class's lead over the mean class, times the feature's departure from its mean."""
        leads = self.linear.T[classes] - self.linear.mean(axis=1)
        return self._kernel_part().contributions(values, classes) + _shrunk(values) * leads

    def followed_by(self, matrix: np.ndarray, offset: np.ndarray) -> "LandmarkScorer":
        """The scorer that gives `scores @ matrix + offset`."""
        weights, linear = ((part @ matrix).astype(np.float32) for part in (self.weights, self.linear))
        return replace(self, weights=weights, linear=linear, intercept=self.intercept @ matrix + offset)

    def _kernel_part(self) -> KernelScorer:
        return KernelScorer(self.landmarks, self.weights, self.intercept, np.array(GAMMA), np.array(1))


class LandmarkFit(NamedTuple):
    """`held_out` takes the row numbers of some patients, and scores each as if left out of the fit."""

    scorer: LandmarkScorer
    held_out: Callable[[np.ndarray], np.ndarray]


def fit_landmark_ridge(rows: TrainingRows, seed: int, most_linear: int | None = None) -> LandmarkScorer:
    """A scorer whose softmax is calibrated, on rows that helped to make no landmark and are left out of the fit.

    In a large cohort, the linear term takes only the `most_linear` features that differ most between classes.

    >>> values = np.float32(np.random.default_rng(0).normal(size=(60, 4)) / 4 + np.eye(4)[[0, 1] * 30])
    >>> scorer = fit_landmark_ridge(TrainingRows(values, np.arange(60) % 2, np.arange(60), 2), seed=0)
    >>> len(scorer.landmarks), scorer.scores(values[:4]).argmax(axis=1).tolist()
    (13, [0, 1, 0, 1])
    """
    indicators = class_indicators(rows.classes, rows.class_count)
    if len(rows) < LEAST_LARGE_COHORT:  # it can spare no rows, so its parts take turns
        part, scores = rows.folds(SMALL_COHORT_PARTS, seed), np.zeros((len(RIDGES), *indicators.shape))
        for number in np.unique(part):
            fits = solve_landmark_ridge(rows, find_landmarks(rows, part != number, seed), RIDGES)
            scores[:, part == number] = [fit.held_out(np.flatnonzero(part == number)) for fit in fits]
        best = int(((scores - indicators) ** 2).sum(axis=(1, 2)).argmin())
        (fit,) = solve_landmark_ridge(rows, find_landmarks(rows, part >= 0, seed), [RIDGES[best]])
        return fit.scorer.followed_by(*fit_mixing(scores[best], rows.classes))
    part = rows.folds(len(rows) // SPARED_ROWS, seed)
    spared, least_error = np.flatnonzero(part == 0), np.inf
    members = indicators * (part != 0)[:, None]  # the spared rows choose no feature either
    between = ((members.T @ rows.values) ** 2 / members.sum(axis=0).clip(min=1)[:, None]).sum(axis=0)
    columns = np.sort(np.argsort(-between, kind="stable")[:most_linear])
    for tried in solve_landmark_ridge(rows, find_landmarks(rows, part != 0, seed), RIDGES, columns):
        trial = tried.held_out(spared)
        if (error := ((trial - indicators[spared]) ** 2).sum()) > least_error:
            break
        fit, honest, least_error = tried, trial, error
    del tried  # and its factor, before the next large array is made
    # Other rows look a little too easy, being part of a landmark. They may shape the mixing, but not its temperature.
    others = [np.flatnonzero(part == number + 1) for number in range(MIXING_ROWS // SPARED_ROWS)]
    scores = np.concatenate([fit.held_out(chosen) for chosen in others if len(chosen)])
    matrix, offset = fit_mixing(scores, rows.classes[np.concatenate(others)])
    temperature = fit_temperature(honest @ matrix + offset, rows.classes[spared])
    return fit.scorer.followed_by(matrix / temperature, offset / temperature)


def find_landmarks(rows: TrainingRows, usable: np.ndarray, seed: int) -> np.ndarray:
    """The origin, and the trimmed means of groups of five or more similar patients of one class. No two overlap."""
    random = np.random.default_rng(seed)
    chosen = np.flatnonzero(usable)[np.unique(rows.patients[usable], return_index=True)[1]]
    size = max(LEAST_GROUP, len(chosen) // MOST_GROUPS)
    landmarks = [np.zeros(rows.values.shape[1], np.float32)]
    for number in range(rows.class_count):
        members = rows.values[chosen[rows.classes[chosen] == number]]
        if len(members) >= LEAST_GROUP:
            landmarks += map(trimmed_mean, _similar_groups(members, size, random))
    return np.array(landmarks, np.float16).astype(np.float32)  # as they are saved


def trimmed_mean(values: np.ndarray) -> np.ndarray:
    """Each column's mean without its highest and lowest value, so that nothing peculiar to one row shows in it.

    >>> trimmed_mean(np.array([[0.0, 1], [0, 2], [0, 3], [9, 4]])).tolist()
    [0.0, 2.5]
    """
    return (values.sum(axis=0, dtype=float) - values.max(axis=0) - values.min(axis=0)) / (len(values) - 2)


def solve_landmark_ridge(
    rows: TrainingRows, landmarks: np.ndarray, ridges: Sequence[float], columns: np.ndarray | None = None
) -> Iterator[LandmarkFit]:
    """The fit to all the rows, for one ridge after another, with only these `columns`, if given, in its linear term."""
    from scipy import linalg

    count, width = landmarks.shape
    among = exponential_kernel(landmarks, landmarks, float(GAMMA), 1) + np.eye(count, dtype=np.float32) / 100
    root = np.triu(lapack.cholesky(among))
    gain = np.float32(np.sqrt(np.interp(width, (100, 1000), LINEAR_WEIGHTS)))
    columns = np.arange(width) if columns is None else columns
    design = np.empty((len(rows), count + len(columns)), np.float32)
    design[:, :count] = lapack.divided_by_triangle(exponential_kernel(rows.values, landmarks, float(GAMMA), 1), root)
    plain = rows.values.take(columns, axis=1) if len(columns) < width else rows.values
    np.multiply(plain, gain * _shrinkage(rows.values), out=design[:, count:])
    del plain
    centre = design.mean(axis=0)
    design -= centre
    indicators = class_indicators(rows.classes, rows.class_count)
    prior = indicators.mean(axis=0)
    is_wide, targets = design.shape[1] > len(design), indicators - prior
    gram = design @ design.T if is_wide else design.T @ design
    moments = targets if is_wide else design.T @ targets

    def held_out(ridge: float, factor: np.ndarray, solution: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        residuals = targets[chosen] - design[chosen] @ solution
        probes = (np.arange(len(rows)) == chosen[:, None]).astype(np.float32) if is_wide else design[chosen]
        roots = lapack.divided_by_triangle(probes, factor)
        # A left-out patient's residuals are their fitted ones, divided by their block of one less the hat matrix.
        for own in _by_patient(rows.patients[chosen]):
            blocks = roots[own] @ roots[own].mT
            remainder = ridge * blocks if is_wide else np.eye(own.shape[1]) - blocks
            residuals[own] = np.linalg.solve(remainder - 1 / len(rows), residuals[own])
        return indicators[chosen] - residuals

    for ridge in ridges:
        factor = gram.copy().T
        np.fill_diagonal(factor, gram.diagonal() + ridge)
        factor = lapack.cholesky(factor)
        solution = linalg.cho_solve((factor, False), moments, check_finite=False)
        solution = design.T @ solution if is_wide else solution
        weights, linear = linalg.solve_triangular(root, solution[:count]), np.zeros((width, len(prior)), np.float32)
        linear[columns] = gain * solution[count:]
        scorer = LandmarkScorer(landmarks, weights, linear, prior - centre @ solution)
        yield LandmarkFit(scorer, partial(held_out, ridge, factor, solution))


def _by_patient(patients: np.ndarray) -> Iterator[np.ndarray]:
    """Row numbers with a line a patient: a table for each number of samples that patients have."""
    _, first, sizes = np.unique(np.sort(patients), return_index=True, return_counts=True)
    for size in np.unique(sizes):
        yield np.argsort(patients)[first[sizes == size, None] + np.arange(size)]


def _similar_groups(values: np.ndarray, size: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Halve the rows along their main direction until a half would have fewer than `size`."""
    count = len(values) // size
    if count < 2:
        yield values
        return
    centred = values - values.mean(axis=0)
    centred /= np.sqrt(np.einsum("ij,ij->i", centred, centred))[:, None] + 1e-6
    place = random.standard_normal(len(values), np.float32)
    for _ in range(4):
        place = centred @ (place @ centred)
        place /= np.abs(place).max() + 1e-12
    for half in np.split(np.argsort(place), [count // 2 * len(values) // count]):
        yield from _similar_groups(values[half], size, random)


def _shrinkage(values: np.ndarray) -> np.ndarray:
    return np.sqrt(2 / (1 + np.einsum("ij,ij->i", values, values)))[:, None]


def _shrunk(values: np.ndarray) -> np.ndarray:
    return values * _shrinkage(values)
