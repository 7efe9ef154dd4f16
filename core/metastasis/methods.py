"""The methods that a user can choose, by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..errors import InputError


@dataclass(frozen=True)
class Method:
    title: str
    description: str
    build: Callable[[], Any]
    has_weights: bool = True  # trees have none, and cannot be saved


def _lazy(module: str, name: str, **settings: Any) -> Callable[[], Any]:
    return lambda: getattr(import_module(module, __package__), name)(**settings)


DEFAULT_METHOD = "blend"
METHODS = {
    "blend": Method(
        "Ridge blend",
        "Ridge regression over all features, plus the few single effects and products too strong to be chance.",
        _lazy(".blend", "RidgeBlend"),
    ),
    "plus": Method(
        "PLUS",
        "Zhou et al. 2022: relabels the unlabelled patients round by round. Needs a strong signal.",
        _lazy(".plus", "PLUS"),
    ),
    "l1": Method(
        "L1 logistic", "A sparse model that takes the unlabelled for negatives.", _lazy(".rivals", "L1Logistic")
    ),
    "pulasso": Method(
        "PUlasso", "A sparse model fitted by EM, given an assumed prevalence.", _lazy(".rivals", "PULasso")
    ),
    "adasampling": Method(
        "AdaSampling",
        "Logistic regression on resamples that favour believable labels.",
        _lazy(".rivals", "AdaSampling"),
    ),
    "forest": Method(
        "Random forest",
        "Class-balanced trees on the observed labels.",
        _lazy(
            "sklearn.ensemble",
            "RandomForestClassifier",
            n_estimators=200,
            min_samples_leaf=5,
            max_samples=0.5,
            class_weight="balanced",
        ),
        has_weights=False,
    ),
    "boosting": Method(
        "Boosted trees",
        "Shallow gradient-boosted trees on the observed labels.",
        _lazy(
            "sklearn.ensemble",
            "HistGradientBoostingClassifier",
            learning_rate=0.05,
            max_depth=3,
            max_bins=32,
            l2_regularization=1.0,
            early_stopping=False,
        ),
        has_weights=False,
    ),
}


def make_estimator(method: str = DEFAULT_METHOD, settings: Mapping[str, Any] | None = None, seed: int = 0) -> Any:
    """The named method as a scikit-learn estimator."""
    if method not in METHODS:
        raise InputError(f"There is no method '{method}'. Choose one of: {', '.join(METHODS)}.")
    estimator = METHODS[method].build()
    defaults = estimator.get_params()
    for name, value in (settings or {}).items():
        if name not in defaults:
            raise InputError(f"{method} has no setting '{name}'. Choose from: {', '.join(defaults)}.")
        kind = type(defaults[name])
        if METHODS[method].has_weights and not isinstance(value, (int, float) if kind is float else kind):
            raise InputError(f"The setting {name} cannot be {value!r}. Give a value like {defaults[name]!r}.")
    return estimator.set_params(**{"random_state": seed, **(settings or {})})
