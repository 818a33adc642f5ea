"""Readings at an end that the support leaves out, in `.at` and in exported code."""

import pytest

import symlik


def exported(result):
    namespace = {}
    exec(result.to_code(), namespace)
    return namespace


@pytest.mark.parametrize(
    ("law", "estimate"),
    [
        ("Exponential(mean=t)", 2),
        ("Rayleigh(t)", 10**0.5 / 3**0.5),
        ("Weibull(2, t)", 20**0.5 / 3**0.5),
        ("Gamma(1/2, scale=t)", 4),
        ("pdf(2x/t^2, 0 < x < t)", 4),
    ],
)
def test_a_reading_of_zero_counts_as_its_limit(law, estimate):
    result = symlik.estimate(f"x[i] ~ {law}", "t")
    assert float(result.at(x=[0, 2, 4]).estimate["t"]) == pytest.approx(estimate)
    assert exported(result)["estimate"]([0, 2, 4])["t"] == pytest.approx(estimate)


@pytest.mark.parametrize(
    ("law", "x"),
    [("Exponential(mean=t)", [0, 0]), ("Gamma(t, rate=1)", [0, 2]), ("LogNormal(t, sd=1)", [0, 2])],
)
def test_data_whose_limit_is_no_estimate_are_refused(law, x):
    result = symlik.estimate(f"x[i] ~ {law}", "t")
    with pytest.raises((symlik.InputError, symlik.Unsolved)):
        result.at(x=x)
    with pytest.raises(ValueError, match="> 0"):
        exported(result)["estimate"](x)


@pytest.mark.parametrize(
    ("h1", "h0"),
    [
        ("Exponential(mean=40)", "Exponential(mean=1)"),
        ("Rayleigh(40)", "Rayleigh(1)"),
        ("Gamma(3, scale=40)", "Gamma(3, scale=1)"),
        ("pdf(1/100, 0 < x < 100)", "pdf(1, 0 < x < 1)"),
        ("Exponential(mean=40)", "Normal(0, 1)"),
        ("HalfNormal(40)", "Uniform(0, 1)"),
    ],
)
def test_a_reading_of_zero_does_not_hide_a_target(h1, h0):
    rule = symlik.decide(f"x[i] ~ {h1}", f"x[i] ~ {h0}")
    decide = exported(rule)["decide"]
    assert (rule.at(x=[90, 90, 0]).declares, decide([90, 90, 0])) == ("H1", 1)
    assert (rule.at(x=[0, 0]).declares, decide([0, 0])) == ("H0", 0)


def _estimate(problem):
    return exported(symlik.derive(problem))["estimate"]


def test_the_end_of_an_empty_range_is_no_candidate():
    model = ["x ~ Laplace(a, 1)", "y[i] ~ Poisson(a + b)", "z ~ Exponential(rate=a/c)"]
    problem = {"model": model, "estimate": ["a", "b", "c"], "assume": "1/2 <= a <= 2", "prior": "c ~ Binomial(2, 1/3)"}
    assert _estimate(problem)(x=3, y=[5], z=0.25) == pytest.approx({"a": 2, "b": 3, "c": 1})


def test_rounding_error_near_an_open_end_is_no_mode():
    model = ["x[i] ~ Laplace(a, 1)", "y[i] ~ Binomial(5, a/b)", "z[i] ~ Binomial(5, a*b)"]
    with pytest.raises(ValueError, match="not attained"):
        _estimate({"model": model, "estimate": ["a", "b"]})(x=[1, -2, 0], y=[0, 0, 5], z=[0, 0, 0])
