"""The Gaussian kernel and its parametrisations."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import LinAlgError, cholesky
from scipy.spatial.distance import cdist

from ._arrays import Array, as_points, positive


def gaussian_kernel(
    X: ArrayLike,
    Z: ArrayLike | None = None,
    width: float = 1.0,
    *,
    matrix: ArrayLike | None = None,
) -> Array:
    r"""Return :math:`k(x, z) = \exp(-\|x - z\|^2 / \gamma^2)` for all rows of ``X`` and ``Z``.

    ``X`` has shape (n, d), ``Z`` has shape (m, d) and defaults to ``X``, and ``width`` is
    :math:`\gamma`. A symmetric positive definite ``matrix`` :math:`C` of shape (d, d) replaces
    the squared distance by :math:`(x - z)^\top C (x - z)`.

    >>> gaussian_kernel([[0.0], [2.0]], width=2.0).round(4)
    array([[1.    , 0.3679],
           [0.3679, 1.    ]])
    """
    width = positive(width, "width")
    X = as_points(X, "X")
    Z = X if Z is None else as_points(Z, "Z", X.shape[1])
    if matrix is not None:
        root = _square_root(matrix, X.shape[1])
        origin = X[0] if len(X) else 0.0  # keeps the digits of points far from zero
        X, Z = (X - origin) @ root, (Z - origin) @ root
    return kernel_block(X, Z, width)


def kernel_block(X: Array, Z: Array, width: float) -> Array:
    """Return the kernel matrix of validated points, from coordinate differences."""
    block = cdist(X, Z, "sqeuclidean")
    with np.errstate(over="ignore", under="ignore"):
        block *= -min(1 / width / width, 1e308)  # infinity would turn distance zero into NaN
        return np.exp(block, out=block)


def _square_root(matrix: ArrayLike, dim: int) -> Array:
    C = as_points(matrix, "matrix")
    if C.shape != (dim, dim):
        raise ValueError(f"matrix must have shape ({dim}, {dim}), got {C.shape}.")
    scale = np.sqrt(np.abs(np.diag(C)))
    if (np.abs(C - C.T) > 1e-6 * np.outer(scale, scale)).any():  # float32 inverses are this far off
        raise ValueError("matrix must be symmetric positive definite, but is not symmetric.")
    try:
        return cholesky((C + C.T) / 2, lower=True)
    except LinAlgError:
        raise ValueError(
            "matrix must be symmetric positive definite, but has an eigenvalue <= 0."
        ) from None


def width_from_sigma(sigma: float) -> float:
    r"""Return the width of :math:`\exp(-\|x - z\|^2 / (2\sigma^2))`."""
    return 2**0.5 * positive(sigma, "sigma")


def width_to_sigma(width: float) -> float:
    r"""Return the standard deviation :math:`\sigma = \gamma / \sqrt 2` of the bump."""
    return positive(width, "width") / 2**0.5


def width_from_sklearn(coefficient: float) -> float:
    """Return the width that scikit-learn's ``gamma=coefficient`` stands for."""
    return positive(coefficient, "coefficient") ** -0.5


def width_to_sklearn(width: float) -> float:
    """Return ``1 / width**2``, the value to pass to scikit-learn as ``gamma``.

    >>> width_to_sklearn(0.5)
    4.0
    """
    return positive(width, "width") ** -2
