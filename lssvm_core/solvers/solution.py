"""What every solver returns, and the accuracy it aims at.

Solvers take points ``X``, values ``y`` scaled to ``max|y| <= 1``, a width, and an array of
``shifts`` :math:`s = n\\lambda`. They solve for all shifts together.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array, as_points

PROMISE = 1e-8
"""The largest error in a prediction, as a share of ``max|y|``, that goes without a warning."""

TOLERANCE = 1e-9
"""The share of the promise that each single source of error may use up."""

EPSILON = float(np.finfo(np.float64).eps)


@dataclass
class Solution:
    """One fitted function for each shift: ``scale`` times the sum of the ``parts``."""

    parts: list[Callable[[Array], Array]]
    norms: Array
    errors: Array
    solver: str
    scale: float = 1.0
    dim: int | None = None

    def predict(self, Z: ArrayLike) -> Array:
        """Return the values at the points ``Z``, with one column for each shift."""
        Z = as_points(Z, "Z", self.dim)
        values = self.parts[0](Z)
        for part in self.parts[1:]:
            values += part(Z)
        values *= self.scale
        return values


def reach(n: int, shifts: Array) -> float:
    """Return the distance, in widths, beyond which the kernel may be taken for zero.

    The kernel's coefficients add up to at most ``n / s`` in absolute value, so an error of
    ``TOLERANCE * s / n`` in the kernel is one of ``TOLERANCE`` in their sum. The fit
    amplifies that outside the data, hence a further factor.
    """
    return float(np.sqrt(np.log(30 * conditioning(n, shifts) / TOLERANCE)))


def conditioning(n: int, shifts: Array) -> float:
    """Return ``n / s`` for the smallest shift, within the range where it matters."""
    return min(max(n / float(shifts.min()), 100.0), 1e14)
