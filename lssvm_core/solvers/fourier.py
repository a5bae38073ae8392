"""The solver for many points in at most three dimensions."""

import numpy as np

from .._arrays import Array
from .banded import BandedSystem
from .chebyshev import Frame, Moments, spread_size
from .features import Lattice
from .solution import EPSILON, TOLERANCE, Solution, conditioning, reach
from .tensor import LARGEST_BLOCK, TensorSystem, block_seconds, product_seconds

System = BandedSystem | TensorSystem
MOST_CORRECTIONS = 4
ROUNDING = 20 * EPSILON  # of the normal equations, relative to their norm


def normal_equations(lattice: Lattice, counts: Array, inside_only: bool = False) -> System:
    """Return the system for a sample that puts the weights ``counts`` on the Chebyshev grid."""
    if counts.ndim == 1:
        return BandedSystem(lattice, counts)
    return TensorSystem(lattice, counts, inside_only)


def solve_fourier(X: Array, y: Array, width: float, shifts: Array) -> Solution:
    """Solve ridge regression on Fourier features, at a cost linear in the number of points.

    Forming the normal equations loses digits in proportion to ``n / s``. Where that matters, the
    residuals at the points themselves correct the solution, as in iterative refinement.
    """
    n, frame = len(X), Frame.around(X)
    lattice, shape = Lattice(frame, width, reach(n, shifts)), frame.grid_shape(width, n, shifts)
    counts, sums = Moments(X, y, frame, shape).on_grid(shape)
    system = normal_equations(lattice, counts)
    x, bounds = system.solve(np.repeat(system.project(sums)[:, None], len(shifts), axis=1), shifts)

    contraction = np.minimum(ROUNDING * system.norm / shifts, 1)
    errors = contraction * np.linalg.norm(x, axis=0)
    for j in range(len(shifts)):
        for _ in range(MOST_CORRECTIONS):
            if errors[j] <= 3 * TOLERANCE:
                break
            residual = y - lattice.series(system.on_lattice(x[:, [j]]))(X)[:, 0]
            size = np.abs(residual).max() or 1.0
            sums = size * Moments(X, residual / size, frame, shape).on_grid(shape)[1]
            gradient = system.project(sums) - shifts[j] * x[:, j]
            change, bounds[[j]] = system.solve(gradient[:, None], shifts[[j]])
            if contraction[j] * np.linalg.norm(change) > errors[j] / 2:
                errors[j] = np.linalg.norm(change)  # it has stalled, at about this error
                break
            x[:, j] += change[:, 0]
            errors[j] = contraction[j] * np.linalg.norm(change)
    function = lattice.series(system.on_lattice(x))
    floor = EPSILON * np.sqrt(system.norm) / shifts  # from rounding the residuals' moments
    return Solution([function], np.linalg.norm(x, axis=0), errors + bounds + floor, "fourier")


def fourier_cost(n: int, frame: Frame, width: float, shifts: Array) -> tuple[float, float]:
    """Return rough seconds and bytes, beyond the pass over the points."""
    dim, count = len(frame.half), len(shifts)
    if dim > 3 or frame.half.max() > 1e12 * width:
        return np.inf, np.inf
    grid = [float(k) for k in frame.grid_shape(width, n, shifts)]
    lattice = np.array(Lattice(frame, width, reach(n, shifts)).shape, dtype=float)
    memory = 56 * spread_size(tuple(map(int, grid))) + (80 + 56 * count) * lattice.prod()
    if dim == 1:
        return 1e-3 + grid[0] * (1.5e-6 + 3e-7 * count), memory + 1800 * grid[0]

    features = np.minimum(lattice - 25, grid)
    sides = 2 * frame.half / width
    crowding = conditioning(n, shifts) / np.prod(1 + sides / np.sqrt(np.pi))
    useful = np.prod(2 + sides * np.sqrt(np.log(100 + 100 * crowding)) * 2 / np.pi) * 0.7 ** (
        dim - 1
    )
    block = min(useful, LARGEST_BLOCK // min(count, 2))
    steps = 12 + 10 * np.sqrt(crowding ** (1 - (block / useful) ** (2 / dim)))
    seconds = 3e-3 + block_seconds(block, count) + 1e-7 * lattice.prod()
    seconds += steps * (1 + count / 2) * product_seconds(list(features), grid)
    seconds += 1e-9 * float(np.dot(grid, lattice**2))
    return float(seconds), float(memory + 16 * block**2 + 48 * np.dot(grid, lattice))


def pass_seconds(n: int, dim: int) -> float:
    """Return the rough time of one pass over the points."""
    return n * (8e-8, 2.5e-7, 3e-6)[min(dim, 3) - 1]
