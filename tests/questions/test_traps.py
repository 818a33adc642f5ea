"""Questions on which a plausible shortcut gives a false answer. The values were worked out by hand."""

import math
import re
from collections import Counter

import pytest

import symlik
from tests.claims.generated import faults_of

NORMALS = ["x ~ Normal(0, 1)", "y ~ Normal(0, 1)"]
NESTED = ["x ~ Normal(0, 1)", "y ~ Normal(x, 1)"]
DICE = ["x ~ DiscreteUniform(1, 6)", "y ~ DiscreteUniform(1, 6)"]
CLAIMS = ["N ~ Poisson(a)", "x[i] ~ Exponential(rate=b), i = 1..N"]
COINS = {"model": "x[i] ~ Bernoulli(p)", "prior": "p ~ Uniform(0, 1)"}
ENDS = {"model": "x[i] ~ Uniform(a, b)", "let": ["L = min(x)", "M = max(x)"]}
NUMBERS = [
    (ENDS, "Var(x[1] | L, M)", {"n": 4, "a": 0, "b": 5, "L": 1, "M": 4}, 3 / 2),
    ({"model": [*NORMALS, "w ~ Normal(0, 1)"]}, "E[x | x + y = 1, x + w = 5]", {}, 2),
    ({"model": "x[i] ~ Poisson(a)"}, "E[x[1]*x[2] | sum(x) = 3]", {"n": 4, "a": 1}, 6 / 16),
    ({"model": "x[i] ~ Exponential(1), i = 1..3"}, "Cov(median(x), max(x))", {}, 1 / 9 + 1 / 4),
    ({"model": NORMALS}, "law(x/y)", {"t": 2}, 1 / (5 * math.pi)),
    ({"model": "x[i] ~ Uniform(0, t)"}, "limit(P(n*(t - max(x)) > 1), n)", {"t": 2}, math.exp(-1 / 2)),
    ({"model": "x[i] ~ Exponential(rate=r)"}, "limit(n*Var(1/mean(x)), n)", {"r": 3}, 9),
    ({"model": "k ~ Binomial(3, 1/2)"}, "E[1/k | k > 0]", {}, 29 / 42),
    ({"model": "x ~ Exponential(rate=a)"}, "law(x - 3 | x > 3)", {"a": 2, "t": 1}, 2 * math.exp(-2)),
    ({"model": "x[i] ~ Poisson(a)"}, "law(x[1] | sum(x) = 2)", {"n": 2, "t": 0}, 1 / 4),
    ({"model": "x[i] ~ Exponential(1)"}, "quantile(x[1], 1/4 | sum(x) = 2)", {"n": 2}, 1 / 2),
    ({"model": "x[i] ~ Normal(x_1, 1)"}, "E[x[1]^2 | sum(x) = 0]", {"x_1": 1, "n": 2}, 1 / 2),
    ({"model": NESTED}, "E[E[y | x = c]]", {"c": 3}, 3),
    ({"model": NESTED}, "E[c*y | x = c]", {"c": 3}, 9),
    ({"model": NORMALS}, "E[x | x + y] + E[x | x - y]", {"x": 3, "y": 1}, 3),
    ({"model": NORMALS}, "E[x + y | 2 = x]", {}, 2),
    ({"model": DICE}, "E[x | max(x, y) = 4]", {}, 22 / 7),
    ({"model": ["v ~ InverseGamma(a, 1)", "x ~ Normal(0, variance=v)"]}, "E[x]", {"a": 0.75}, 0),
    ({"model": "x ~ Normal(0, 1)"}, "E[x | max(x, 0) = 0]", {}, -math.sqrt(2 / math.pi)),
    ({"model": "(x, y) ~ pdf(1/pi, x^2 + y^2 < 1)"}, "E[y^2 | x]", {"x": 0.6}, 0.64 / 3),
    ({"model": "(x[i], y[i]) ~ pdf(x + y, 0 < x < 1 and 0 < y < 1)"}, "Cov(mean(x), mean(y))", {"n": 2}, -1 / 288),
    ({"model": CLAIMS}, "Var(sum(x))", {"a": 3, "b": 2}, 1.5),
    (COINS, "E[p | sum(x) = 3]", {"n": 5}, 4 / 7),
    (COINS, "P(x[2] = 1 | x[1] = 1)", {"n": 5}, 2 / 3),
    ({"model": "x[i] ~ Uniform(0, t)", "prior": "t ~ Pareto(1, 2)"}, "E[t | max(x) = 2]", {"n": 2}, 8 / 3),
    ({"model": "k ~ Binomial(n, p)", "prior": "p ~ Jeffreys", "estimate": "p"}, "E[p | k]", {"n": 4, "k": 1}, 0.3),
]
VERDICTS = [
    (
        {"model": ["x[i] ~ Normal(0, 1)", "y ~ Normal(x[1], 1)"], "assume": "n > 2"},
        "independent(x[1], x[2] + y)",
        False,
    ),
    ({"model": "x[i] ~ Poisson(a)"}, "independent(x[1], x[2])", True),
    ({"model": "x ~ Normal(0, sd=s)", "estimate": "s"}, "sufficient(|x|)", True),
    ({"model": "x[i] ~ Uniform(a - b, a + b)", "estimate": "a,b"}, "complete(min(x), max(x))", True),
    ({"model": "(x, y) ~ pdf(4*x*y, 0 < x < 1 and 0 < y < 1)"}, "independent(x, y)", True),
    ({"model": NORMALS}, "independent(x/y, x^2 + y^2)", True),
    ({"model": ["x ~ Uniform(0, t)", "y ~ Uniform(0, 2*t)"], "estimate": "t"}, "minimal(max(x, y/2))", True),
]
RATIO = ["x ~ Normal(0, 1)", "u ~ Uniform(0, 1)"]
NOT_DERIVED = [
    ({"model": ["v ~ InverseGamma(1/2, 1/2)", "x ~ Normal(0, variance=v)"]}, "E[x]"),  # it is Cauchy
    ({"model": RATIO}, "E[x/u]"),
    ({"model": CLAIMS}, "E[sum(x)/N]"),  # N may be 0
    ({"model": CLAIMS, "assume": "N >= 1"}, "E[sum(x)]"),  # which is not what the model says
    ({"model": RATIO}, "E[(x/u + 1)^3]"),
    ({"model": "x[i] ~ Cauchy(0, 1)"}, "E[x[1] - mean(x)]"),  # 0 if n = 1
    ({"model": "k ~ Binomial(n, p)", "prior": "p ~ Uniform(0, 2)"}, "E[p | k]"),
    ({"model": "x ~ Normal(m, 1)", "prior": "m ~ Flat", "estimate": "m"}, "P(0 < x < 1)"),
    ({"model": "x ~ Normal(0, 1)"}, "quantile(x, x)"),
    ({"model": "x[i] ~ Censored(Exponential(rate=r), d[i])", "estimate": "r"}, "sufficient(sum(x))"),
    ({"model": "x[i] ~ Censored(Exponential(rate=r), d[i])", "estimate": "r"}, "E[d[1]]"),
    ({"model": ["x ~ Normal(a, 1)", "y ~ Normal(b, 1)"], "estimate": "a,b"}, "sufficient(x - y, x^2 - y^2)"),  # it is
    ({"model": "x ~ DiscreteUniform(1, N)", "estimate": "N", "assume": "N > 1"}, "complete(x)"),  # it is not
]


