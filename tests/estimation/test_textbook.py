"""Problems against answers that were worked out separately, in closed form or by SciPy. Model-labelled."""

from math import e, exp, log, pi, sqrt
from statistics import fmean as mean

import numpy as np
import pytest
from scipy import optimize, special, stats

import symlik

X = [0.3, 0.8, 0.55, 0.9]
T = [1.2, 3.4, 0.7, 2.2, 5.1]
R = [-1.3, 0.4, 2.2, 0.9, 3.5]
K = [3, 1, 4, 2, 1]
SPREAD = [0, 1, 9, 2, 15]
LOGS = [log(t) for t in T]
NONE, SEVERAL, REFUSED = "none", "several", "refused"


def argmax(loglik, start):
    """Nelder-Mead, polished by a root of the numerical gradient."""
    found = optimize.minimize(
        lambda v: -loglik(*v), start, method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-13}
    )
    steps = 1e-5 * np.eye(len(start))
    return optimize.root(lambda v: [loglik(*(v + h)) - loglik(*(v - h)) for h in steps], found.x).x


def logistic_regression(a, b):
    return stats.bernoulli.logpmf([0, 1, 1, 0, 1], special.expit(a + b * np.array(T))).sum()


def named(names, values):
    return dict(zip(names.split(), values, strict=True))


def solution(equation, low, high):
    return optimize.brentq(equation, low, high, xtol=1e-14)


def problem(model, estimate, assume=(), **more):
    return {"model": model, "estimate": estimate.split(), "assume": assume, **more}


