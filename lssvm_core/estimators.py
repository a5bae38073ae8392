"""The least squares SVM as a scikit-learn estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ._arrays import Array, positive, row_blocks
from .kernel import kernel_block


class LSSVM(RegressorMixin, BaseEstimator):
    """Minimise ``lam * ||f||^2 + mean((y - f(x))^2)`` over the Gaussian RKHS."""

    def __init__(
        self,
        width: float = 1.0,
        lam: float = 1e-3,
        clip: float | None = None,
        center: bool = False,
        solver: str = "auto",
    ) -> None:
        self.width, self.lam, self.clip, self.center, self.solver = width, lam, clip, center, solver

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, copy=True)
        self.offset_ = float(y.mean()) if self.center else 0.0
        gram = kernel_block(X, X, positive(self.width, "width"))
        ridge = len(X) * positive(self.lam, "lam") * np.eye(len(X))
        self._sites, self._weights = X, solve(gram + ridge, y - self.offset_, assume_a="pos")
        self.rkhs_norm_ = float(np.sqrt(self._weights @ gram @ self._weights))
        return self

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        values = np.full(len(X), self.offset_)
        for rows in row_blocks(len(X), len(self._sites)):
            values[rows] += kernel_block(X[rows], self._sites, self.width) @ self._weights
        return values if self.clip is None else values.clip(-self.clip, self.clip)
