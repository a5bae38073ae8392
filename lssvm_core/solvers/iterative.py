"""The iterative solver, which multiplies by half of the Gram matrix and never factorises it."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.blas import dgemv, dsymv, dsyrk
from scipy.linalg.lapack import dpstrf

from .._arrays import Array, row_blocks
from ..kernel import kernel_block
from .conjugate_gradients import conjugate_gradients
from .dense import Inverse, cholesky_inverse, lower_gram
from .expansion import KernelExpansion, dual_solution, residual_goals
from .lanczos import lanczos
from .solution import Solution
from .threads import map_blocks

SQUARE = 2048
STRIP = 2**19  # entries; a strip is still in the cache when its transpose is applied


def solve_iterative(X: Array, y: Array, width: float, shifts: Array, most_steps: int) -> Solution:
    """Solve ``(G + s I) a = y`` by Lanczos's method, or one large system by conjugate gradients."""
    gram, goals = HalfGram(X, width), residual_goals(y, shifts)
    if len(shifts) == 1 and len(X) > SQUARE:
        precondition = _nystroem_inverse(X, width, shifts[0])
        weights, residual = conjugate_gradients(
            lambda v: gram(v[:, 0])[:, None], precondition, y[:, None], shifts, goals, most_steps
        )
        residuals = np.linalg.norm(residual, axis=0)
    else:
        weights, residuals = lanczos(gram, y, shifts, goals, min(most_steps, len(X)))
    fitted = np.column_stack([gram(column) for column in weights.T])
    function = KernelExpansion(X.copy(), weights, width)
    return dual_solution(function, weights, fitted, shifts, "iterative", residuals)


def iterative_cost(n: int, steps: int) -> tuple[float, float]:
    """Return rough seconds and bytes."""
    seconds = 5e-9 * n**2 + steps * (1.2e-10 * n**2 + 4e-5)
    return seconds, 4.0 * n * (n + 2 * min(n, 2 * SQUARE)) + 8.0 * n * steps


def _nystroem_inverse(X: Array, width: float, shift: float) -> Inverse:
    """Invert ``F F' + level I``, where ``F F'`` is the Gram matrix as seen from a few points."""
    chosen = X[np.random.default_rng(0).choice(len(X), min(len(X) // 16, 1000), replace=False)]
    root, pivots, rank, _ = dpstrf(kernel_block(chosen, chosen, width), tol=1e-12, lower=True)
    columns = kernel_block(X, chosen[pivots[:rank] - 1], width).T
    factor = solve_triangular(root[:rank, :rank], columns, lower=True, overwrite_b=True)
    unseen = 1 - np.einsum("ij,ij->", factor, factor) / len(X)
    level = shift + max(unseen, 1e-12 * len(X))
    inner = cholesky_inverse(dsyrk(1.0, factor).T, level)

    def inverse(residual: Array, shifts: Array) -> Array:
        seen = inner(dgemv(1.0, factor, residual[:, 0]), shifts)
        return (residual - dgemv(1.0, factor, seen, trans=1)[:, None]) / level

    return inverse


class HalfGram:
    """The Gram matrix's lower half: square blocks on the diagonal, and strips to their left."""

    def __init__(self, X: Array, width: float) -> None:
        blocks = list(row_blocks(len(X), 1, SQUARE))
        self._squares = [(block, lower_gram(X[block], width)) for block in blocks]
        places = [
            (slice(block.start + rows.start, block.start + rows.stop), slice(block.start))
            for block in blocks[1:]
            for rows in row_blocks(block.stop - block.start, block.start, STRIP)
        ]
        strips = map_blocks(lambda at: kernel_block(X[at[0]], X[at[1]], width), places)
        self._strips = list(zip(places, strips, strict=True))

    def __call__(self, vector: Array) -> Array:
        image = np.empty_like(vector)
        for block, square in self._squares:
            image[block] = dsymv(1.0, square.T, vector[block])
        for (rows, left), strip in self._strips:
            image[rows] += dgemv(1.0, strip.T, vector[left], trans=1)
            image[left] += dgemv(1.0, strip.T, vector[rows])
        return image
