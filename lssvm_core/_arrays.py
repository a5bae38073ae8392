"""Array types and argument checks that the whole package shares."""

from collections.abc import Callable, Iterator
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, check_scalar

Array = NDArray[np.float64]
Function = Callable[[Array], Array]
"""Maps points of shape (n, d) to values of shape (n,)."""


def positive(value: float, name: str) -> float:
    """Return ``value`` as a float if it is positive and finite."""
    check_scalar(value, name, Real)
    if not 0 < value < np.inf:
        raise ValueError(f"{name} must be positive and finite, got {value}.")
    return float(value)


def positive_values(values: ArrayLike, name: str) -> Array:
    """Return a copy of a non-empty list of positive, finite numbers."""
    array = np.array(values, dtype=np.float64, ndmin=1)
    if array.ndim != 1 or not array.size or not ((array > 0) & (array < np.inf)).all():
        raise ValueError(f"{name} must be a list of positive, finite numbers, got {values!r}.")
    return array


def whole_number(value: int, name: str, least: int = 1, most: int | None = None) -> int:
    """Return ``value`` as an int if it is a whole number from ``least`` to ``most``."""
    return int(check_scalar(value, name, Integral, min_val=least, max_val=most))


def as_points(points: ArrayLike, name: str, dim: int | None = None) -> Array:
    """Return finite float64 points of shape (n, dim)."""
    array = check_array(
        points, dtype=np.float64, input_name=name, ensure_2d=False, ensure_min_samples=0
    )
    if array.ndim != 2 or dim not in (None, array.shape[1]):
        raise ValueError(f"{name} must have shape (n, {dim or 'd'}), got {array.shape}.")
    return array


def evaluate(f: Function, points: Array, name: str = "f") -> Array:
    """Call a user's function, and insist on one finite value for each point."""
    values = np.asarray(f(points), dtype=np.float64)
    if values.shape != (len(points),):
        raise ValueError(
            f"{name} must map points of shape (n, d) to shape (n,), "
            f"but gave {values.shape} for {points.shape}."
        )
    finite = np.isfinite(values)
    if not finite.all():
        raise ValueError(f"{name} returned NaN or infinity at {points[finite.argmin()]}.")
    return values


def row_blocks(rows: int, row_length: int, entries: int = 2**20) -> Iterator[slice]:
    """Split ``rows`` into slices of about ``entries`` matrix entries, to bound memory."""
    step = max(1, entries // max(1, row_length))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))
