import numpy as np
import pytest

from lssvm_core import Ball, Box
from lssvm_core.extension import extend
from lssvm_core.lemmas import measure_lemmas


def bell(x):
    return np.exp(-(x**2).sum(axis=1))


def test_every_side_for_a_bell_that_dies_out_inside_the_domain():
    domain = Box(-30, 30)
    sides = measure_lemmas(bell, domain, order=2, widths=0.5)
    # The extension adds two squeezed mirror images of the bell, far from the domain.
    mass, extension = (0.5 * np.pi**0.5) ** 0.5, extend(bell, domain, 2)
    x, h = np.linspace(-61, 61, 4096, retstep=True)
    values, w = extension(x[:, None]), 2 * np.pi * np.fft.fftfreq(len(x), h)
    power = h / len(x) * np.abs(np.fft.fft(values)) ** 2
    expected = [
        [0.005678622098 / 60, 19.574615 / 60 * power @ (2 * np.sin(w / 8)) ** 4],
        [(power @ (2 - np.exp(-3 * w**2 / 32)) ** 2) ** 0.5 / mass, 3 * power.sum() ** 0.5 / mass],
        [2 / 1.125**0.5 - 1 / 1.5**0.5, 3],
    ]
    np.testing.assert_allclose(np.array(list(sides.values()))[..., 0], expected, rtol=2e-4)


def test_a_function_that_exists_only_on_a_disc():
    def dome(x):
        return np.sqrt(1 - (x**2).sum(axis=1).clip(max=1))

    sides = measure_lemmas(dome, Ball(2), order=1, widths=[0.3], nodes=128)
    assert 0 < sides["lemma-1"].measured < sides["lemma-1"].bound
    assert sides["lemma-2"].measured == pytest.approx(sides["lemma-2"].bound, rel=1e-12)


@pytest.mark.parametrize("widths", [[], [0.1, -1], [[0.1]], [np.nan], [1e-9]])
def test_bad_widths_are_named(widths):
    with pytest.raises(ValueError, match="widths"):
        measure_lemmas(bell, Box(0, 1), 2, widths)
