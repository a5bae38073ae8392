"""Validation risks for a whole grid of widths and regularisation parameters."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter

from .._arrays import Array, row_blocks
from .chebyshev import Frame, Moments
from .choice import cheapest, estimate_costs, solve
from .features import Lattice
from .fourier import System, normal_equations, pass_seconds
from .solution import reach


class HoldOut:
    """A training and a validation sample, with predictions clipped to ``limits``.

    Both samples are reduced to Chebyshev moments once, and all widths share them. Ask for the
    narrowest width first, since it needs the most.
    """

    def __init__(
        self,
        training: tuple[Array, Array],
        validation: tuple[Array, Array],
        limits: tuple[float, float],
        memory: float,
    ) -> None:
        self._scale = float(max(np.abs(training[1]).max(), np.abs(validation[1]).max())) or 1.0
        self._X, self._y = training[0], training[1] / self._scale
        self._Z, self._truth = validation[0], validation[1] / self._scale
        self._low, self._high = limits[0] / self._scale, limits[1] / self._scale
        self._memory = memory
        self._frame = Frame.around(self._X, self._Z)
        self._mean_square = np.mean(self._truth**2)
        self._moments: list[Moments] = []

    def risks(self, width: float, lams: Array) -> Array:
        """Return the mean squared error on the validation sample for each of the ``lams``."""
        X, shifts = self._X, len(self._X) * lams
        costs = estimate_costs(X, self._frame, width, shifts, "auto")
        name = cheapest(costs, self._memory)
        # A solver can do better than these costs by leaving a distant outlier out of the box.
        if name == "fourier" and not self._mostly_empty(costs[name][0]):
            return self._scale**2 * self._from_moments(width, shifts)
        solution = solve(X, self._y, width, shifts, "auto", self._memory)
        total = np.zeros(len(lams))
        for rows in row_blocks(len(self._Z), len(lams), 2**23):
            total += self._losses(solution.predict(self._Z[rows]), self._truth[rows])
        return self._scale**2 * total / len(self._Z)

    def _mostly_empty(self, seconds: float) -> bool:
        if seconds < 1 + 20 * pass_seconds(*self._X.shape):
            return False
        low, high = np.quantile(self._X, [0.01, 0.99], axis=0)
        return bool((high - low < self._frame.half / 10).any())

    def _from_moments(self, width: float, shifts: Array) -> Array:
        n, frame = len(self._X), self._frame
        shape = frame.grid_shape(width, n, shifts)
        if not self._moments or np.greater(shape, self._moments[0].shape).any():
            samples = (self._X, self._y), (self._Z, self._truth)
            self._moments = [Moments(X, y, frame, shape) for X, y in samples]
        counts, sums = self._moments[0].on_grid(shape)
        system = normal_equations(Lattice(frame, width, reach(n, shifts)), counts, inside_only=True)
        x, _ = system.solve(np.repeat(system.project(sums)[:, None], len(shifts), axis=1), shifts)

        # Without clipping, the risk is a quadratic form in the values on the grid.
        counts, sums = self._moments[1].on_grid(shape)
        risks, clipped = np.empty(len(shifts)), np.zeros(len(shifts), dtype=bool)
        suspect_nodes = np.zeros(shape, dtype=bool)
        for columns in row_blocks(len(shifts), counts.size):
            grids = system.on_grid(x[:, columns])
            terms = (grids * (counts * grids - 2 * sums)).reshape(len(grids), -1)
            risks[columns] = self._mean_square + terms.sum(axis=1) / len(self._Z)
            for j, grid in enumerate(grids, columns.start):
                suspects = self._may_be_clipped(grid)
                clipped[j] = np.any(suspects)
                suspect_nodes |= suspects
        if clipped.any():
            cells = tuple(
                np.minimum(angle * (count / np.pi), count - 1).astype(np.intp)
                for angle, count in zip(frame.angles(self._Z), shape, strict=True)
            )
            rows = np.flatnonzero(maximum_filter(suspect_nodes, size=3)[cells])
            with_clipping, without = self._pointwise(system, x[:, clipped], rows)
            risks[clipped] += with_clipping - without
        cancelled = risks < 1e-6 * self._mean_square  # few digits of the quadratic form are left
        if cancelled.any():
            risks[cancelled] = self._pointwise(system, x[:, cancelled], np.arange(len(self._Z)))[0]
        return risks

    def _may_be_clipped(self, grid: Array) -> NDArray[np.bool_] | bool:
        """Mark the nodes near which the function may leave the limits."""
        if np.isinf(self._high):
            return False
        middle, allowed = (self._high + self._low) / 2, (self._high - self._low) / 2
        # Between nodes a function overshoots by an eighth of its second difference; allow a half.
        extreme = np.abs(grid - middle)
        for axis in range(grid.ndim):
            ends = {"prepend": grid.take([0], axis), "append": grid.take([-1], axis)}
            extreme += np.abs(np.diff(grid, 2, axis, **ends)) / 2
        return extreme > allowed

    def _pointwise(self, system: System, x: Array, rows: NDArray[np.intp]) -> tuple[Array, Array]:
        with_clipping, without = np.zeros((2, x.shape[1]))
        for block in row_blocks(len(rows), 64):
            values, truth = system.at(self._Z[rows[block]], x), self._truth[rows[block]]
            with_clipping += self._losses(values, truth)
            without += ((values - truth[:, None]) ** 2).sum(axis=0)
        return with_clipping / len(self._Z), without / len(self._Z)

    def _losses(self, values: Array, truth: Array) -> Array:
        return ((values.clip(self._low, self._high) - truth[:, None]) ** 2).sum(axis=0)
