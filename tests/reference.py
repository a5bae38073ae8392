"""The exact minimiser, by a route that shares no code with the package."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve


def kernel(A, B, width):
    A, B = np.asarray(A, np.longdouble), np.asarray(B, np.longdouble)
    squares = sum((a[:, None] - b) ** 2 for a, b in zip(A.T, B.T, strict=True))
    return np.exp(-squares / np.longdouble(width) ** 2)


def exact(X, y, width, lam, Z):
    """Return the predictions at Z and the RKHS norm, refined in extended precision."""
    gram, shift = kernel(X, X, width), len(X) * lam
    factor = cho_factor(gram.astype(float) + shift * np.eye(len(X)))
    weights = np.zeros(len(X), np.longdouble)
    for _ in range(3):
        weights += cho_solve(factor, (y - gram @ weights - shift * weights).astype(float))
    norm = np.sqrt(max(weights @ gram @ weights, 0))
    return (kernel(Z, X, width) @ weights).astype(float), float(norm)


def queries(X, width, rng):
    """Return points of the data, near it, in the band outside it, and far away."""
    dim = X.shape[1]
    spreads = np.repeat([0, 0.3, 1, 3, 10, 1e6], 30)[:, None]
    return X[rng.integers(len(X), size=180)] + width * spreads * rng.normal(size=(180, dim))


def assert_exact(model, X, y, truth=None):
    """Hold a fitted LSSVM to its promise; ``truth`` is an equivalent smaller sample."""
    sites, values = truth or (X, y)
    Z = queries(sites, model.width, np.random.default_rng(0))
    expected, norm = exact(sites, values, model.width, model.lam, Z)
    tolerance = 1e-8 * np.abs(y).max()
    np.testing.assert_allclose(model.predict(Z), expected, rtol=0, atol=tolerance)
    np.testing.assert_allclose(model.rkhs_norm_, norm, rtol=1e-8, atol=tolerance)
