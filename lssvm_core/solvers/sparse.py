"""The iterative solver for narrow kernels, where each point has few neighbours in reach."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from .._arrays import Array, row_blocks
from .conjugate_gradients import conjugate_gradients
from .expansion import dual_solution, residual_goals
from .solution import Solution, reach


@dataclass
class NeighbourExpansion:
    """A kernel expansion that skips the sites farther away than ``radius``."""

    sites: KDTree
    weights: Array
    width: float
    radius: float

    def kernel_rows(self, Z: Array) -> sparse.csr_array:
        """Return the kernel's values between ``Z`` and the sites."""
        pairs = KDTree(Z).sparse_distance_matrix(self.sites, self.radius, output_type="ndarray")
        values = np.exp(-((pairs["v"] / self.width) ** 2))
        where = pairs["i"].astype(np.int32), pairs["j"].astype(np.int32)
        return sparse.csr_array((values, where), shape=(len(Z), self.sites.n))

    def blocks(self, Z: Array) -> list[slice]:
        """Split ``Z`` into runs of rows with a bounded number of neighbours."""
        most = self.sites.query_ball_point(Z, self.radius, return_length=True).max(initial=0)
        return list(row_blocks(len(Z), most, 2**21))

    def __call__(self, Z: Array) -> Array:
        # Beyond this box all values are zero, and the tree's distances could overflow.
        margin = 2 * self.radius + np.abs(self.sites.data).max()
        Z = Z.clip(self.sites.mins - margin, self.sites.maxes + margin)
        values = np.empty((len(Z), self.weights.shape[1]))
        for rows in self.blocks(Z):
            values[rows] = self.kernel_rows(Z[rows]) @ self.weights
        return values


def solve_sparse(X: Array, y: Array, width: float, shifts: Array) -> Solution:
    """Solve ``(G + s I) a = y`` by conjugate gradients, without the negligible entries of G."""
    order = KDTree(X).indices  # neighbours in space become neighbours in memory
    X, columns = X[order], np.repeat(y[order, None], len(shifts), axis=1)
    function = NeighbourExpansion(KDTree(X), columns, width, width * reach(len(X), shifts))
    gram = sparse.vstack([function.kernel_rows(X[rows]) for rows in function.blocks(X)])
    weights, residual = conjugate_gradients(
        lambda vectors: gram @ vectors, lambda r, _: r, columns, shifts, residual_goals(y, shifts)
    )
    function.weights, residuals = weights, np.linalg.norm(residual, axis=0)
    return dual_solution(function, weights, gram @ weights, shifts, "sparse", residuals)


def sparse_cost(X: Array, width: float, shifts: Array) -> tuple[float, float]:
    """Return rough seconds and bytes, from the neighbours within a random subset."""
    n = len(X)
    subset = np.random.default_rng(0).choice(n, min(n, max(300, int(2 * n**0.5))), replace=False)
    distances = pdist(X[subset]) / width
    entries = n + n**2 * np.mean(distances <= reach(n, shifts))
    crowding = n * np.mean(distances <= 1)
    steps = 12 * np.sqrt(1 + crowding / (shifts + np.exp(-min(crowding, 50)))).sum()
    seconds = entries * (6e-8 * X.shape[1] + 1e-9 * steps) + n * (2e-6 + 1e-8 * steps)
    return float(seconds), float(24 * entries + 72 * n * len(shifts))
