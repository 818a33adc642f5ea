"""The model-written cases in tests/cases, and a slice of the generated models."""

import tomllib
from pathlib import Path

import pytest
import sympy

import symlik
from tests.estimation.generating import judge

CASES = tomllib.loads((Path(__file__).parents[1] / "cases" / "estimation.toml").read_text(encoding="utf-8"))["case"]


def agrees(estimate, expected):
    return {name: float(estimate[name]) for name in expected} == pytest.approx(expected, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case):
    result = symlik.derive(case["problem"])
    assert result.status == "proved"
    for expect in case["expect"]:
        if expect.get("refused"):
            with pytest.raises(symlik.InputError):
                result.at(expect["at"])
            continue
        found = result.at(expect["at"])
        assert found.outcome == expect["outcome"]
        assert agrees(found.estimate, expect.get("estimate", {}))
        if "among" in expect and not found.ties:
            assert len(found.maximisers) == len(expect["among"])
            assert all(any(agrees(point, wanted) for point in found.maximisers) for wanted in expect["among"])
        for name, ends in expect.get("between", {}).items():
            assert list(map(float, found.ties[name])) == pytest.approx(ends)
        if "estimate" in expect and not any(isinstance(value, list) for value in expect["at"].values()):
            values = {sympy.Symbol(name): sympy.Rational(str(value)) for name, value in expect["at"].items()}
            assert agrees(
                {name: formula.subs(values) for name, formula in result.estimator.items()}, expect["estimate"]
            )


@pytest.mark.parametrize("seed", range(1000, 1040))
def test_generated_model_agrees_with_brute_force(seed):
    _, disagreements, _ = judge(seed)
    assert disagreements == []