t, r, k, x = map(np.array, (T, R, K, X))
CORE = {
    "maxwell": (
        problem("x[i] ~ pdf(sqrt(2/pi)*x^2*exp(-x^2/(2a^2))/a^3, x > 0)", "a", "a > 0"),
        [({"x": T}, {"a": sqrt(mean(t**2) / 3)})],
    ),
    "lomax-shape": (
        problem("x[i] ~ pdf(theta/(1+x)^(theta+1), x > 0)", "theta", "theta > 0"),
        [({"x": T}, {"theta": 1 / mean(np.log(1 + t))}), ({"x": [-1]}, REFUSED)],
    ),
    "reciprocal-power": (
        problem("x[i] ~ pdf(x^((1-theta)/theta)/theta, 0 < x < 1)", "theta", "theta > 0"),
        [({"x": X}, {"theta": -mean(np.log(x))})],
    ),
    "shifted-power": (
        problem("x[i] ~ pdf((a+1)*x^a, 0 <= x <= 1)", "a", "a > -1"),
        [({"x": X}, {"a": -1 - 1 / mean(np.log(x))}), ({"x": [1, 1]}, NONE)],
    ),
    "odds": (
        problem("k ~ Binomial(n, t/(1+t))", "t", "t >= 0"),
        [({"k": 3, "n": 10}, {"t": 3 / 7}), ({"k": 0, "n": 2}, {"t": 0}), ({"k": 2, "n": 2}, NONE)],
    ),
    "log-odds": (
        problem("x[i] ~ Bernoulli(exp(b)/(1+exp(b)))", "b"),
        [({"x": [1, 0, 0]}, {"b": -log(2)}), ({"x": [1, 1]}, NONE), ({"x": [0]}, NONE)],
    ),
    "failures-before-success": (
        problem("k ~ pmf((1-q)*q^k, k >= 0)", "q"),
        [({"k": 3}, {"q": 0.75}), ({"k": 0}, {"q": 0})],
    ),
    "negative-binomial-sample": (
        problem("x[i] ~ NegativeBinomial(r, p)", "p"),
        [({"x": K, "r": 2}, {"p": 10 / 21}), ({"x": [0, 0], "r": 3}, {"p": 1})],
    ),
    "randomised-response": (
        problem("k ~ Binomial(n, 1/4 + p/2)", "p", "0 <= p <= 1"),
        [({"k": 4, "n": 10}, {"p": 0.3}), ({"k": 1, "n": 10}, {"p": 0}), ({"k": 9, "n": 10}, {"p": 1})],
    ),
    "signal-over-background": (
        problem("x[i] ~ Poisson(s + b)", "s", ["s >= 0", "b > 0"]),
        [({"x": K, "b": 1}, {"s": 1.2}), ({"x": K, "b": 3}, {"s": 0}), ({"x": [0], "b": 1}, {"s": 0})],
    ),
    "gumbel-location": (
        problem("x[i] ~ pdf(exp(-(x-mu) - exp(-(x-mu))))", "mu"),
        [({"x": R}, {"mu": -log(mean(np.exp(-r)))})],
    ),
    "two-linked-exponentials": (
        problem(["x[i] ~ Exponential(rate=r)", "y[j] ~ Exponential(rate=2r), j = 1..m"], "r"),
        [({"x": T, "y": X}, {"r": 9 / (sum(T) + 2 * sum(X))})],
    ),
    "double-window": (
        problem("x[i] ~ Uniform(theta, 2*theta)", "theta"),
        [({"x": [3, 4, 5]}, {"theta": 2.5}), ({"x": [1, 2]}, {"theta": 1}), ({"x": [1, 3]}, REFUSED)],
    ),
    "two-level-density": (
        problem("x[i] ~ pdf(Piecewise((theta, x < 1), (1 - theta, True)), 0 < x < 2)", "theta", "0 <= theta <= 1"),
        [({"x": [0.2, 1.5, 1.7]}, {"theta": 1 / 3}), ({"x": [0.5]}, {"theta": 1})],
    ),
    "exponential-with-exponential-prior": (
        problem("x[i] ~ Exponential(rate=r)", "r", prior="r ~ Exponential(rate=c)"),
        [({"x": T, "c": 2}, {"r": 5 / (sum(T) + 2)})],
    ),
}
ADVANCED = {
    "inverse-gaussian": (
        problem("x[i] ~ InverseGaussian(mu, lambda)", "mu lambda"),
        [({"x": T}, {"mu": mean(T), "lambda": 1 / (mean(1 / t) - 1 / mean(T))}), ({"x": [2, 2]}, NONE)],
    ),
    "lognormal": (
        problem("x[i] ~ LogNormal(mu, sigma)", "mu sigma"),
        [({"x": T}, {"mu": mean(LOGS), "sigma": np.std(LOGS)}), ({"x": [3, 3]}, NONE)],
    ),
    "two-parameter-exponential": (
        problem("x[i] ~ pdf(exp(-(x-a)/b)/b, x >= a)", "a b", "b > 0"),
        [({"x": R}, {"a": -1.3, "b": mean(R) + 1.3}), ({"x": [1, 1]}, NONE)],
    ),
    "uniform-both-ends": (
        problem("x[i] ~ Uniform(a, b)", "a b"),
        [({"x": R}, {"a": -1.3, "b": 3.5}), ({"x": [2]}, NONE)],
    ),
    "uniform-centre-and-width": (
        problem("x[i] ~ Uniform(m - h, m + h)", "m h"),
        [({"x": R}, {"m": 1.1, "h": 2.4}), ({"x": [2, 2]}, NONE)],
    ),
    "constant-variation": (
        problem("x[i] ~ Normal(theta, sd=theta)", "theta"),
        [({"x": R}, {"theta": (sqrt(mean(R) ** 2 + 4 * mean(r**2)) - mean(R)) / 2}), ({"x": [0, 0]}, NONE)],
    ),
    "power-function-both": (
        problem("x[i] ~ pdf(a*x^(a-1)/b^a, 0 < x <= b)", "a b", ["a > 0", "b > 0"]),
        [({"x": T}, {"b": 5.1, "a": 1 / (log(5.1) - mean(LOGS))}), ({"x": [4, 4]}, NONE)],
    ),
    "uniform-with-pareto-prior": (
        problem("x[i] ~ Uniform(0, theta)", "theta", prior="theta ~ Pareto(c, a)"),
        [({"x": T, "c": 2, "a": 1}, {"theta": 5.1}), ({"x": T, "c": 7, "a": 3}, {"theta": 7})],
    ),
    "trials-with-poisson-prior": (
        problem("k ~ Binomial(N, p)", "N", "0 < p < 1", prior="N ~ Poisson(m)"),
        [({"k": 3, "p": 0.5, "m": 5}, {"N": 5}), ({"k": 3, "p": 0.5, "m": 4}, SEVERAL)],
    ),
    "variance-with-inverse-gamma-prior": (
        problem("x[i] ~ Normal(mu, variance=v)", "mu v", prior="v ~ InverseGamma(a, b)"),
        [({"x": R, "a": 2, "b": 1}, {"mu": mean(R), "v": (5 * np.var(R) + 2) / 11})],
    ),
    "plane": (
        problem("y[i] ~ Normal(a*u[i] + b*w[i], 1)", "a b"),
        [({"y": R, "u": T, "w": K}, named("a b", np.linalg.lstsq(np.c_[t, k], r, rcond=None)[0]))],
    ),
}
FRONTIER = {
    "logarithmic-series": (
        problem("x[i] ~ pmf(-p^x/(x*log(1-p)), x >= 1)", "p", "0 < p < 1"),
        [({"x": K}, {"p": solution(lambda p: -p / ((1 - p) * log(1 - p)) - 2.2, 0.01, 0.99)}), ({"x": [1]}, NONE)],
    ),
    "mixing-weight": (
        problem("x[i] ~ pdf(w*exp(-x) + (1-w)*2*exp(-2x), x > 0)", "w", "0 <= w <= 1"),
        [
            (
                {"x": X + [2]},
                named(
                    "w",
                    argmax(lambda w: sum(log(w * e**-v + (1 - w) * 2 * exp(-2 * v)) for v in X + [2]), [0.5]).clip(
                        0, 1
                    ),
                ),
            ),
            ({"x": [0.1, 0.2]}, {"w": 0}),
        ],
    ),
    "beta-both": (
        problem("x[i] ~ Beta(a, b)", "a b"),
        [({"x": X}, named("a b", stats.beta.fit(X, floc=0, fscale=1)[:2])), ({"x": [0.3, 0.3]}, NONE)],
    ),
    "gumbel-both": (
        problem("x[i] ~ pdf(exp(-(x-mu)/s - exp(-(x-mu)/s))/s)", "mu s", "s > 0"),
        [({"x": R}, named("mu s", stats.gumbel_r.fit(R))), ({"x": [1, 1]}, NONE)],
    ),
}
FRONTIER |= {
    "logistic-regression": (
        problem("y[i] ~ Bernoulli(1/(1 + exp(-a - b*t[i])))", "a b"),
        [
            ({"y": [0, 1, 1, 0, 1], "t": T}, named("a b", argmax(logistic_regression, [0, 0]))),
            ({"y": [1], "t": [2]}, NONE),
            ({"y": [0, 1, 0, 1, 1], "t": T}, NONE),
            ({"y": [1, 1, 0, 0], "t": [1, 2, 2, 3]}, NONE),
        ],
    ),
    "overdispersed-counts": (
        problem("x[i] ~ NegativeBinomial(r, p)", "r p"),
        [({"x": SPREAD}, named("r p", argmax(lambda r, p: stats.nbinom.logpmf(SPREAD, r, p).sum(), [1, 0.2])))],
    ),
    "trials-from-a-sample": (
        problem("x[i] ~ Binomial(N, 2/5)", "N"),
        [({"x": K}, {"N": max(range(4, 50), key=lambda N: stats.binom.logpmf(K, N, 0.4).sum())})],
    ),
    "mirror-image-roots": (problem("x ~ Gamma(abs(t), rate=1)", "t"), [({"x": 2}, SEVERAL)]),
    "mirror-images-in-unequal-brackets": (
        problem("x ~ Cauchy(t*(2 - t), 1)", "t", "t > 0", prior="t ~ Normal(1, sd=2)"),
        [({"x": 0}, SEVERAL)],
    ),
    "phase": (
        problem(["x ~ Normal(cos(t), 1)", "y ~ Normal(sin(t), 1)"], "t", "0 <= t < 2*pi"),
        [({"x": 1, "y": 1}, {"t": pi / 4}), ({"x": -1, "y": -1}, {"t": 5 * pi / 4}), ({"x": 0, "y": 0}, SEVERAL)],
    ),
    "mean-direction": (
        {"likelihood": "Product(exp(cos(x[i] - t)), (i, 1, n))", "estimate": "t", "assume": "-pi < t <= pi"},
        [({"x": [0.2, 0.4]}, {"t": 0.3}), ({"x": [3, -3, 3, -3]}, {"t": pi}), ({"x": [-2, -3]}, {"t": -2.5})],
    ),
    "phase-of-a-tone": (
        problem("y[i] ~ Normal(cos(w[i] + t), 1)", "t", "-pi < t <= pi"),
        [
            (
                {"y": X, "w": [0, 1, 2, 3]},
                named("t", argmax(lambda t: -sum((x - np.cos(np.arange(4) + t)) ** 2), [-1.5])),
            )
        ],
    ),
    "shifted-cube": (problem("x[i] ~ Weibull(3, t + 1)", "t"), [({"x": T}, {"t": mean(t**3) ** (1 / 3) - 1})]),
    "slope-angle": (problem("x ~ Normal(tan(t), 1)", "t", "-pi/2 < t < pi/2"), [({"x": 1}, {"t": pi / 4})]),
    "integer-by-rounding": (
        problem("x[i] ~ Geometric(1/N)", "N", "N >= 1", integers="N"),
        [({"x": K}, {"N": 2}), ({"x": [1, 2]}, {"N": 2}), ({"x": [1]}, {"N": 1})],
    ),
    "certain-detection": (
        problem("k ~ Binomial(N, p)", "N"),
        [
            ({"k": 4, "p": 1}, {"N": 4}),
            ({"k": 0, "p": 0}, SEVERAL),
            ({"k": 1, "p": 0}, REFUSED),
            ({"k": 0, "p": 1}, REFUSED),
        ],
    ),
    "pooled-testing": (
        problem("k ~ Binomial(n, 1 - (1-p)^m)", "p", ["0 <= p <= 1", "m >= 1"]),
        [({"k": 1, "n": 4, "m": 5}, {"p": 1 - 0.75**0.2}), ({"k": 4, "n": 4, "m": 2}, {"p": 1})],
    ),
    "a-space-of-one-point": (
        problem("x[i] ~ Bernoulli(t)", "t", "1 <= t <= 20"),
        [({"x": [1, 1]}, {"t": 1}), ({"x": [1, 0]}, REFUSED)],
    ),
}
PROBLEMS = CORE | ADVANCED | FRONTIER


