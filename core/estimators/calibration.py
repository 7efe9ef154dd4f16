"""From raw class scores to honest probabilities, and from those to confident calls. Fit on out-of-fold scores."""

import numpy as np

from ..stats.intervals import wilson_interval

MIXING_PENALTY = 0.1
CONFIDENT_PRECISION = 0.9
LEAST_CONFIDENT_PROBABILITY = 0.5
_ONE_SIDED_Z = 2.33  # 99%


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def fit_temperature(scores: np.ndarray, truth: np.ndarray) -> float:
    """The T under which `softmax(scores / T)` makes the true classes (column numbers) most likely."""
    from scipy.optimize import minimize_scalar

    # A pinch of label smoothing keeps a small, perfectly separated cohort from yielding certainty.
    smoothing = 1 / (len(truth) + 2)

    def loss(log_temperature: float) -> float:
        logs = np.log(softmax(scores.astype(float) / np.exp(log_temperature)) + 1e-300)
        return -((1 - smoothing) * logs[np.arange(len(truth)), truth].mean() + smoothing * logs.mean())

    return float(np.exp(minimize_scalar(loss, bounds=(-7, 7), method="bounded").x))


def fit_mixing(scores: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The matrix and offsets that turn held-out scores into log-odds: a logistic fit, drawn towards one temperature.

    Least squares gives small classes too little; this gives it back.
    """
    from scipy.optimize import minimize

    count = scores.shape[1]
    smoothing = 1 / (len(classes) + 2)  # so that a small, perfectly separated cohort does not yield certainty
    inputs = np.c_[scores, np.ones(len(scores))]
    wanted = inputs.T @ ((1 - smoothing) * np.eye(count)[classes] + smoothing / count)
    penalty = np.r_[np.full(count, MIXING_PENALTY), 1][:, None]
    diagonal = 10 * np.eye(count + 1, count)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        free = flat[1:].reshape(count + 1, count)
        mixing = flat[0] * diagonal + free
        odds = mixing.T @ inputs.T  # classes by rows, so that sums over classes run along whole rows
        top = odds.max(axis=0)
        total = np.exp(np.subtract(odds, top, out=odds), out=odds).sum(axis=0)
        slope = (np.divide(odds, total, out=odds) @ inputs).T - wanted
        value = (penalty * free**2).sum() + (top + np.log(total)).sum() - (wanted * mixing).sum()
        return value, np.r_[(slope * diagonal).sum(), (slope + 2 * penalty * free).ravel()]

    best = minimize(loss, np.r_[1, np.zeros(diagonal.size)], jac=True, method="L-BFGS-B", options={"maxiter": 50}).x
    mixing = best[0] * diagonal + best[1:].reshape(diagonal.shape)
    return mixing[:-1], mixing[-1]


def confident_threshold(top_probability: np.ndarray, correct: np.ndarray) -> float:
    """The lowest probability above which calls are at least 90% right, by Wilson's lower bound. 2 if none is."""
    order = np.argsort(-top_probability, kind="stable")
    calls = np.arange(1, len(order) + 1)
    lower, _ = wilson_interval(np.cumsum(correct[order]) / calls, calls, _ONE_SIDED_Z)
    passing = top_probability[order][lower >= CONFIDENT_PRECISION]
    return max(float(passing[-1]), LEAST_CONFIDENT_PROBABILITY) if len(passing) else 2.0


def calibration_error(top_probability: np.ndarray, correct: np.ndarray, bins: int = 10) -> float:
    """The expected gap between stated probability and accuracy, over bins of equal width."""
    which = np.minimum((top_probability * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, top_probability - correct)).sum() / len(correct))
