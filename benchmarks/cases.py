"""The timed work. Each case runs in a process of its own, so that its peak memory is its own."""

import resource
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV

from lssvm_core import LSSVM, TVSVM, Ball, GridEdgeWarning
from lssvm_core._arrays import Array, row_blocks

QUERIES = 2000
SITES = 5000
LAMS = np.geomspace(1e-6, 0.1, 20)


@dataclass
class Measurement:
    seconds: float
    megabytes: float
    answer: Array


def data(n: int, dim: int) -> tuple[Array, Array, Array]:
    """Return points in the unit ball, values with max|y| <= 1, and queries in and around it."""
    rng = np.random.default_rng(0)
    X, y = np.empty((n, dim)), np.empty(n)
    for rows in row_blocks(n, 1, 2**16):  # in blocks, so that no temporary sets the peak
        X[rows] = Ball(dim).sample(rows.stop - rows.start, rng)
        y[rows] = np.sin(4 * X[rows].sum(axis=1)) / 2 + rng.uniform(-0.5, 0.5, len(y[rows]))
    return X, y, Ball(dim, radius=1.2).sample(QUERIES, rng)


def width_for(n: int, dim: int) -> float:
    return n ** (-1 / (4 + dim))


def single_fit(peer: bool, n: int, dim: int, repeats: int) -> Measurement:
    """Fit at lam = 1 / n, and predict."""
    X, y, Z = data(n, dim)
    width = width_for(n, dim)
    model = KernelRidge(alpha=1.0, kernel="rbf", gamma=width**-2) if peer else LSSVM(width, 1 / n)
    return _measure(lambda: model.fit(X, y).predict(Z), repeats)


def hold_out(peer: bool, n: int, dim: int, repeats: int) -> Measurement:
    """Find the validation risks of 10 widths and 20 lams, and fit the winner."""
    X, y, _ = data(n, dim)
    widths, m = np.geomspace(0.05, 2, 10) * (4 if dim == 8 else 1), n // 2 + 1
    if not peer:
        warnings.simplefilter("ignore", GridEdgeWarning)
        model = TVSVM(widths, LAMS, shuffle=False)
        return _measure(lambda: model.fit(X, y).validation_risk_, repeats)
    search = GridSearchCV(
        KernelRidge(kernel="rbf"),
        {"alpha": m * LAMS, "gamma": widths**-2},
        cv=[(np.arange(m), np.arange(m, n))],
        scoring="neg_mean_squared_error",
        refit=False,
    )
    return _measure(
        lambda: -search.fit(X, y).cv_results_["mean_test_score"].reshape(len(LAMS), -1).T, repeats
    )


def deviation_on_repeated_sites(n: int, dim: int) -> float:
    """Return the largest error at a size where only repeated sites have an exact answer."""
    sites, _, Z = data(SITES, dim)
    y, width, copies = data(n, 1)[1], width_for(n, dim), n // SITES
    X = np.tile(sites, (copies, 1))
    y = y / 2 + np.sin(4 * X.sum(axis=1)) / 2
    gram = np.exp(-cdist(sites, sites, "sqeuclidean") / width**2) + np.eye(SITES) / copies
    weights = solve(gram, y.reshape(copies, SITES).mean(axis=0), assume_a="pos")
    exact = np.exp(-cdist(Z, sites, "sqeuclidean") / width**2) @ weights
    return float(np.abs(LSSVM(width, 1 / n).fit(X, y).predict(Z) - exact).max() / np.abs(y).max())


def _measure(work: Callable[[], Array], repeats: int) -> Measurement:
    before, times = _peak_megabytes(), []
    for _ in range(repeats):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return Measurement(float(np.median(times)), _peak_megabytes() - before, answer)


def _peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
