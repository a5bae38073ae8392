"""Solutions in the form that the representer theorem gives them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._arrays import Array, row_blocks
from ..kernel import kernel_block
from .solution import EPSILON, TOLERANCE, Solution
from .threads import for_blocks, serial_blas

CACHED_ENTRIES = 2**17


@dataclass
class KernelExpansion:
    """The functions ``sum_i weights[i, j] * k(sites[i], .)``."""

    sites: Array
    weights: Array
    width: float

    def __call__(self, Z: Array) -> Array:
        values = np.empty((len(Z), self.weights.shape[1]))

        def fill(rows: slice) -> None:
            values[rows] = kernel_block(Z[rows], self.sites, self.width) @ self.weights

        with serial_blas():
            for_blocks(fill, row_blocks(len(Z), len(self.sites), CACHED_ENTRIES))
        return values


def residual_goals(y: Array, shifts: Array) -> Array:
    """Return the lengths of ``y - (G + s I) a`` at which an iteration may stop.

    A change of length ``e`` in ``y`` moves the solution by at most ``e / (2 sqrt(s))`` in the RKHS
    norm, and so in every prediction. A large shift needs relative accuracy too, for the norm.
    """
    return TOLERANCE * np.minimum(2 * np.sqrt(shifts), np.linalg.norm(y))


def dual_solution(
    function: Callable[[Array], Array],
    weights: Array,
    fitted: Array,
    shifts: Array,
    solver: str,
    residuals: Array | float = 0.0,
) -> Solution:
    """Wrap an expansion whose values at its own sites are ``fitted``."""
    norms = np.sqrt(np.einsum("ij,ij->j", weights, fitted).clip(0))
    # Rounding the Gram matrix moves each equation by about EPSILON * |weights|.
    errors = 4 * EPSILON * np.linalg.norm(weights, axis=0) * (1 + shifts**-0.5)
    return Solution([function], norms, errors + residuals / (2 * np.sqrt(shifts)), solver)
