"""The working that a solution shows, and what a later part of an exercise takes from an earlier one."""

import math

import pytest

import symlik

WAITS = {"model": "x[i] ~ Exponential(rate=a)", "assume": "n >= 2", "let": "T = sum(x[i])"}
NORMAL = {"model": "x[i] ~ Normal(mu, variance=v)", "assume": "n >= 2", "let": "S = sum((x[i] - mean(x))^2)"}
PAIR = {"model": ["x ~ Normal(a, 1)", "y ~ Normal(b, 1)"], "estimate": ["a", "b"]}
COIN = {"model": "k ~ Binomial(n, p)", "prior": "p ~ Beta(2, 2)"}


def text(problem):
    return " ".join(symlik.derive(problem).to_text().split())


def in_parts(problem, *parts):
    return text(problem | {"parts": [{"statement": "Do it."} | part for part in parts]})


def test_the_model_and_a_law_are_given_once():
    whole = in_parts(
        WAITS, {"find": ["law(T)", "complete(T)"], "unknown": "a"}, {"estimate": "q = P(x[1] > 1)", "method": "umvue"}
    )
    assert whole.count("Suppose that") == whole.count("Write") == whole.count("As a sum of independent terms") == 1
    assert "We have seen that T ~ Gamma(n, rate a)" in whole


def test_a_posterior_is_derived_once():
    whole = in_parts(COIN, {"estimate": "p", "method": "bayes"}, {"find": "E[p^2 | k]"})
    assert whole.count("By Bayes'") == 1
    assert "We have seen that, given K = k, p ~ Beta(k + 2, n - k + 2)" in whole


def test_a_part_with_another_model_takes_nothing_from_the_last():
    parts = [{"model": f"x[i] ~ {law}", "find": "law(sum(x[i]))"} for law in ("Poisson(m)", "Geometric(p)")]
    whole = in_parts({}, *parts)
    assert whole.count("Suppose that") == 2 and "We have seen" not in whole


