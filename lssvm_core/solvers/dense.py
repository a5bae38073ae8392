"""The direct reference: factorise the whole Gram matrix."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import LinAlgError, cho_solve, cholesky, eigh, solve_triangular
from scipy.linalg.blas import dgemm, dsymm

from .._arrays import Array, row_blocks
from ..kernel import kernel_block
from .expansion import CACHED_ENTRIES, KernelExpansion, dual_solution
from .solution import EPSILON, Solution
from .threads import for_blocks

# Threaded OpenBLAS crashes in potrf from about 16,000 rows, so larger matrices go by panels.
LARGEST_POTRF = 8192
PANEL = 1024
SHIFTS_PER_EIGH = 6  # an eigendecomposition costs about this many Cholesky factorisations

Inverse = Callable[[Array, Array], Array]
"""Maps columns ``b_j`` and their shifts ``s_j`` to the columns ``(A + s_j I)^-1 b_j``."""


def solve_dense(X: Array, y: Array, width: float, shifts: Array) -> Solution:
    """Solve ``(G + s I) a = y`` by Cholesky's method, or for many shifts by eigenvectors."""
    try:
        if len(shifts) > SHIFTS_PER_EIGH and len(X) <= LARGEST_POTRF:
            weights = _by_eigenvectors(X, y, width, shifts)
        else:
            weights = np.column_stack(
                [cholesky_inverse(lower_gram(X, width), s)(y, shifts) for s in shifts]
            )
    except LinAlgError:
        raise ValueError(
            f"lam = {shifts.min() / len(X):.3g} is too small for these points and this width: "
            "it is lost in rounding, and the system is singular. Raise lam or lower the width."
        ) from None
    function = KernelExpansion(X.copy(), weights, width)
    return dual_solution(function, weights, function(X), shifts, "dense")


def dense_cost(n: int, shifts: int) -> tuple[float, float]:
    """Return rough seconds and bytes."""
    if shifts > SHIFTS_PER_EIGH and n <= LARGEST_POTRF:
        return 1e-10 * n**3 + 8e-8 * n**2, 32.0 * n**2
    return shifts * (6e-12 * n**3 + 2e-8 * n**2), 8.0 * n * (n + 3 * min(n, PANEL))


def cholesky_inverse(matrix: Array, shift: float) -> Inverse:
    """Factorise ``matrix + shift I`` in place, from its lower triangle."""
    n = len(matrix)
    matrix.flat[:: n + 1] += shift
    if n <= LARGEST_POTRF:
        upper = cholesky(matrix.T, overwrite_a=True, check_finite=False)
    else:
        for start in range(0, n, PANEL):
            stop = min(start + PANEL, n)
            panel = matrix[start:, start:stop]
            panel -= matrix[start:, :start] @ matrix[start:stop, :start].T
            head, below = panel[: stop - start], panel[stop - start :]
            head[:] = cholesky(head, lower=True, check_finite=False)
            below[:] = solve_triangular(head, below.T, lower=True, check_finite=False).T
        upper = matrix.T
    return lambda columns, _: cho_solve((upper, False), columns, check_finite=False)


def spectral_inverse(matrix: Array) -> Inverse:
    """Diagonalise a positive semidefinite matrix from its lower triangle, for every shift."""
    values, vectors = eigh(matrix, driver="evd", check_finite=False)
    values = values.clip(0)[:, None]
    return lambda columns, shifts: dgemm(
        1.0, vectors, dgemm(1.0, vectors, columns, trans_a=True) / (values + shifts)
    )


def _by_eigenvectors(X: Array, y: Array, width: float, shifts: Array) -> Array:
    gram = lower_gram(X, width)
    inverse = spectral_inverse(gram)
    weights = inverse(np.repeat(y[:, None], len(shifts), axis=1), shifts)
    # Eigenvectors err by EPSILON * |G| in every direction; one correction removes that,
    # as long as the shift is larger.
    residual = y[:, None] - dsymm(1.0, gram.T, weights) - shifts * weights
    return weights + inverse(residual, shifts) * (shifts > 10 * EPSILON * len(X))


def lower_gram(X: Array, width: float) -> Array:
    """Return a square array whose lower triangle is the Gram matrix's."""
    gram = np.zeros((len(X), len(X)))

    def fill(rows: slice) -> None:
        gram[rows, : rows.stop] = kernel_block(X[rows], X[: rows.stop], width)

    for_blocks(fill, row_blocks(len(X), len(X), CACHED_ENTRIES))
    return gram
