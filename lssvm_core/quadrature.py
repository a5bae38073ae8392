"""Gauss rules for the Lebesgue measure on boxes and balls."""

from math import ceil, prod

import numpy as np
from scipy.special import roots_legendre

from ._arrays import Array, whole_number
from .domains import Box, Domain, WholeSpace, bounded

__all__ = ["quadrature"]

_PANEL_NODES = 16
_MOST_POINTS = 2**25


def quadrature(domain: Domain | WholeSpace, nodes: int) -> tuple[Array, Array]:
    """Return ``points, weights`` with ``weights @ f(points)`` ≈ ∫ f dx over the domain.

    The rule has about ``nodes`` points along each axis, in Gauss-Legendre panels of at most 16,
    and at most 2^25 points in all. Balls (d ≤ 3) get polar coordinates, and the whole space gets
    the rule of its support. Every point lies strictly inside.

    >>> points, weights = quadrature(Box(0, 1), 8)
    >>> round(float(weights @ points[:, 0] ** 2), 12)
    0.333333333333
    """
    domain = domain.support if isinstance(domain, WholeSpace) else bounded(domain)
    nodes = whole_number(nodes, "nodes")
    if nodes**domain.dim > _MOST_POINTS:
        raise ValueError(f"nodes={nodes} in {domain.dim} dimensions is more than 2^25 points.")
    if isinstance(domain, Box) or domain.dim == 1:
        sides = zip(domain.lower, domain.upper, strict=True)
        return _product([_gauss(low, high, nodes) for low, high in sides])
    if domain.dim > 3:
        raise ValueError(f"domain must have at most 3 dimensions if it is a ball, got {domain}.")

    radial = _gauss(0, domain.radius, nodes // 2 + 2)
    turns = 2 * nodes
    around = (2 * np.pi * (np.arange(turns) + 0.5) / turns, np.full(turns, 2 * np.pi / turns))
    heights = _gauss(-1, 1, nodes) if domain.dim == 3 else (np.zeros(1), np.ones(1))
    polar, weights = _product([radial, around, heights])
    radius, angle, height = polar.T
    ring = np.sqrt(1 - height**2)
    unit = np.column_stack([ring * np.cos(angle), ring * np.sin(angle), height][: domain.dim])
    return radius[:, None] * unit, weights * radius ** (domain.dim - 1)


def _gauss(low: float, high: float, nodes: int) -> tuple[Array, Array]:
    panels = ceil(nodes / _PANEL_NODES)
    x, w = roots_legendre(ceil(nodes / panels))
    length = (high - low) / panels
    points = low + length * (np.arange(panels)[:, None] + (x + 1) / 2)
    return points.ravel(), np.tile(w * length / 2, panels)


def _product(rules: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    points = np.stack(np.meshgrid(*(x for x, _ in rules), indexing="ij"), axis=-1)
    weights = prod(np.meshgrid(*(w for _, w in rules), indexing="ij", sparse=True))
    return points.reshape(-1, len(rules)), np.ravel(weights)