@pytest.mark.parametrize(
    ("problem", "said", "unsaid"),
    [
        (NORMAL | {"estimate": "v", "estimator": "S/n", "show": "bias"}, "S/v ~ χ", "Write W"),
        (NORMAL | {"find": "Var(S)"}, "S/v ~ χₙ₋₁²", "X₁⁴"),
        (WAITS | {"find": "E[x[1]/T]"}, "Beta(1, n - 1)", "E[X₁²]"),
        (WAITS | {"estimate": "q = P(x[1] > 1)", "method": "umvue"}, "(1 - 1/T)^(n-1)", "e^(n ln"),
        (
            {"model": "x[i] ~ pdf(exp(-(x[i] - mu)/b)/b, x[i] >= mu)", "assume": ["b > 0", "n >= 2"]}
            | {"estimate": ["mu", "b"], "show": "bias"},
            "Xᵢ - μ ~ Exponential",
            "μ̂ ~",
        ),
        ({"model": "x[i] ~ Uniform(a, b)", "assume": "n >= 2", "estimate": ["a", "b"]}, "as a → b", "a → 0"),
        (NORMAL | {"estimate": "v", "show": "sufficiency"}, "Σᵢ (Xᵢ - μ)² is sufficient", "(2μ)"),
        ({"model": WAITS["model"], "estimate": "a", "method": "umvue", "data": {"x": [3]}}, "n ≥ 2", "Example"),
        (
            {
                "model": "x[i] ~ Normal(mu, sd=s)",
                "prior": "(mu, s) ~ Jeffreys",
                "estimate": ["mu", "s"],
                "method": "bayes",
            },
            "not all equal",
            "n = 1",
        ),
        (
            {"model": "x ~ Normal(b, 1)", "prior": ["b ~ Normal(a, 1)", "a ~ Normal(0, 1)"], "estimate": ["a", "b"]},
            "π(b | a)",
            "Independently",
        ),
        (
            {"model": "x[i] ~ Uniform(0, t)", "assume": "t >= 1", "estimate": "t", "show": "asymptotics"},
            "Suppose that t > 1",
            "Not proved",
        ),
        (WAITS | {"model": "x[i] ~ Bernoulli(p)", "find": "E[x[1]*(1 - x[2]) | T]"}, "t(n - t)/(n(n - 1))", "t = 0"),
        ({"model": "x[i] ~ Uniform(0, t)", "null": "t >= 10", "alpha": 0.05}, "0.05(10/t)^n", "The power is P("),
        ({"model": "x[i] ~ pdf(exp(t - x[i]), x[i] >= t)", "null": "t <= 1", "alpha": 0.05}, "(ln 20)/n", "^(-1/n)"),
        ({"model": "x[i] ~ Rayleigh(s)", "find": "law(sum(x[i]^2)/s^2)"}, "Xᵢ² ~ Exponential", "Gamma"),
        (
            {"model": "k ~ Poisson(a)", "prior": "a ~ Jeffreys", "estimate": "a", "method": "bayes"},
            "I(a) =",
            "Not proved",
        ),
        (
            COIN | {"estimate": "m = 1/p", "method": "bayes", "show": "posterior", "data": {"n": 9, "k": 4}},
            "E[1/p | k]",
            "the posterior is Beta",
        ),
        (
            {"model": ["x ~ Binomial(m, p)", "y ~ Binomial(n, q)"], "estimate": "d = p - q", "level": 0.9}
            | {"interval": "wald"},
            "p̂(1 - p̂)/m + q̂(1 - q̂)/n",
            "p̂²/m",
        ),
        (PAIR | {"assume": "a = 2*b"}, "Substitute this b into ℓ", "holding b fixed"),
        (PAIR | {"assume": "a = c*b"}, "The constraint gives a = bc", "positive only"),
        (
            {"model": "x[i] ~ Uniform(c*t, t)", "assume": "t > 0", "estimate": "t", "show": "bias"},
            "If c ≥ 0, as a random variable",
            "As a random variable",
        ),
        (
            {"model": "x[i] ~ Normal(mu, 1)", "assume": "mu >= 0", "estimate": "mu", "level": 0.9}
            | {"interval": "upper", "data": {"x": [-3, -4]}},
            "the interval is empty",
            "[0, 0]",
        ),
        (
            {"model": "x ~ Normal(mu, 1)", "estimate": "q = c*mu", "level": 0.9, "data": {"x": 0, "c": -1}},
            "that c < 0",
            "c > 0",
        ),
        ({"model": "y[i] ~ Normal(b*t[i], 1)", "estimate": "b", "method": "umvue"}, "Σᵢ tᵢ² ≠ 0", "Not proved"),
        (
            {"model": "x ~ Normal(c*t, 1)", "prior": "t ~ Flat", "estimate": "t", "method": "bayes"},
            "that c ≠ 0. By Bayes' rule",
            "Otherwise",
        ),
        ({"model": "x[i] ~ Exponential(1)", "find": "E[x[1] | x[1] + x[2] = c]"}, "only if c > 0", "Not proved"),
        ({"model": "x[i] ~ Bernoulli(p)", "find": "E[x[1] | x[2] = 1]"}, "= 1] = p", "apart"),
        (
            {"h1": "x ~ Exponential(mean=a)", "h0": "x ~ Exponential(mean=b)", "assume": "a > b", "rule": "minimax"},
            "if and only if x > c",
            "x > r",
        ),
        ({"model": "x[i] ~ Pareto(t, 1)", "estimate": "t"}, "The derivative is positive", "minᵢ xᵢ > 0"),
        (
            {"model": "k ~ Binomial(n, 1 - (1 - p)^20)", "assume": "0 <= p <= 1", "estimate": "p"},
            "(1 - k/n)^(1/20)",
            "numer",
        ),
        (
            {"h0": "x[i] ~ Rayleigh(1)", "h1": "x[i] ~ Rayleigh(2)", "alpha": 0.1}
            | {"region": "max(x) > c", "solve": "c", "assume": "c > 0"},
            "c = √(-2 ln(1 - 0.9^(1/n)))",
            "numerically",
        ),
        ({"model": "x[i] ~ Exponential(rate=a)", "estimate": "a", "data": {"x": [1.3, 2.71, 0.4]}}, "≈ 0.6803", "/147"),
    ],
)
def test_what_a_solution_says(problem, said, unsaid):
    assert said in text(problem) and unsaid not in text(problem)


def test_a_law_under_a_prior_is_not_recalled_without_it():
    first = {"find": "law(sum(x[i]))", "prior": "a ~ Gamma(1, rate=1)"}
    assert "We have seen" not in in_parts({"model": "x[i] ~ Poisson(a)"}, first, {"estimate": "a", "level": 0.9})


def test_a_part_that_returns_to_a_setting_states_it_again():
    laws = ["Poisson(a)", "Exponential(rate=a)", "Poisson(a)"]
    whole = in_parts({}, *[{"model": f"x ~ {law}", "find": f"E[x^{k}]"} for k, law in enumerate(laws, 1)])
    assert whole.count("Suppose that X ~ Poisson(a)") == 2


def test_an_estimator_that_is_found_only_in_a_special_case_is_unproved():
    problem = {"model": "x[i] ~ Normal(a*b, variance=a^2)", "assume": "a > 0", "estimate": "a", "method": "umvue"}
    assert symlik.derive(problem).status == "unproved"


def test_the_best_unbiased_deviation_about_a_known_mean():
    result = symlik.derive({"model": "x[i] ~ Normal(mu, sd=s)", "estimate": "s", "method": "umvue"})
    assert float(result.at(x=[1, 2, 4], mu=2).estimate["s"]) == pytest.approx(math.sqrt(5 / 2) * math.gamma(3 / 2))
