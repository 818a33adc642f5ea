"""Readings at an end that the support leaves out, in `.at` and in exported code."""

import math
from dataclasses import replace

import pytest

import symlik
from symlik.analysis.charts.cells import Interval
from symlik.analysis.maxima.records import Choice, Peak, Search
from symlik.export.routines.modes import level_with_end
from symlik.inference.estimate.record import Case
from symlik.kernel.expr import ONE, ZERO, sym
from symlik.kernel.expr.conditions import TRUE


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


def test_the_end_of_an_empty_range_is_no_candidate():
    result, a, y = symlik.estimate("y ~ Normal(a, 1)", "a"), sym("a"), sym("y")
    height = -((a - y) ** 2)
    at_zero, beyond = Peak((Choice(a, ZERO),), -(y**2)), Search(a, Interval(ONE, y, True, True), height)
    result.record = replace(result.record, cases=(Case(TRUE, (at_zero,), False, (beyond,)),))
    estimate = exported(result)["estimate"]
    assert (estimate(-2), estimate(3)) == ({"a": 0}, {"a": 3})


def test_rounding_error_near_an_open_end_is_no_mode():
    assert level_with_end(lambda x: -x * x, 5e-9, math.nan, 0, 1, -1) == pytest.approx(0)
    assert level_with_end(lambda x: math.log(x) - x / 5e-9, 5e-9, math.nan, 0, 1, -1) == -math.inf
    assert level_with_end(lambda x: -math.log1p((x - 1e9) ** 2), 1e9, math.nan, -math.inf, math.inf, 1) == -math.inf
