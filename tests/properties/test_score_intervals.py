"""The values that the score test accepts."""

import math

import pytest
from scipy import stats

import symlik

Z = stats.norm.isf(0.025)


def interval(model, name, **data):
    return list(map(float, symlik.estimate(model, name, level=0.95, interval="score").at(**data).interval[name]))


@pytest.mark.parametrize("k", [0, 3, 12])
def test_a_proportion_has_wilson_s(k):
    expected = stats.binomtest(k, 12).proportion_ci(method="wilson")
    assert interval("k ~ Binomial(n, p)", "p", k=k, n=12) == pytest.approx(list(expected), abs=1e-12)


@pytest.mark.parametrize("n", [2, 9])
def test_a_rate_stays_in_its_space(n):
    expected = [max(0, 1 - Z / math.sqrt(n)) / 2, (1 + Z / math.sqrt(n)) / 2]
    assert interval("x[i] ~ Exponential(rate=a)", "a", x=[2] * n) == pytest.approx(expected)


def test_a_support_that_moves_has_none():
    with pytest.raises(symlik.Unsolved, match="regular model"):
        interval("x[i] ~ Uniform(0, t)", "t", x=[1, 2])
