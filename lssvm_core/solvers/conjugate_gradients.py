"""Preconditioned conjugate gradients for several shifts of one matrix."""

from collections.abc import Callable

import numpy as np

from .._arrays import Array
from .dense import Inverse

MOST_STEPS = 20_000


def conjugate_gradients(
    multiply: Callable[[Array], Array],
    precondition: Inverse,
    residual: Array,
    shifts: Array,
    goals: Array,
    most_steps: int = MOST_STEPS,
) -> tuple[Array, Array]:
    """Solve ``(A + s_j I) x_j = residual[:, j]`` until each residual is shorter than its goal.

    Returns the solutions and their residuals. scipy's ``cg`` takes one system at a time, while
    here the shifts share each product with ``A``.
    """
    solution, remainder = np.zeros_like(residual), residual.copy()
    live = np.arange(len(shifts))
    x, r, direction = solution.copy(), residual.copy(), solution.copy()
    energy = np.ones(len(shifts))
    for step in range(most_steps + 1):
        going = (_dot(r, r) > goals[live] ** 2) & (step < most_steps)
        if not going.all():
            solution[:, live], remainder[:, live] = x, r
            if not going.any():
                break
            live, energy = live[going], energy[going]
            x, r, direction = (np.compress(going, a, axis=1) for a in (x, r, direction))
        z = precondition(r, shifts[live])
        previous, energy = energy, _dot(r, z)
        direction *= energy / previous
        direction += z
        image = multiply(direction)
        image += shifts[live] * direction
        length = energy / _dot(direction, image)
        x += length * direction
        r -= length * image
    return solution, remainder


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->j", a, b)
