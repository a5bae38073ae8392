"""Choose a solver by its cost, and refuse a problem that none can hold in memory."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .._arrays import Array
from .chebyshev import Frame
from .dense import dense_cost, solve_dense
from .fourier import fourier_cost, pass_seconds, solve_fourier
from .iterative import iterative_cost, solve_iterative
from .solution import PROMISE, Solution, reach
from .sparse import solve_sparse, sparse_cost

SOLVERS = ("auto", "dense", "iterative", "fourier")
MEMORY_GB = 4.0


def solve(X: Array, y: Array, width: float, shifts: Array, solver: str, memory: float) -> Solution:
    """Solve for every shift with the named solver, in at most ``memory`` bytes."""
    n, dim = X.shape
    if solver == "fourier" and dim > 3:
        raise ValueError(f"solver='fourier' needs at most 3 columns, but X has {dim}.")
    costs = estimate_costs(X, Frame.around(X), width, shifts, solver)
    name = cheapest(costs, memory)
    if solver == "auto" and (name is None or costs[name][0] > 0.2 + 4 * pass_seconds(n, dim)):
        groups = _distant_groups(X, width * reach(n, shifts))
        if groups:
            return _join([solve(X[g], y[g], width, shifts, solver, memory) for g in groups])
    if name is None:
        needed = min(size for _, size in costs.values())
        advice = (
            "a larger width, fewer points" if dim <= 3 and solver != "dense" else "fewer points"
        )
        raise MemoryError(
            f"Fitting {n:,} points in {dim} dimensions at width {width:.3g} with solver={solver!r} "
            f"needs about {needed / 1e9:.3g} GB, and max_memory_gb is {memory / 1e9:.3g}. "
            f"Use {advice}{'' if solver == 'auto' else ', another solver'} "
            "or a larger max_memory_gb."
        )
    if name != "iterative":
        direct = {"dense": solve_dense, "fourier": solve_fourier, "sparse": solve_sparse}
        return direct[name](X, y, width, shifts)

    # How many steps it takes is not known beforehand, so it may spend what the next solver would.
    steps = int((memory - iterative_cost(n, 0)[1]) / (8 * n))
    rival = cheapest({k: cost for k, cost in costs.items() if k != name}, memory)
    if rival:
        step_seconds = iterative_cost(n, 1)[0] - iterative_cost(n, 0)[0]
        steps = min(steps, int(costs[rival][0] / step_seconds) + 1)
    solution = solve_iterative(X, y, width, shifts, steps)
    if rival and not solution.errors.max() <= PROMISE / 2:
        return solve(X, y, width, shifts, rival, memory)
    return solution


def estimate_costs(
    X: Array, frame: Frame, width: float, shifts: Array, solver: str
) -> dict[str, tuple[float, float]]:
    """Return rough seconds and bytes for each method that ``solver`` allows."""
    n, dim = X.shape
    seconds, size = fourier_cost(n, frame, width, shifts)
    if shifts.min() < 1e-11 * n:
        seconds *= 1e3  # its normal equations run out of digits before the Gram matrix does
    costs = {
        "dense": dense_cost(n, len(shifts)),
        "fourier": (seconds + pass_seconds(n, dim), size),
        "iterative": iterative_cost(n, min(n, int(100 + 40 * shifts.min() ** -0.25) + len(shifts))),
    }
    if solver != "auto":
        costs = {name: cost for name, cost in costs.items() if name == solver}
    slow = min((s for s, _ in costs.values()), default=np.inf) > 0.05 + 4 * pass_seconds(n, dim)
    if solver == "sparse" or (solver in ("auto", "iterative") and slow and n > 1000):
        costs["sparse"] = sparse_cost(X, width, shifts)
    return costs


def cheapest(costs: dict[str, tuple[float, float]], memory: float) -> str | None:
    """Return the fastest method that fits in memory, if any does."""
    fitting = [name for name, (_, size) in costs.items() if size <= memory]
    return min(fitting, key=costs.__getitem__, default=None)


def _distant_groups(X: Array, gap: float) -> list[NDArray[np.bool_]]:
    """Split the points into groups that the kernel does not connect, such as an outlier."""
    for column in X.T:
        ordered = np.sort(column)
        starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > gap)
        stops = np.append(starts[1:], len(X))
        large = stops - starts >= len(X) / 32
        if len(starts) > 1 and large.any():
            ends = zip(ordered[starts[large]], ordered[stops[large] - 1], strict=True)
            groups = [(low <= column) & (column <= high) for low, high in ends]
            return groups if large.all() else [*groups, ~np.logical_or.reduce(groups)]
    return []


def _join(solutions: list[Solution]) -> Solution:
    return replace(
        solutions[0],
        parts=[part for solution in solutions for part in solution.parts],
        norms=np.linalg.norm([solution.norms for solution in solutions], axis=0),
        errors=np.vstack([solution.errors for solution in solutions]).max(axis=0),
        solver="+".join(sorted({name for s in solutions for name in s.solver.split("+")})),
    )
