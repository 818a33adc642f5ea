import math
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import symlik


def panels(**problem):
    (figure,) = symlik.derive(problem).figures()
    return figure.plot.panels


@pytest.mark.parametrize(
    ("problem", "top", "likelihood"),
    [
        ({"model": "k ~ Binomial(n, t)", "data": {"k": 3, "n": 10}}, 0.3, lambda t: stats.binom.pmf(3, 10, t)),
        ({"model": "k ~ Binomial(n, t)", "data": {"k": 0, "n": 4}}, 0, lambda t: (1 - t) ** 4),
        ({"model": "x[i] ~ Uniform(0, t)", "data": {"x": [0.1, 0.3]}}, 0.3, lambda t: (t >= 0.3) / t**2),
        ({"model": "x[i] ~ Normal(t, 1)", "data": {"x": [1e6] * 5000}}, 1e6, lambda t: np.exp(-2500 * (t - 1e6) ** 2)),
        ({"model": "k ~ DiscreteUniform(1, t)", "data": {"k": 12}}, 12, lambda t: (t >= 12) / t),
    ],
)
def test_the_likelihood_and_its_maximum(problem, top, likelihood):
    (panel,) = panels(estimate="t", **problem)
    (curve,), (mark,) = panel.series, panel.marks
    assert mark.x == pytest.approx(top)
    assert curve.ys == pytest.approx(likelihood(np.array(curve.xs)) / likelihood(top), abs=1e-5)
    assert min(curve.ys) < 0.2  # the window is wide enough to show it fall


def test_prior_likelihood_and_posterior():
    (panel,) = panels(model="k ~ Binomial(n, p)", estimate="p", prior="p ~ Beta(5, 5)", data={"k": 3, "n": 3})
    for series, (a, b) in zip(panel.series, [(8, 5), (4, 1), (5, 5)], strict=True):
        density = stats.beta.pdf(series.xs, a, b)
        assert series.ys == pytest.approx(density / density.max(), abs=1e-5)


def test_a_fitted_line():
    (panel,) = panels(model="y[i] ~ Normal(a + b*t[i], 1)", estimate=["a", "b"], data={"t": [0, 1, 3], "y": [1, 2, 7]})
    line, dots = panel.series
    assert line.ys == pytest.approx(np.polyval(np.polyfit(dots.xs, dots.ys, 1), line.xs))


@pytest.mark.parametrize(
    "problem",
    [
        {"h1": "k ~ Poisson(6)", "h0": "k ~ Poisson(2)", "pi0": "5/6"},
        {"h1": "x ~ Table(0: 0, 1: 0.1, 2: 0.9)", "h0": "x ~ Table(0: 0.5, 1: 0.3, 2: 0.2)"},
        {"h1": "x ~ Normal(80, sd=10)", "h0": "x ~ Normal(40, sd=20)", "pi1": "1/5"},
        {"h1": "x ~ Exponential(1)", "h0": "x ~ Uniform(0, 2)"},
        {"h1": "x[i] ~ Normal(55, sd=6), i = 1..9", "h0": "x[i] ~ Normal(50, sd=6), i = 1..9", "alpha": 0.01},
    ],
)
def test_the_shading_is_the_errors_and_the_rule_lies_on_the_roc(problem):
    errors = symlik.derive(problem).at()
    miss, false_alarm = float(errors.p_miss), float(errors.p_false_alarm)
    distributions, roc = panels(**problem)
    for series, error in zip(distributions.series, (miss, false_alarm), strict=True):
        shaded = np.array(series.ys) * series.shaded
        assert (shaded.sum() if series.kind == "bars" else np.trapezoid(shaded, series.xs)) == pytest.approx(
            error, abs=0.012
        )
    assert (roc.marks[0].x, roc.marks[0].y) == pytest.approx((false_alarm, 1 - miss), abs=1e-5)
    assert math.isclose(np.interp(false_alarm, roc.series[0].xs, roc.series[0].ys), 1 - miss, abs_tol=0.005)


@pytest.mark.parametrize(
    "problem",
    [
        {"model": "k ~ Binomial(n, p)", "estimate": "p"},
        {"model": "x[i] ~ Uniform(0, t)", "estimate": "t", "data": {"x": [0, 0]}},
        {"h1": "x ~ Normal(m, 1)", "h0": "x ~ Normal(0, 1)", "assume": "m > 0"},
    ],
)
def test_no_numbers_no_figure(problem):
    assert symlik.derive(problem).figures() == ()


def test_files_are_vector_and_repeatable(tmp_path):
    (figure,) = symlik.decide("k ~ Poisson(6)", "k ~ Poisson(2)").figures()
    files = figure.drawn("pdf", "svg")
    assert b"/Image" not in files["pdf"].replace(b"/ImageB", b"").replace(b"/ImageC", b"").replace(b"/ImageI", b"")
    assert b"<image" not in files["svg"]
    for form, content in files.items():
        figure.save(tmp_path / f"figure.{form}")
        assert (tmp_path / f"figure.{form}").read_bytes() == content
    with pytest.raises(symlik.InputError, match="pdf, svg or png"):
        figure.save(tmp_path / "figure.gif")


def test_a_write_up_does_not_load_matplotlib():
    code = "import symlik, sys; symlik.estimate('k ~ Poisson(r)', 'r', data={'k': 2}).to_latex(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "symlik.writeup.formats" in modules and not {"matplotlib", "markdown_it"} & set(modules)