@pytest.mark.parametrize(("problem", "question", "values", "answer"), NUMBERS, ids=[row[1] for row in NUMBERS])
def test_a_number(problem, question, values, answer):
    result = symlik.derive(problem | {"find": question})
    assert float(result.at(values).found[0]) == pytest.approx(answer)
    assert list(faults_of(result.document(), Counter())) == []


@pytest.mark.parametrize(("problem", "question", "answer"), VERDICTS, ids=[row[1] for row in VERDICTS])
def test_true_or_false(problem, question, answer):
    assert symlik.derive(problem | {"find": question}).found == [answer]


@pytest.mark.parametrize(("problem", "question"), NOT_DERIVED, ids=[row[1] for row in NOT_DERIVED])
def test_no_answer_is_given_without_a_proof(problem, question):
    with pytest.raises(symlik.Unsolved):
        symlik.derive(problem | {"find": question}).found[0]


@pytest.mark.parametrize(
    ("model", "question", "values"),
    [
        ("x ~ Uniform(0, 1)", "E[x | x = 2]", {}),
        ("x[i] ~ Uniform(0, 1)", "E[x[1] | max(x) = 2]", {"n": 3}),
        (NORMALS, "E[y | x = 1, x = 2]", {}),
        (NORMALS, "E[x | a*x = 1]", {"a": 0}),
        (["m ~ Poisson(1)", "k ~ Binomial(m, 1/2)", "y ~ Normal(k, 1)"], "E[y | m, k]", {"m": 1, "k": 3}),
    ],
)
def test_what_is_given_is_impossible(model, question, values):
    with pytest.raises(symlik.InputError, match="impossible|probability 0"):
        symlik.find(model, question).at(values).found[0]


