"""Functions sampled on a regular grid, and their convolution with Gaussians by FFT."""

from collections.abc import Iterable
from functools import cached_property, reduce

import numpy as np
from scipy import fft

from ._arrays import Array, Function, evaluate, positive, row_blocks, whole_number
from .domains import Domain, bounded

__all__ = ["GridFunction"]

REACH = 7.0  # standard deviations beyond which a Gaussian's mass, 3e-12, is dropped
MOST_POINTS = 2**23


class GridFunction:
    """A function ``f`` that is zero outside ``support``, sampled at the centres of equal cells.

    ``support`` is a box or a ball in at most three dimensions, and ``f`` is called only inside it.
    There are ``nodes`` cells along each axis (by default 65536, 512 or 96 for d = 1, 2, 3) and at
    most :math:`2^{23}` in all. ``values`` has one axis for each coordinate, ``axes`` lists the
    coordinates and ``spacing`` the sides of a cell.

    Results from the grid are exact to rounding for a smooth ``f`` that it resolves and that fades
    out inside ``support``. Kinks and jumps need cells much smaller than the kernel's width.

    >>> from lssvm_core import Box
    >>> g = GridFunction(lambda x: np.exp(-x[:, 0] ** 2), Box(-6, 6), nodes=64)
    >>> round(g.norm(1) ** 2, 10)
    3.1415926536
    """

    def __init__(self, f: Function, support: Domain, nodes: int | None = None) -> None:
        self.dim = whole_number(bounded(support, "support").dim, "support.dim", most=3)
        nodes = (2**16, 512, 96)[self.dim - 1] if nodes is None else nodes
        nodes = whole_number(nodes, "nodes", 2, int(MOST_POINTS ** (1 / self.dim)))
        self.spacing = (support.upper - support.lower) / nodes
        self.axes = list((support.lower + np.outer(np.arange(nodes) + 0.5, self.spacing)).T)

        def masked(x: Array) -> Array:
            values, inside = np.zeros(len(x)), support.contains(x)
            if inside.any():
                values[inside] = evaluate(f, x[inside])
            return values

        self.values = sample_lattice(masked, self.axes)

    @cached_property
    def points(self) -> Array:
        """The centres of the cells, in the order of ``values.ravel()``."""
        return _points(self.axes)

    def norm(self, p: float = 2) -> float:
        """Return the :math:`L_p` norm for Lebesgue measure; ``p`` may be infinite."""
        top = float(np.abs(self.values).max())
        if p == np.inf or not top:
            return top
        total = (np.abs(self.values / top) ** positive(p, "p")).sum() * self.spacing.prod()
        return top * float(total) ** (1 / p)


def sample_lattice(f: Function, axes: list[Array]) -> Array:
    """Return f on the product of ``axes``, calling it on slabs of bounded size."""
    values = np.empty([len(axis) for axis in axes])
    for rows in row_blocks(len(values), values[0].size, 2**18):
        values[rows] = f(_points([axes[0][rows], *axes[1:]])).reshape(values[rows].shape)
    return values


def blur(g: GridFunction, weights: Iterable[float], sigmas: Array) -> Array:
    """Convolve ``g`` with the sum of ``weights`` times normal densities of deviation ``sigmas``."""
    n = len(g.values)
    padding = np.minimum(np.ceil(REACH * sigmas.max() / g.spacing), max(n, 16))
    shape = [fft.next_fast_len(n + int(cells), real=True) for cells in padding]
    spectrum = fft.rfftn(g.values, shape)
    multiplier = np.zeros(spectrum.shape)
    for weight, sigma in zip(weights, sigmas, strict=True):
        factors = [_factor(sigma / h, size, n) for h, size in zip(g.spacing, shape, strict=True)]
        factors[-1] = weight * factors[-1][: spectrum.shape[-1]]
        multiplier += reduce(np.multiply.outer, factors)
    spectrum *= multiplier
    return fft.irfftn(spectrum, shape, overwrite_x=True)[(slice(n),) * g.dim].copy()


def _factor(cells: float, size: int, n: int) -> Array:
    """Return the discrete transform of a normal density whose deviation is ``cells``."""
    frequencies = fft.fftfreq(size)
    if REACH * cells <= size - n:
        return np.exp(-2 * (np.pi * cells * frequencies) ** 2)
    # The Gaussian would wrap round the padded grid. Cut it off at lags that no two cells have.
    density = np.exp(-0.5 * (size * frequencies / cells) ** 2) / (cells * (2 * np.pi) ** 0.5)
    return fft.fft(density).real


def _points(axes: list[Array]) -> Array:
    return np.stack(np.meshgrid(*axes, indexing="ij", copy=False), axis=-1).reshape(-1, len(axes))
