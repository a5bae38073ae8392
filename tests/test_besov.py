import numpy as np
import pytest

from lssvm_core import Ball, Box
from lssvm_core.besov import besov_seminorm, estimate_smoothness
from lssvm_core.domains import WholeSpace


def indicator(x):
    return (x[:, 0] > 0) & (x[:, 0] < 1)


@pytest.mark.parametrize("q", [1, 2, np.inf])
def test_seminorm_of_an_indicator(q):
    # ω_1(t)² = 2 min(t, 1), and α = 1/4.
    exact = 2**0.5 * (1 if q == np.inf else (8 / q) ** (1 / q))
    found = besov_seminorm(indicator, 0.25, WholeSpace(Box(0, 1)), q=q, t_min=2.0**-40)
    assert found == pytest.approx(exact, rel=2e-3)


def test_seminorm_grows_without_bound_beyond_the_smoothness():
    coarse, fine = (besov_seminorm(indicator, 0.75, Box(-1, 0.5), t_min=t) for t in (1e-2, 1e-6))
    assert fine / coarse == pytest.approx(10, rel=1e-3)


@pytest.mark.parametrize(("dim", "power"), [(1, 0.25), (1, 1), (1, 2.5), (2, 0.5)])
def test_cusps_have_smoothness_power_plus_half_the_dimension(dim, power):
    found = estimate_smoothness(lambda x: np.linalg.norm(x - 0.1, axis=1) ** power, Ball(dim))
    assert found.status == "measured"
    assert found.alpha == pytest.approx(power + dim / 2, abs=0.03)
    assert found.local_slopes == pytest.approx(found.alpha, abs=0.05)


@pytest.mark.parametrize("frequency", [0.05, 5])
def test_analytic_functions_saturate(frequency):
    found = estimate_smoothness(lambda x: np.cos(frequency * x[:, 0]), Box(-1, 1))
    assert found.status == "saturated" and "saturates" in str(found)


@pytest.mark.parametrize("coefficients", [[0], [3], [1e9, 0, -1e9, 0]])
def test_polynomials_are_recognised(coefficients):
    found = estimate_smoothness(lambda x: np.polyval(coefficients, x[:, 0]), Box(-1, 1))
    assert (found.status, found.alpha) == ("polynomial", np.inf)


def test_brownian_samples_have_smoothness_one_half():
    path = np.random.default_rng(0).standard_normal(50_000).cumsum()
    assert estimate_smoothness(path, Box(0, 1)).alpha == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("bad", [{"alpha": 0}, {"q": -1}, {"t_min": 0}, {"p": 0}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} "):
        besov_seminorm(indicator, **{"alpha": 1, "domain": Box(0, 1)} | bad)
