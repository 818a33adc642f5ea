"""Answers that hold only under a condition: of one branch of a density, a sign, a slope, or a consistent estimate."""

import math

import pytest

import symlik

TWO_STAGES = {"model": ["m ~ Binomial(n, p)", "k ~ Binomial(m, q)"], "observe": "k"}
MOMENTS = {"model": "x[i] ~ Any(mu, variance=v)", "estimate": ["mu", "v"], "level": 0.95}
SHIFT = {"h0": "x ~ Normal(0, 1)", "h1": "x ~ Normal(1, 1)", "alpha": 0.05, "solve": "c"}


def text(problem):
    return " ".join(symlik.derive(problem).to_text().split())


def test_what_one_branch_of_a_mass_function_needs_is_not_asked_of_all_data():
    mass = "Piecewise((0^(4-k), p = 1), (binomial(4, k)*p^k*(1-p)^(4-k), True))"
    result = symlik.derive({"model": f"k ~ pmf({mass}, 0 <= k <= 4)", "estimate": "p", "assume": "0 <= p <= 1"})
    assert [float(result.at(k=k).estimate["p"]) for k in range(5)] == [0, 0.25, 0.5, 0.75, 1]


def test_a_thinned_binomial_count_is_binomial():
    result = symlik.derive(TWO_STAGES | {"estimate": "p"})
    assert "K ~ Binomial(n, pq)" in result.to_text()
    assert [float(result.at(n=10, q=0.5, k=k).estimate["p"]) for k in (0, 2, 7)] == [0, 0.4, 1]


def test_a_thinned_geometric_count_has_its_estimate_inside_the_space():
    result = symlik.derive({"model": ["z ~ Geometric(p)", "k ~ Binomial(z, 1/2)"], "observe": "k", "estimate": "p"})
    assert float(result.at(k=2).estimate["p"]) == pytest.approx(2 - math.sqrt(3))


@pytest.mark.parametrize("mu", [-1, -2])
def test_a_power_of_a_negative_base_need_not_have_a_limit(mu):
    result = symlik.derive({"model": "x[i] ~ Normal(mu, 1)", "find": "limit(E[prod(x)], n)"})
    assert [result.at(mu=small).found[0] for small in (-0.5, 0, 0.5)] == [0, 0, 0]
    with pytest.raises(symlik.Unsolved):
        result.at(mu=mu).found[0]


def test_an_empty_region_is_not_given_a_size():
    result = symlik.derive(SHIFT | {"region": "a*x > c"})
    assert float(result.at(a=-2).solved) == pytest.approx(2 * 1.6448536)
    with pytest.raises(symlik.InputError):
        result.at(a=0)


def test_a_wald_interval_needs_a_consistent_estimate_of_the_variance():
    assert "Wald" not in text(MOMENTS | {"estimator": {"mu": "mean(x)", "v": "x[1]^2"}})
    assert "Wald" in text(MOMENTS | {"estimator": {"mu": "mean(x)", "v": "sum((x[i] - mean(x))^2)/n"}})


def test_a_mixture_of_laws_that_are_known_by_two_moments_is_refused():
    with pytest.raises(symlik.InputError, match="only the mean and the variance"):
        symlik.derive({"model": "x ~ Mixture(w: Any(0, sd=1), 1 - w: Any(m, sd=2))", "find": "E[x]"})


@pytest.mark.parametrize(
    ("problem", "said", "unsaid"),
    [
        (
            {"model": "x[i] ~ Normal(mu, 1)", "estimate": "mu^2", "level": 0.9, "interval": "wald"},
            "Suppose that μ ≠ 0",
            "2μ ≠ 0",
        ),
        (
            {"model": "x[i] ~ Exponential(mean=m)", "estimate": "m", "level": 0.95, "interval": "score"},
            "≤ m ≤ x̄ √n/(√n - z_0.025)",
            "If n = z",
        ),
        (
            {"model": "x[i] ~ Normal(m, sd=s)", "estimate": ["m", "s"], "level": 0.95, "data": {"x": [2, 2, 2]}},
            "the interval is empty",
            "[0, 0]",
        ),
        (
            {"model": ["y = min(u, v)", "u ~ Exponential(rate=a)", "v ~ Exponential(rate=1)"], "estimate": "a"},
            "Exponential(rate a + 1)",
            "normal",
        ),
        (
            {"model": ["y = u + v", "u ~ Exponential(rate=a)", "v ~ Exponential(rate=1)"], "estimate": "a"},
            "a > 1 has exactly one solution",
            "e^y has exactly one",
        ),
        (
            {"h1": "k ~ Poisson(a)", "h0": "k ~ Poisson(1)", "rule": "minimax", "assume": "a > 1"},
            "before it is randomised",
            "+ c",
        ),
        ({"model": ["x[i] ~ Uniform(0, t*x[i-1])", "x[0] = 1"], "estimate": "t"}, "and 0 otherwise", "Hence"),
        ({"model": "x[i] ~ Any(0, variance=1)", "find": "E[1/x[1] | sum(1/x[i])]"}, "Not proved", "t/n"),
        (
            {"model": "k ~ Binomial(n, p)", "estimate": "p", "estimator": "(k + 2)/(n + 4)", "compare": "ml"},
            "Elsewhere inside the parameter space",
            "Otherwise the two",
        ),
    ],
)
def test_what_is_said(problem, said, unsaid):
    found = text(problem)
    assert said in found
    assert unsaid not in found


@pytest.mark.parametrize(
    ("null", "space", "rule"),
    [("t < 1", "t <= 0 or t >= 1", None), ("t <= 0", "abs(t) >= 1", None), ("t = 0", "t = 0 or t >= 1", "wald")],
)
def test_a_null_is_not_judged_at_a_point_that_the_space_leaves_out_or_isolates(null, space, rule):
    problem = {"model": "x[i] ~ Normal(t, 1)", "null": null, "assume": space, "alpha": 0.1}
    assert symlik.derive(problem | ({"rule": rule} if rule else {})).status == "unproved"


def test_a_weighted_loss_needs_a_finite_risk():
    problem = {"model": "x[i] ~ Uniform(0, t)", "prior": "t ~ improper(1/t, t > 0)", "estimate": "t", "method": "bayes"}
    assert "If n ≤ 3, the posterior risk is infinite" in text(problem | {"loss": "(t_hat - t)^2*t"})
