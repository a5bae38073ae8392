from math import gamma, pi

import numpy as np
import pytest

from lssvm_core import Ball, Box
from lssvm_core.domains import WholeSpace
from lssvm_core.quadrature import quadrature


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("axis", [0, -1])
def test_ball_rule_gives_the_fourth_moment(dim, axis):
    ball = Ball(dim, radius=2)
    points, weights = quadrature(ball, 9)
    exact = 3 / 4 * pi ** (dim / 2) / gamma(dim / 2 + 3) * 2 ** (dim + 4)
    assert weights @ points[:, axis] ** 4 == pytest.approx(exact, rel=1e-12)
    assert ball.contains(points).all()


@pytest.mark.parametrize("nodes", [12, 50])
def test_box_rule_integrates_an_exponential(nodes):
    points, weights = quadrature(Box([0, 1], [1, 3]), nodes)
    exact = (np.e - 1) * (np.exp(6) - np.exp(2)) / 2
    assert weights @ np.exp(points @ [1, 2]) == pytest.approx(exact, rel=1e-12)


def test_whole_space_uses_its_support():
    points, weights = quadrature(WholeSpace(Box(-7, 7)), 64)
    assert weights @ np.exp(-(points[:, 0] ** 2)) == pytest.approx(pi**0.5)


@pytest.mark.parametrize("nodes", [0, 2.5, 10**4])
def test_bad_node_counts_are_refused(nodes):
    with pytest.raises((ValueError, TypeError), match="nodes"):
        quadrature(Box.inscribed(3), nodes)
