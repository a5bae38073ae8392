"""The iterative solver: one Lanczos run on half of the Gram matrix serves every shift."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solve_banded
from scipy.linalg.blas import ddot, dgemm, dgemv, dnrm2, dspmv

from .._arrays import Array, row_blocks
from ..kernel import kernel_block
from .expansion import CACHED_ENTRIES, KernelExpansion, dual_solution
from .solution import TOLERANCE, Solution
from .threads import for_blocks


def solve_lanczos(X: Array, y: Array, width: float, shifts: Array, most_steps: int) -> Solution:
    """Solve ``(G + s I) a = y`` in the Krylov space of ``G`` and ``y``.

    A residual of length ``e`` leaves an error of at most ``e / (2 sqrt(s))`` in the RKHS norm,
    and so in every prediction. That bound stops the run, and is part of the reported error.
    """
    n = len(X)
    packed = _packed_gram(X, width)

    def gram_times(vector: Array) -> Array:
        return dspmv(n, 1.0, packed, vector)

    weights, bounds = _lanczos(gram_times, y, shifts, min(most_steps, n))
    fitted = np.column_stack([gram_times(column) for column in weights.T])
    function = KernelExpansion(X.copy(), weights, width)
    solution = dual_solution(function, weights, fitted, shifts, "iterative")
    solution.errors += bounds
    return solution


def lanczos_cost(n: int, steps: int) -> tuple[float, float]:
    """Return rough seconds and bytes."""
    return 5e-9 * n**2 + steps * (1.5e-10 * n**2 + 4e-5), 4.0 * n**2 + 8.0 * n * steps


def _lanczos(
    multiply: Callable[[Array], Array], y: Array, shifts: Array, most_steps: int
) -> tuple[Array, Array]:
    # All products go through scipy's BLAS: numpy's has a second thread pool, and the two fight.
    length = dnrm2(y)
    if length == 0:
        return np.zeros((len(y), len(shifts))), np.zeros(len(shifts))
    basis = np.empty((len(y), most_steps), order="F")
    bands = np.zeros((3, most_steps))
    vector, coupling = y / length, 0.0
    bounds, pivots = length / (2 * np.sqrt(shifts)), np.ones(len(shifts))
    # With a large shift the solution is itself small, and its norm needs relative accuracy.
    goal = TOLERANCE * np.minimum(1, bounds)
    for step in range(most_steps):
        basis[:, step] = vector
        image = multiply(vector) - coupling * basis[:, max(step - 1, 0)]
        bands[1, step], bands[0, step] = ddot(image, vector), coupling
        image -= bands[1, step] * vector
        known = basis[:, : step + 1]
        image = dgemv(-1.0, known, dgemv(1.0, known, image, trans=1), 1.0, image)
        pivots = bands[1, step] + shifts - coupling**2 / pivots
        bands[2, step] = coupling = dnrm2(image)
        bounds = bounds * coupling / np.abs(pivots)
        if (bounds <= goal).all():
            break
        vector = image / coupling
    first = np.zeros(step + 1)
    first[0] = length
    bands = bands[:, : step + 1]
    small = [solve_banded((1, 1), bands + [[0], [s], [0]], first) for s in shifts]
    return dgemm(1.0, known, np.array(small).T), bounds


def _packed_gram(X: Array, width: float) -> Array:
    packed = np.empty(len(X) * (len(X) + 1) // 2)

    def fill(rows: slice) -> None:
        block = kernel_block(X[rows], X[: rows.stop], width)
        lower = np.tri(*block.shape, k=rows.start, dtype=bool)
        start, stop = (i * (i + 1) // 2 for i in (rows.start, rows.stop))
        packed[start:stop] = block[lower]

    for_blocks(fill, row_blocks(len(X), len(X), 2 * CACHED_ENTRIES))
    return packed
