"""Exact solvers for the least squares SVM, as functions on arrays."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_X_y

from .._arrays import positive, positive_values
from .choice import MEMORY_GB, SOLVERS, solve
from .solution import PROMISE, Solution

__all__ = ["AccuracyWarning", "fit_path"]


class AccuracyWarning(UserWarning):
    """The predictions may be farther than ``1e-8 * max|y|`` from the exact minimiser's."""


def fit_path(
    X: ArrayLike,
    y: ArrayLike,
    width: float,
    lams: ArrayLike,
    solver: str = "auto",
    max_memory_gb: float = MEMORY_GB,
) -> Solution:
    """Fit the SVM at one width for all ``lams`` together.

    The result's ``predict(Z)`` has one column for each of the ``lams``, and its ``norms`` are the
    RKHS norms.

    >>> fit_path([[0.0]], [2.0], 1.0, [1.0, 3.0]).predict([[0.0]]).round(8)
    array([[1. , 0.5]])
    """
    points, y = check_X_y(X, y, dtype=np.float64, y_numeric=True)
    n, dim = points.shape
    width, lams = positive(width, "width"), positive_values(lams, "lams")
    if solver not in SOLVERS:
        raise ValueError(f"solver must be one of {SOLVERS}, got {solver!r}.")
    memory = 1e9 * positive(max_memory_gb, "max_memory_gb")
    y = np.asarray(y, dtype=np.float64)
    scale = float(np.abs(y).max())
    solution = solve(points, y / (scale or 1.0), width, n * lams, solver, memory)
    worst = np.argmax(solution.errors)
    if scale and not solution.errors[worst] <= PROMISE:
        warnings.warn(
            f"At lam = {lams[worst]:.3g} (n * lam = {n * lams[worst]:.3g}) predictions may be "
            f"off by {solution.errors[worst]:.1g} * max|y|, more than {PROMISE:g}. "
            "A larger lam restores the accuracy.",
            AccuracyWarning,
            stacklevel=2,
        )
    return replace(solution, norms=scale * solution.norms, scale=scale, dim=dim)
