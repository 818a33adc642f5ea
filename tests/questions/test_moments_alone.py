"""Laws of which only two moments are known, and moments that come from a recurrence."""

import pytest
import sympy
from scipy import stats

import symlik

SAMPLE = "x[i] ~ Any(mu, sigma)"


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("E[sum((x[i] - mean(x))^2)]", 36),
        ("Var(sum(i*x[i]))", 9 * 55),
        ("Cov(x[1], mean(x))", 9 / 5),
        ("solve(E[b*(x[1] + x[2] - 2*x[3])^2] = sigma^2, b)", 1 / 6),
        ("argmin(E[(c*sum(x) - mu)^2], c)", 4 / (9 + 5 * 4)),
    ],
)
def test_what_two_moments_give(question, expected):
    result = symlik.find(SAMPLE, question)
    assert float(result.at(mu=2, sigma=3, n=5).found[0]) == pytest.approx(expected)
    assert "∫" not in result.to_text() and "g(" not in result.to_text()


@pytest.mark.parametrize(
    "question",
    ["P(x[1] > mu)", "P(x[1] = x[2])", "E[x[1]^3]", "Var(x[1]^2)", "law(mean(x))", "E[max(x)]", "sufficient(mean(x))"],
)
def test_what_they_do_not(question):
    assert symlik.derive({"model": SAMPLE, "unknown": "mu", "find": question}).status == "unproved"


def test_there_is_no_posterior():
    assert (
        symlik.derive({"model": "x ~ Any(t, 1)", "prior": "t ~ Normal(0, 1)", "find": "E[t | x]"}).status == "unproved"
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"estimate": "mu"},
        {"estimate": "mu", "estimator": "mean(x)", "compare": "umvue"},
        {"estimate": "mu", "estimator": "mean(x)", "show": "information"},
        {"estimate": "mu", "estimator": "mean(x)", "level": 0.9, "interval": "exact"},
        {"null": "mu = 0"},
    ],
)
def test_what_needs_a_likelihood_is_refused(keys):
    with pytest.raises(symlik.InputError, match="no likelihood"):
        symlik.derive({"model": SAMPLE} | keys)


def test_least_squares_through_the_origin():
    model = ["y[i] = a*t[i] + w[i]", "w[i] ~ Any(0, sigma)"]
    result = symlik.derive({"model": model, "estimate": "a", "estimator": "sum(t[i]*y[i])/sum(t[i]^2)"})
    at = result.at(t=[1, 2], a=5, sigma=3)
    assert at.bias["a"] == 0 and float(at.variance["a"]) == pytest.approx(9 / 5) and "g(" not in result.to_text()


def test_the_best_linear_estimator():
    problem = {
        "model": "x ~ Any(t, variance=2)",
        "prior": "t ~ Any(1, variance=6)",
        "estimate": "t",
        "method": "linear",
    }
    at = symlik.derive(problem).at(x=5)
    assert at.estimate["t"] == 4 and float(at.bayes_risk["t"]) == 1.5


@pytest.mark.parametrize(("N", "m", "n"), [(20, 7, 5), (10, 8, 6), (5, 5, 2), (1, 1, 1), (0, 0, 0)])
def test_a_hypergeometric_count(N, m, n):
    result = symlik.find("k ~ Hypergeometric(N, m, n)", ["E[k]", "Var(k)"])
    expected = stats.hypergeom(N, m, n).stats() if N > 1 else (N, 0)
    assert list(map(float, result.at(N=N, m=m, n=n).found)) == pytest.approx(list(map(float, expected)))


def test_a_beta_binomial_count_has_closed_forms():
    result = symlik.find("k ~ BetaBinomial(n, a, b)", ["E[k]", "E[k^3]"])
    assert not any(formula.has(sympy.Sum) for formula in result.found)
    assert float(result.at(n=6, a=2, b=0.5).found[1]) == pytest.approx(stats.betabinom(6, 2, 0.5).moment(3))


def test_capture_and_recapture_by_moments():
    assert symlik.estimate("s ~ Hypergeometric(N, 100, 100)", "N", method="moments").at(s=80).estimate["N"] == 125
