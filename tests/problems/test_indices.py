"""Items other than x[i], ranges other than 1..n, and the index as a covariate."""

from fractions import Fraction

import pytest
import sympy

import symlik

X = [1, 3, 8, 4]


def exported(result):
    code = {}
    exec(result.to_code("python"), code)
    return code["estimate"]


@pytest.mark.parametrize(
    ("formula", "more", "value"),
    [
        ("-Sum((x[j] - t)^2, (j, 0, n - 1))", {}, 4),
        ("-Sum((x[j] - t)^2, (j, 0, n))", {}, 4),
        ("-Sum((x[j] - t)^2, (j, 1, n)) - x[0]^2", {}, 5),
        ("-Sum((x[j] - t)^2, (j, 2, n))", {}, 5),
        ("-Sum((x[j] - t*j)^2, (j, 0, n - 1))", {}, Fraction(31, 14)),
        ("-Sum((x[i] - t*x[i - 1])^2, (i, 1, n))", {}, Fraction(59, 74)),
        ("-Sum((x[i + 1] - t*x[i])^2, (i, 1, n))", {}, Fraction(59, 74)),
        ("-Sum((x[i] - t*x[i - 1])^2, (i, 2, n))", {}, Fraction(59, 74)),
        ("-Sum((x[i] - t*x[i - 2])^2, (i, 1, n))", {}, 2),
        ("-Sum((x[2*i] - t)^2, (i, 1, n))", {}, Fraction(7, 2)),
        ("-Sum((x[2*i] - x[2*i - 1] - t)^2, (i, 1, n))", {}, -1),
        ("-Sum(i*(x[n - i] - t)^2, (i, 1, n))", {}, Fraction(33, 10)),
        ("-(x[1] - t)^2 - (x[n] - t)^2", {}, Fraction(5, 2)),
        ("-(x[0] - t)^2 - (x[3] - t)^2", {}, Fraction(5, 2)),
        ("-Sum((x[i] - t)^2, (i, 1, m)) - Sum((x[i] - t)^2, (i, 1, n))", {"m": 2}, Fraction(10, 3)),
    ],
)
def test_the_data_are_listed_from_the_first_index(formula, more, value):
    result = symlik.estimate(log_likelihood=formula, estimate="t")
    assert result.at(x=X, **more).estimate["t"] == value
    assert exported(result)(x=X, **more)["t"] == pytest.approx(value)


def test_a_sympy_answer_keeps_the_callers_indices():
    x, (j, n), t = sympy.IndexedBase("x", positive=True), sympy.symbols("j n", integer=True), sympy.Symbol("t")
    likelihood = sympy.Product(t * sympy.exp(-t * x[j]), (j, 0, n - 1))
    result = symlik.estimate(likelihood=likelihood, estimate=t, assume="t > 0")
    assert result.estimator[t] == n / sympy.Sum(x[j], (j, 0, n - 1))
    with pytest.raises(symlik.InputError, match="positive"):
        result.at(x=[-1, 2])


@pytest.mark.parametrize(
    ("formula", "values", "need"),
    [
        ("-sum((x[i] - t)^2) - (x[3] - t)^2", {"x": [1, 2]}, "n ≥ 3"),
        ("-(x[n - 1] - t)^2 - (x[n] - t)^2", {"x": [1]}, "n ≥ 2"),
        ("-sum((x[i] - t)^2) - (x[m] - t)^2", {"x": X, "m": 0}, "m ≥ 1"),
        ("-Sum((x[2*i] - t)^2, (i, 1, n))", {"x": [1, 2, 3]}, "no whole `n`"),
    ],
)
def test_values_that_would_be_read_outside_are_refused(formula, values, need):
    result = symlik.estimate(log_likelihood=formula, estimate="t")
    with pytest.raises(symlik.InputError, match=need):
        result.at(values)
    with pytest.raises(ValueError, match="required"):
        exported(result)(**values)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("-Sum((x[i^2] - t)^2, (i, 1, n))", "index of `x` is not supported"),
        ("-Sum((x[i/2] - t)^2, (i, 1, n))", "index of `x` is not supported"),
        ("-Sum((x[k[i]] - t)^2, (i, 1, n))", "index of `x` is not supported"),
        ("-Sum((x[i] - t)^2, (i, -n, n))", "before the start"),
        ("-Sum((x[i] - t*Sum(x[j], (j, 1, i)))^2, (i, 1, n))", "depends on the index `i`"),
        ("-Sum((x[i] - t)^2, (i, 0, n - 1)) - (mean(x[i]) - t)^2", "needs its range"),
        ("-Sum((x[i] - t*Piecewise((x[i - 1], i > 1), (0, True)))^2, (i, 1, n))", "condition on the index"),
        ("-sum(x[i]) + x[t]", "in an index of `x`"),
    ],
)
def test_an_index_that_cannot_be_kept_in_its_sample_is_refused(formula, cause):
    with pytest.raises(symlik.InputError, match=cause):
        symlik.estimate(log_likelihood=formula, estimate="t")


