"""The default method: kernel ridge regression on class indicators, recalibrated on leave-one-patient-out scores."""

from dataclasses import dataclass

import numpy as np

from ..runtime import lapack
from .calibration import fit_mixing
from .kernel import GAMMA, MOST_KERNEL_ROWS, KernelScorer, lower_kernel
from .landmarks import LandmarkScorer, fit_landmark_ridge
from .training_rows import TrainingRows, class_indicators

RIDGES = (0.03, 0.3, 3.0)
ROWS_TO_CHOOSE_RIDGE = 1000
MOST_HELD_OUT_ROWS = 3000
MOST_EXACT_ROWS = 3000  # beyond this, landmarks are as accurate and far quicker
MOST_LINEAR_FEATURES = 1400  # beside landmarks, whose kernel reads them all; their cost grows with the square


@dataclass(frozen=True)
class RidgeFit:
    """`held_out` scores the last rows, each as if its patient had been left out of the fit."""

    scorer: KernelScorer
    held_out: np.ndarray


def fit_kernel_ridge(rows: TrainingRows, seed: int) -> KernelScorer | LandmarkScorer:
    """A scorer whose softmax is calibrated. Landmarks save nothing where the features outnumber the rows."""
    if len(rows) > np.clip(rows.values.shape[1], MOST_EXACT_ROWS, MOST_KERNEL_ROWS):
        return fit_landmark_ridge(rows, seed, MOST_LINEAR_FEATURES)
    ridge = _choose_ridge(rows.at_most(ROWS_TO_CHOOSE_RIDGE, seed), seed)
    rows = _by_patient(rows, seed)
    fit = solve_ridge(rows, ridge, MOST_HELD_OUT_ROWS)
    return fit.scorer.followed_by(*fit_mixing(fit.held_out, rows.classes[-len(fit.held_out) :]))


def solve_ridge(rows: TrainingRows, ridge: float, held_out: int) -> RidgeFit:
    """Fit rows that are grouped by patient, and score about the last `held_out` of them with no further fit."""
    from scipy import linalg

    targets = class_indicators(rows.classes, rows.class_count)
    prior = targets.mean(axis=0)
    kernel = lower_kernel(rows.values, float(GAMMA), 1)
    np.fill_diagonal(kernel, 1 + ridge)
    factor = lapack.cholesky(kernel.T)
    weights = linalg.cho_solve((factor, False), targets - prior, check_finite=False)
    # A left-out patient's residuals are their weights divided by their block of the inverse kernel. For the last
    # rows, that block comes from the last corner of the factor alone.
    start = int(np.argmax(rows.patients == rows.patients[max(0, len(rows) - held_out)]))
    corner = np.tril(lapack.inverse_of_triangle(factor[start:, start:]).T)
    residuals = weights[start:] / np.einsum("ij,ij->j", corner, corner)[:, None]
    _, firsts, sizes = np.unique(rows.patients[start:], return_index=True, return_counts=True)
    for first, size in zip(firsts[sizes > 1], sizes[sizes > 1], strict=True):
        own = np.arange(first, first + size)
        residuals[own] = np.linalg.solve(corner[:, own].T @ corner[:, own], weights[start + own])
    scorer = KernelScorer(rows.values, weights, prior, np.array(GAMMA), np.array(1))
    return RidgeFit(scorer, targets[start:] - residuals)


def _choose_ridge(rows: TrainingRows, seed: int) -> float:
    """The smallest ridge whose held-out squared error is within a hundredth of the best."""
    rows = _by_patient(rows, seed)
    targets = class_indicators(rows.classes, rows.class_count)
    errors = np.array([((solve_ridge(rows, ridge, len(rows)).held_out - targets) ** 2).sum() for ridge in RIDGES])
    return RIDGES[int(np.argmax(errors <= 1.01 * errors.min()))]


def _by_patient(rows: TrainingRows, seed: int) -> TrainingRows:
    return rows.take(rows.shuffled(seed))
