"""What the estimators share: scikit-learn's contract for learning from positive and unlabelled samples."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..errors import InputError


class PositiveUnlabelled(ClassifierMixin, BaseEstimator):
    """A linear classifier whose `y` is 1 for a known positive and 0 for an unlabelled sample."""

    coef_: np.ndarray
    intercept_: float

    def decision_function(self, X: Any) -> np.ndarray:
        """Log-odds of being positive."""
        return self._features(X) @ self.coef_ + self.intercept_

    def predict_proba(self, X: Any) -> np.ndarray:
        positive = expit(self.decision_function(X).astype(float))
        return np.column_stack([1 - positive, positive])

    def predict(self, X: Any) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _features(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float32, reset=False)

    def _training_data(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """The features as float32, and whether each sample is a known positive."""
        x, y = validate_data(self, X, y, dtype=np.float32, order="C")
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(
                f"Only binary classification is supported. y holds {len(self.classes_)} class(es): "
                "give 1 for known positives and 0 for unlabelled samples."
            )
        return x, codes == 1

    def _standardise(self, x: np.ndarray) -> np.ndarray:
        self._mean = x.mean(axis=0, dtype=float).astype(np.float32)
        x = x - self._mean
        spread = np.sqrt(np.einsum("ij,ij->j", x, x) / len(x))
        self._spread = np.where(spread > 0, spread, np.float32(1))
        x /= self._spread
        return x

    def _keep(self, coef: np.ndarray, intercept: float) -> None:
        """Store a fit to standardised features on the features' own scale."""
        self.coef_ = coef.astype(float) / self._spread
        self.intercept_ = float(intercept - self.coef_ @ self._mean)
