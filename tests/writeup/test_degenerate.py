"""What is said of problems at the edge of the theory: moving supports, ranks that are not full, and constants of 0."""

import math

import pytest

import symlik

LINEAR = {"model": "y ~ Normal(X*b, covariance=v*I)", "shapes": {"y": "n", "X": "n, p", "b": "p"}}
F_TEST = LINEAR | {"unknown": ["b", "v"], "alpha": 0.05}
TIED = {**LINEAR, "shapes": LINEAR["shapes"] | {"A": "q, p", "d": "q"}, "assume": "A*b = d", "estimate": ["b", "v"]}
SAMPLE = {"model": "x[i] ~ Normal(m, covariance=S)", "shapes": {"x": "3", "m": "3", "S": "3, 3"}}
PAIR = SAMPLE | {"model": "x[i] ~ Normal(m, covariance=S), i = 1..2"}
NOISE = {"h0": "y ~ Normal(0, covariance=C)", "shapes": {"y": "n", "C": "n, n"}}
BAYES = {"model": "x ~ Normal(t, 1)", "estimate": "t", "prior": "t ~ Normal(0, 1)", "method": "bayes"}
SPREADS = {name: f"x ~ Normal(0, sd={sd})" for name, sd in zip("ABC", (1, 2, "s"), strict=True)}


def text(problem):
    return " ".join(symlik.derive(problem).to_text().split())


@pytest.mark.parametrize(
    ("problem", "said", "unsaid"),
    [
        ({"model": "k ~ Binomial(N, 1/2)", "null": "N <= 5", "alpha": 0.05}, "if k ≥ 5", "K = 5"),
        ({"model": "k ~ Bernoulli(p)", "null": "p = 1/3", "alpha": 0.05}, "has no sample", "Wilks"),
        ({"model": "k ~ Binomial(3, p)", "null": "p <= 1/2", "alpha": 0.05}, "randomised at the edge", "Not proved"),
        (F_TEST | {"null": ["b[1] = 0", "b[2] = 0", "b[1] = b[2]"]}, "F_(2,n-p)", "are dependent"),
        (F_TEST | {"null": "b[2] <= 0", "alpha": 0.7}, "Not proved", "reject"),
        (F_TEST | {"null": "b = 0", "data": {"X": [[1, 2]] * 3, "y": [5, 2, 1]}}, "1 degree of freedom", "Not proved"),
        (TIED | {"show": "bias"}, "If A has full row rank", "Not proved"),
        (PAIR | {"null": "m = 0", "unknown": ["m", "S"]}, "no such test", "F_("),
        (PAIR | {"estimate": ["m", "S"], "show": "bias"}, "there is no estimate", "bias"),
        (SAMPLE | {"null": "m = 0", "unknown": ["m", "S"]}, "suppose that n > 3", "Not proved"),
        (
            {"model": "y ~ Normal(m, covariance=v*I)", "estimate": ["m", "v"], "shapes": {"y": "n", "m": "n"}},
            "there is no estimate",
            "v̂",
        ),
        (
            LINEAR | {"shapes": {"y": "2", "X": "2, 3", "b": "3"}, "estimate": "b", "show": "bias"},
            "are dependent",
            "full column rank",
        ),
        (LINEAR | {"estimate": "b", "estimator": "inv(X'*X + k*I)*X'*y"}, "can be inverted", "Not proved"),
        (NOISE | {"h1": NOISE["h0"]}, "p_miss = 1", "Q("),
        ({"hypotheses": SPREADS}, "Suppose that 1 < s < 2.", "ln(s³"),
        (
            {"h1": "x ~ Normal(c, 1)", "h0": "x ~ Normal(b, 1)", "rule": "minimax", "assume": "c > b"},
            "(b + c)/2",
            "exp((c₁",
        ),
        ({"h1": "x ~ Bernoulli(p)", "h0": "x ~ Bernoulli(1/2)", "alpha": 0.05}, "The likelihood ratio is", "•"),
        ({"model": "x[i] ~ Bernoulli(p)", "find": "E[x[1] | c*sum(x[i])]"}, "If c = 0 and t = 0", "1{"),
        ({"model": "x ~ Normal(0, 1)", "find": "Corr(x, c*x)"}, "Hence, if c ≠ 0,", "√(c²)"),
        (
            {"model": "x[i] ~ Uniform(0, t)", "find": "P(max(x) > c)", "assume": "c > 0"},
            "Suppose first that c ≤ t",
            "du = 0",
        ),
        (BAYES | {"loss": "max(a*(t_hat - t), b*(t - t_hat))"}, "posterior b/(a + b)-quantile", "either"),
        (
            BAYES | {"model": "x ~ Exponential(mean=t)", "prior": "t ~ InverseGamma(1/2, 1)"},
            "variance is infinite",
            "Not proved",
        ),
        (
            {"model": "x[i] ~ Normal(c*t, variance=t)", "estimate": "t", "method": "moments", "show": "asymptotics"},
            "N(0, t/c²)",
            "no moments",
        ),
    ],
)
def test_what_is_said(problem, said, unsaid):
    assert said in text(problem) and unsaid not in text(problem)


@pytest.mark.parametrize(
    ("model", "null", "alpha", "counts"),
    [
        ("k ~ Binomial(N, 1/2)", "N <= 5", 0.05, range(9)),
        ("k ~ DiscreteUniform(1, N)", "N <= 20", 0.05, range(18, 24)),
        ("k ~ Hypergeometric(10, m, 4)", "m <= 2", 0.15, range(5)),
    ],
)
def test_the_region_and_the_code_reject_beyond_the_null_s_support(model, null, alpha, counts):
    result, code = symlik.test(model, null, alpha=alpha), {}
    exec(result.to_code(), code)
    (k,) = result.region.free_symbols
    for count in counts:
        assert bool(result.region.subs(k, count)) == bool(code["decide"](count)) == result.at(k=count).rejects
    assert result.at(k=counts[-1]).rejects


def test_exported_code_takes_an_empty_cell():
    result, code = symlik.test(["x ~ Binomial(10, p)", "y ~ Binomial(10, q)"], "p = q", alpha=0.05), {}
    exec(result.to_code(), code)
    statistic = 2 * (10 * math.log(1 / 0.7) + 6 * math.log(0.6 / 0.3) + 4 * math.log(0.4 / 0.7))
    assert code["statistic"](0, 6) == pytest.approx(statistic)


def test_a_linear_form_may_be_constant():
    result = symlik.find("y ~ Normal(0, covariance=I)", ["P(a'*y > 0)", "P(a'*y >= 0)"], shapes={"y": "n", "a": "n"})
    assert result.at(a=[0, 0]).found == [0, 1] and result.at(a=[0, 3]).found == [0.5, 0.5]


@pytest.mark.parametrize(
    "keys", [{"null": ["b[1] = 0", "b[1] = 1"]}, {"assume": ["b[1] = 0", "b[1] = 1"], "estimate": "b"}]
)
def test_equations_that_contradict_one_another_are_refused(keys):
    with pytest.raises(symlik.InputError, match="contradict"):
        symlik.derive(LINEAR | keys)
