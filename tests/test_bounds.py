import numpy as np
import pytest
from scipy.stats import chi

from lssvm_core import Ball, Box, bounds


@pytest.mark.parametrize(
    ("dim", "expected"),
    [(1, [3.595769, 19.574615, 151.001149]), (2, [5.506628, 41.053026, 394.517005])],
)
def test_lemma_1_constant(dim, expected):
    ball = Ball(dim, 2.0)
    found = [bounds.lemma_1_constant(r, 2, ball) * ball.volume for r in (1, 2, 3)]
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(("order", "q", "dim"), [(1, 1, 1), (3, 1.5, 2), (4, 4, 3)])
def test_both_constants_against_scipy(order, q, dim):
    cube, k = Box([0] * dim, [2] * dim), np.arange(30)
    plain = chi(dim).expect(lambda s: (1 + s) ** (order * q))
    improved = (k[1:] ** order @ np.diff(chi(dim).cdf(k))) ** q
    assert improved < plain
    assert bounds.lemma_1_constant(order, q, cube) * 2**dim == pytest.approx(plain)
    assert bounds.lemma_1_constant(order, q, cube, True) * 2**dim == pytest.approx(improved)


def test_the_other_bounds():
    unit = np.pi**-0.5
    assert bounds.lemma_2_bound(4, 2) == 30
    assert bounds.lemma_2_bound(4, 0) == 0
    assert bounds.lemma_3_bound(3, 4 * unit, 3, 0.5) == pytest.approx(28)
    assert bounds.loss_bound(3, 2, 5) == 6400
    assert bounds.loss_bound(1, 1, 0.5) == 4
    assert bounds.eq_10_bound(unit / 2, 3, 3, 5) == pytest.approx(120)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: bounds.lemma_1_constant(2, 0.5, Box(0, 1)), "q must"),
        (lambda: bounds.lemma_1_constant(2, 500, Box(0, 1)), "q must"),
        (lambda: bounds.lemma_1_constant(0, 2, Box(0, 1)), "order"),
        (lambda: bounds.lemma_2_bound(2, -1), "l2_norm"),
        (lambda: bounds.lemma_3_bound(2, 0, 1), "width"),
        (lambda: bounds.eq_10_bound(1, 1.5), "dim"),
        (lambda: bounds.loss_bound(2, np.nan), "bound"),
    ],
)
def test_bad_input_is_named(call, name):
    with pytest.raises((TypeError, ValueError), match=name):
        call()
