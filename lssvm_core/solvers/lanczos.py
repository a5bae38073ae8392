"""One Lanczos run, which solves a linear system for every shift of its matrix."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solve_banded
from scipy.linalg.blas import ddot, dgemm, dgemv, dnrm2

from .._arrays import Array


def lanczos(
    multiply: Callable[[Array], Array], y: Array, shifts: Array, goals: Array, most_steps: int
) -> tuple[Array, Array]:
    """Solve ``(A + s_j I) x_j = y`` until each residual is shorter than its goal.

    Returns the solutions and the lengths of their residuals. The basis is kept orthogonal, so a
    matrix of low rank takes few steps however small the shifts are.
    """
    # All products go through scipy's BLAS: numpy's has a second thread pool, and the two fight.
    length = dnrm2(y)
    if length == 0:
        return np.zeros((len(y), len(shifts))), np.zeros(len(shifts))
    basis = np.empty((len(y), most_steps), order="F")
    bands = np.zeros((3, most_steps))
    vector, coupling = y / length, 0.0
    residuals, pivots = np.full(len(shifts), length), np.ones(len(shifts))
    for step in range(most_steps):
        basis[:, step] = vector
        image = multiply(vector) - coupling * basis[:, max(step - 1, 0)]
        bands[1, step], bands[0, step] = ddot(image, vector), coupling
        image -= bands[1, step] * vector
        known = basis[:, : step + 1]
        image = dgemv(-1.0, known, dgemv(1.0, known, image, trans=1), 1.0, image)
        pivots = bands[1, step] + shifts - coupling**2 / pivots
        bands[2, step] = coupling = dnrm2(image)
        residuals = residuals * coupling / np.abs(pivots)
        if (residuals <= goals).all():
            break
        vector = image / coupling
    first = np.zeros(step + 1)
    first[0] = length
    bands = bands[:, : step + 1]
    small = [solve_banded((1, 1), bands + [[0], [s], [0]], first) for s in shifts]
    return dgemm(1.0, known, np.array(small).T), residuals
