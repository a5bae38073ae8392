import numpy as np
import pytest

from lssvm_core import Ball, Box
from lssvm_core.besov import estimate_smoothness
from lssvm_core.extension import extend, reflection_rule

DOMAINS = [Box(2, 5), Box([0, -1], [1, 3]), Box.inscribed(3), Ball(1), Ball(2, 3), Ball(3)]


def only_inside(f, domain):
    return lambda x: np.where(domain.contains(x), f(x), np.nan)


@pytest.mark.parametrize("order", range(1, 11))
def test_rule_reproduces_powers(order):
    rates, weights = reflection_rule(order)
    assert weights @ np.vander(-rates, order) == pytest.approx(1, rel=1e-7)


@pytest.mark.parametrize("domain", DOMAINS, ids=repr)
def test_restricts_to_f_and_vanishes_outside_the_support(domain):
    def f(x):
        return np.cos(x.sum(axis=1))

    extension = extend(only_inside(f, domain), domain, 3)
    x = Box(domain.lower - domain.diameter, domain.upper + domain.diameter).sample(20_000, 0)
    values, inside = extension(x), domain.contains(x)
    assert inside.any() and np.array_equal(values[inside], f(x[inside]))
    assert not values[~extension.support.contains(x)].any()


@pytest.mark.parametrize("domain", DOMAINS, ids=repr)
def test_continues_a_polynomial_across_faces_and_corners(domain):
    def f(x):
        return (1 + x @ np.arange(1, domain.dim + 1)) ** 3

    x = domain.sample(20_000, 1)
    x = domain.center + 1.015 * (x - domain.center)
    assert not domain.contains(x).all()
    assert extend(only_inside(f, domain), domain, 4)(x) == pytest.approx(f(x), abs=1e-8)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_first_unmatched_derivative_sets_the_smoothness(order):
    extension = extend(lambda x: np.exp(x[:, 0]), Box(0, 1), order)
    found = estimate_smoothness(extension, Box(0.99, 1.01), order=5, t=[5e-4, 1e-3])
    assert found.alpha == pytest.approx(order + 0.5, abs=0.05)


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="order"):
        extend(np.sum, Box(0, 1), 0)
    with pytest.raises(TypeError, match="domain"):
        extend(np.sum, (0, 1), 2)
    with pytest.raises(ValueError, match="domain"):
        extend(np.sum, Ball(4), 2)
    with pytest.raises(ValueError, match="x must have shape"):
        extend(np.sum, Ball(2), 2)([[0.0]])