@pytest.mark.parametrize(
    ("model", "question", "step"),
    [
        ("x[i] ~ Uniform(0, t)", "E[x[1] | max(x)]", "cut off there"),
        ("x[i] ~ Poisson(a)", "P(x[1] = 0 | sum(x))", "plus the rest"),
        ("x[i] ~ Poisson(a)", "E[x[1] | sum(x)]", "exchangeable"),
        (["x ~ Uniform(0, 1)", "y ~ Uniform(0, 1)"], "law(x*y)", "distribution function"),
        (["x ~ Exponential(rate=a)", "y ~ Exponential(rate=b)"], "P(x < y)", r"P(X < Y \mid X)"),
        (DICE, "P(x = 6 | x + y >= 10)", "The variable $X + Y$ has"),  # which is not its law given the event
    ],
)
def test_the_step_that_gives_the_answer_is_shown(model, question, step):
    assert step in symlik.find(model, question).to_markdown()


def test_a_witness_is_stated_for_the_sizes_at_which_it_holds():
    text = symlik.estimate("x[i] ~ Uniform(t, t + 1)", "t", find="sufficient(mean(x))").to_markdown()
    assert "Suppose first that $n > 2$" in text
    assert "The same answer holds whenever $n \\ge 2$" in text


@pytest.mark.parametrize(
    ("statistic", "name"),
    [("x[1]/sqrt(mean(y^2))", "t"), ("mean(x^2)/mean(y^2)", "F"), ("sum((x[i] - mean(x))^2)", "chi|ChiSquared")],
)
def test_a_classical_law_is_named(statistic, name):
    text = symlik.find(["x[i] ~ Normal(0, 1)", "y[j] ~ Normal(0, 1), j = 1..m"], f"law({statistic})").to_latex()
    assert re.search(rf"boxed.*\\sim.*({name}|StudentT)", text)


def test_the_greater_of_two_normals_has_a_density():
    result = symlik.find([*NORMALS, "z = max(x, y)"], "law(z)")
    assert float(result.at(z=0).found[0]) == pytest.approx(1 / math.sqrt(2 * math.pi))
    assert r"P(\max(X, Y) \le z)" in result.to_latex()


def test_a_distribution_function_is_multiplied_out():
    assert "= 1 - e^{-2t}" in symlik.find("x ~ pdf(2x, 0 < x < 1)", "law(-log(x))").to_latex()


def test_a_name_for_one_variable_may_be_given():
    result = symlik.find(NESTED, "E[y | T]", let="T = x")
    assert result.at(T=2).found == result.at(x=2).found == [2]


@pytest.mark.parametrize(
    ("model", "question"),
    [
        (["N ~ Poisson(2)", "k ~ Binomial(N, p)"], "E[k/N]"),
        ("x ~ Poisson(2)", "E[(x^2 + x)/x]"),
        ("x ~ Normal(a, 1)", "E[exp(log(x))]"),
        ("x ~ Normal(a, 1)", "law(log(x))"),
    ],
)
def test_a_formula_that_may_have_no_value_has_no_mean_and_no_law(model, question):
    assert str(symlik.find(model, question).found) == "[nan]"


def test_an_event_may_keep_a_divisor_from_0():
    assert str(symlik.find(["N ~ Poisson(2)", "k ~ Binomial(N, p)"], "E[k/N | N > 0]").found) == "[p]"