def test_gamma_functions_that_cancel_leave_a_formula():
    assert str(symlik.estimate("x[i] ~ Beta(a, 1)", "a").estimator["a"]) == "-n/Sum(log(x[i]), (i, 1, n))"


@pytest.mark.parametrize("name", PROBLEMS)
def test_answer(name):
    keys, expectations = PROBLEMS[name]
    result = symlik.derive(keys)
    assert result.status == "proved"
    assert "Not proved" not in result.to_latex()
    for data, expected in expectations:
        if expected == REFUSED:
            with pytest.raises(symlik.InputError):
                result.at(data)
        elif expected in (NONE, SEVERAL):
            assert result.at(data).outcome == expected
        else:
            found = result.at(data)
            assert found.outcome == "unique"
            assert {name: float(found.estimate[name]) for name in expected} == pytest.approx(
                expected, rel=1e-6, abs=1e-12
            )


@pytest.mark.parametrize(
    ("trials", "table", "modes"),
    [("N-2", "3: 0.2, 6: 0.5, 10: 0.3", [6, 6, 10]), ("2*N", "1.5: 0.6, 3: 0.4", [1.5, 1.5, 3])],
)
def test_a_table_makes_a_number_of_trials_an_integer(trials, table, modes):
    result = symlik.estimate(f"k ~ Binomial({trials}, 0.25)", "N", prior=f"N ~ Table({table})")
    assert result.status == "proved"
    assert [result.at(k=k).estimate["N"] for k in (0, 1, 3)] == modes
