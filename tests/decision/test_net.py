"""A fault of the engine ends as `unproved`."""

from dataclasses import replace

import pytest

import symlik
from symlik.inference.decide import solving
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import Disagreement
from symlik.kernel.expr.conditions import negate

PAIRS = [
    {"h1": "x ~ Normal(m, 1)", "h0": "x ~ Normal(0, 1)", "assume": "m > 0", "pi0": "2/3"},
    {"h1": "x[i] ~ Poisson(6)", "h0": "x[i] ~ Poisson(2)"},
    {"h1": "x[i] ~ Exponential(rate=1)", "h0": "x[i] ~ Exponential(rate=2)", "alpha": 0.1},
]


def shifted(case):
    (x,) = {part for part in case.region.walk() if part.value == "x"}
    return replace(case, region=substitute(case.region, {x: x + 1}) if x.op == "sym" else negate(case.region))


def swapped(case):
    return replace(case, errors=replace(case.errors, miss=1 - case.errors.miss))


@pytest.mark.parametrize("fault", [shifted, swapped])
@pytest.mark.parametrize("problem", PAIRS, ids=["normal", "counts", "size"])
def test_the_net_catches(monkeypatch, problem, fault):
    merged = solving.merged
    monkeypatch.setattr(solving, "merged", lambda *arguments: tuple(map(fault, merged(*arguments))))
    with pytest.warns(Disagreement):
        result = symlik.derive(problem)
    assert result.status == "unproved" and "failed a check" in " ".join(result.to_text().split())


def test_an_end_of_a_support_may_go_either_way():
    assert symlik.decide("x ~ Pareto(3/2, 2)", "x ~ Normal(0, sd=5/2)", alpha=0.1).status == "proved"
