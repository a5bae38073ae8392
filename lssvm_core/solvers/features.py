"""Equispaced Fourier features of the Gaussian kernel.

The features are those of Greengard, Rachh and Barnett's equispaced Fourier method, taken in the
basis that a discrete Fourier transform gives: Gaussian bumps on a lattice. In that basis the
normal equations are banded, and the kernel is a trapezoid sum of products of bumps.
"""

from dataclasses import dataclass

import finufft
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from .._arrays import Array, row_blocks
from .chebyshev import NUFFT_OPTIONS, Frame
from .threads import thread_count


class Lattice:
    """Bumps whose products add up to the kernel, within ``exp(-reach**2)``, near a box."""

    def __init__(self, frame: Frame, width: float, reach: float) -> None:
        self.frame, self.reach = frame, reach
        self.step = np.pi / (2 * reach)  # in widths
        self.spacing = self.step * width
        self.height = np.sqrt(2 * self.step / np.sqrt(np.pi))
        self.extent = frame.half / self.spacing
        self.arms = np.ceil(self.extent + reach / self.step)
        self.shape = tuple(2 * int(arm) + 1 for arm in self.arms)

    def coordinates(self, X: Array) -> Array:
        """Return the points in lattice steps from the centre."""
        with np.errstate(over="ignore"):
            return (X - self.frame.center) / self.spacing

    def bump(self, offsets: Array) -> Array:
        """Return one axis's factor of a feature, at ``offsets`` steps from its centre."""
        return self.height * np.exp(-2 * (self.step * offsets) ** 2)

    def series(self, coefficients: Array) -> "FourierSeries":
        """Turn the bumps' coefficients, one array for each shift, into Fourier series."""
        axes = tuple(range(1, coefficients.ndim))
        modes = fft.fftn(fft.ifftshift(coefficients, axes), axes=axes)
        for frequency in np.ix_(*map(fft.fftfreq, self.shape)):
            decay = np.exp(-((np.pi * frequency / self.step) ** 2) / 2)
            modes *= decay * (self.height * np.sqrt(np.pi / 2) / self.step / frequency.size)
        return FourierSeries(self, modes)


@dataclass
class FourierSeries:
    """Trigonometric polynomials on one period around the data, and zero outside it."""

    lattice: Lattice
    modes: NDArray[np.complex128]

    def __call__(self, Z: Array) -> Array:
        lattice, size = self.lattice, self.modes[0].size
        values = np.zeros((len(Z), len(self.modes)))
        threads = thread_count() if max(len(Z), size) > 2**15 else 1
        options = {"isign": 1, "modeord": 1, "nthreads": threads, **NUFFT_OPTIONS}
        plan = finufft.Plan(2, lattice.shape, **options)
        for rows in row_blocks(len(Z), 1, 2**20):
            places = lattice.coordinates(Z[rows]).T
            sides = list(zip(places, lattice.arms, strict=True))
            near = np.logical_and.reduce([np.abs(x) <= arm for x, arm in sides])
            if near.any():
                plan.setpts(*(x[near] * (np.pi / (arm + 0.5)) for x, arm in sides))
                for column, modes in zip(values[rows].T, self.modes, strict=True):
                    column[near] = plan.execute(modes).real
        return values
