import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from lssvm_core import Ball, Box
from lssvm_core.lab import DataStudy, FunctionStudy

pytestmark = pytest.mark.filterwarnings("error")
plt.switch_backend("agg")
LINE = Box(-1, 1)


def draw(*figures):
    for figure in figures:
        figure.draw_without_rendering()
        plt.close(figure)


def open_arc(x):
    return np.where(abs(x[:, 0]) < 1, np.abs(1 - x[:, 0] ** 2) ** 0.5, np.nan)


@pytest.mark.parametrize(
    ("f", "alpha", "words"),
    [
        (lambda x: x[:, 0] > 0.3, 0.5, "goes beyond its theorems"),
        (lambda x: np.abs(x[:, 0]) ** 0.5, 1, "2α/(2α + d) is 0.67"),
        (open_arc, 1, "α ≈ 1.0"),
        (lambda x: np.sin(5 * x[:, 0]), 4, "analytic"),
        (lambda x: x[:, 0] ** 2, np.inf, "a polynomial"),
        (lambda x: np.full(len(x), 7), np.inf, "f is constant"),
        (lambda x: np.zeros(len(x)), np.inf, "f is constant"),
    ],
    ids=["jump", "cusp", "inside only", "analytic", "polynomial", "constant", "zero"],
)
def test_each_kind_of_function_is_measured_and_explained(f, alpha, words):
    study = FunctionStudy(f, LINE, sizes=[100, 3200], repeats=5)
    assert study.smoothness.alpha == pytest.approx(alpha, abs=0.03)
    assert words in study.explain_smoothness()
    shares = study.lemma_table().to_numpy()
    assert ((shares >= 0) & (shares <= 1 + 1e-6)).all()
    assert abs(study.curve.slope + study.predicted_exponent) < 0.1 + 3 * study.curve.stderr
    assert f"measured exponent is {-study.curve.slope:.2f}" in study.explain_rate()
    draw(study.plot_smoothness())


@pytest.mark.parametrize(("origin", "unit", "height"), [(1.7e9, 1e3, 1e12), (0, 1e-9, 1e-12)])
def test_units_and_amplitude_do_not_matter(origin, unit, height):
    def scaled(x):
        return height * (5 + np.abs((x[:, 0] - origin) / unit - 0.2))

    plain, other = (
        FunctionStudy(f, domain, sizes=[100, 400], repeats=2)
        for f, domain in [
            (lambda x: np.abs(x[:, 0] - 0.2), LINE),
            (scaled, Box(origin - unit, origin + unit)),
        ]
    )
    assert other.smoothness.alpha == pytest.approx(1.5, abs=1e-3)
    assert other.lemma_table().to_numpy() == pytest.approx(plain.lemma_table().to_numpy(), rel=1e-3)
    assert other.curve.mean_risks == pytest.approx(plain.curve.mean_risks, rel=1e-4)


def test_a_thin_box_far_from_the_origin():
    box = Box([1000, -0.001], [3000, 0.001])
    study = FunctionStudy(lambda x: np.where(box.contains(x), x[:, 1] > 0.0003, np.nan), box)
    assert study.smoothness.alpha == pytest.approx(0.5, abs=0.02)


def test_a_dome_defined_only_on_a_large_disc():
    def dome(x):
        return np.sqrt(400 - (x**2).sum(axis=1))

    study = FunctionStudy(dome, Ball(2, radius=20), sizes=[64, 512], repeats=2)
    assert study.smoothness.alpha == pytest.approx(1, abs=0.05)
    assert study.curve.slope < 0
    draw(study.plot_smoothness(), study.plot_rate())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3.0, LINE), "f must be a function"),
        ((np.sin, LINE), "f must map"),
        ((open_arc, Box(0, 2)), "f returned NaN"),
        ((open_arc, (0, 1)), "domain must be"),
        ((open_arc, Ball(4)), "domain"),
    ],
)
def test_bad_functions_and_domains_are_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        FunctionStudy(*arguments)


def table(dim, rows=250):
    rng = np.random.default_rng(dim)
    X = rng.uniform(-1, 1, (rows, dim))
    return X, np.sin(3 * X[:, 0]) + rng.normal(0, 0.1, rows)


@pytest.mark.parametrize("dim", [1, 2, 4])
def test_a_frame_in_its_own_units_gives_the_fit_of_clean_arrays(dim):
    X, y = table(dim)
    units = 1000.0 ** np.arange(1, dim + 1)
    frame = pd.DataFrame(1.7e9 + units * X).add_prefix("x").assign(price=1e6 + 500 * y)
    clean, study = DataStudy(X, y), DataStudy(frame, "price")
    found = (study.model.predict(1.7e9 + units * X) - 1e6) / 500
    assert found == pytest.approx(clean.model.predict(X), abs=1e-5)
    assert np.std(found - np.sin(3 * X[:, 0])) < 0.25
    assert "in the units of price" in study.explain()
    draw(study.plot_fit(), study.plot_validation())


def test_the_learning_curve_falls_to_the_noise():
    study = DataStudy(*table(1, rows=5000), max_rows=500)
    assert study.curve.index[-1] == 400 and "Of 5000 rows" in study.explain()
    assert study.curve.iloc[0] > study.curve.iloc[-1] == pytest.approx(0.1, rel=0.25)
    draw(study.plot_curve())


def test_a_constant_output_is_fitted_and_drawn():
    study = DataStudy(list(range(30)), [4] * 30)
    assert study.model.predict([[3.5]]) == pytest.approx(4)
    draw(study.plot_validation(), study.plot_fit())


@pytest.mark.parametrize(
    ("column", "y", "message"),
    [
        (["a"] * 30, "y", "column 'x' is"),
        ([np.nan] + [1] * 29, "y", "missing or infinite values in column 'x'"),
        (range(30), "z", "not among the columns"),
        (range(30), [1, 2], "y must have one value"),
    ],
)
def test_bad_tables_are_named(column, y, message):
    with pytest.raises((TypeError, ValueError), match=message):
        DataStudy(pd.DataFrame({"x": column, "y": range(30)}), y)