@pytest.mark.parametrize(("term", "place"), [("x[i - 1]", "before the start"), ("x[i + 1]", "beyond the end")])
def test_a_rule_cannot_read_outside_its_sample(term, place):
    with pytest.raises(symlik.InputError, match=place):
        symlik.decide("x[i] ~ Normal(1, 1)", "x[i] ~ Normal(0, 1)", region=f"sum(x[i]*{term}) > 0")


def test_what_holds_of_some_items_is_not_taken_to_hold_of_others():
    formula = "Sum(log(x[i]), (i, 1, n)) - Sum((abs(x[i]) - t)^2, (i, 0, n))"
    assert symlik.estimate(log_likelihood=formula, estimate="t").at(x=[-4, 1, 1]).estimate["t"] == 2


def test_the_mean_of_part_of_a_sample_is_spelt_out():
    formula = "-Sum((x[i] - t)^2, (i, 1, m)) - 2*Sum((x[i] - t)^2, (i, 1, n))"
    assert "mx̄" not in symlik.estimate(log_likelihood=formula, estimate="t").to_text()


def test_a_change_point_is_not_taken_for_a_flat_likelihood():
    result = symlik.estimate(log_likelihood="-Sum(x[i]^2, (i, 1, m)) - Sum((x[i] - 5)^2, (i, m + 1, n))", estimate="m")
    assert result.status == "unproved"


@pytest.mark.parametrize(
    ("model", "more", "estimate"),
    [
        ("x[i] ~ Normal(A + B*i, 1)", {}, {"A": Fraction(1, 2), "B": Fraction(7, 5)}),
        ("x[i] ~ Poisson(A*i)", {}, {"A": Fraction(8, 5)}),
        ("x[i] ~ Exponential(mean=A*i)", {}, {"A": Fraction(37, 24)}),
        ("x[i] ~ Uniform(0, A*i)", {}, {"A": Fraction(8, 3)}),
        ("x[i] ~ Normal(A*r^i, 1)", {"r": -1}, {"A": Fraction(-1, 2)}),
        ("x[i] ~ Normal(A*cos(w*i), 1)", {"w": 0}, {"A": 4}),
    ],
)
def test_the_index_as_a_covariate(model, more, estimate):
    result = symlik.estimate(model, list(estimate))
    assert dict(result.at(x=X, **more).estimate) == estimate
    assert exported(result)(x=X, **more) == pytest.approx(estimate)
    for formula in result.estimator.values():
        assert not {"i", "j"} & {str(symbol) for symbol in formula.free_symbols}


def test_observations_on_a_line_leave_no_residual():
    result = symlik.estimate("x[i] ~ Normal(A + B*i, sigma)", ["A", "B", "sigma"])
    assert result.at(x=[1, 2, 3]).outcome == "none"


def test_no_case_depends_on_the_index():
    assert symlik.estimate("x[i] ~ Bernoulli(p*i)", "p").at(x=[1, 0, 1]).estimate["p"] == Fraction(1, 3)


def test_a_signal_that_may_vanish():
    result = symlik.decide("x[i] ~ Normal(A*cos(w*i), 1)", "x[i] ~ Normal(0, 1)", alpha=0.05)
    assert result.status == "proved"
    assert float(result.at(A=1, w=0, n=4).p_miss) == pytest.approx(0.361240)


def test_bounds_on_both_sides_keep_their_range():
    likelihood = "Product(indicator(x[j] <= t)*indicator(x[j] >= -t)/t, (j, 0, n - 1))"
    assert symlik.estimate(likelihood=likelihood, estimate="t", assume="t > 0").at(x=[-5, 1, 2]).estimate["t"] == 5


def test_terms_that_vanish_in_part_of_a_sample_are_said_of_that_part():
    result = symlik.estimate(log_likelihood="-Sum((x[i] - t*x[i - 1])^2, (i, 2, n))", estimate="t")
    assert "every xᵢ₋₁" not in result.to_text()
