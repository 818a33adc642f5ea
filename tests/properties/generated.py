"""Seeded models, each with a sampler and an estimator that are written without symlik.

    python -m tests.properties.generated 300     checks that many, and prints how many parts were not derived

A model is a family in its usual parameter, which is then written as a monotone function of `t`. Moments are compared
with simulation, the information with the variance of a numerical score, and exact intervals with their coverage.
"""

import random
import sys
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy import stats

import symlik

DRAWS = 100_000


class Base(NamedTuple):
    text: str  # with @ for the usual parameter
    law: Callable  # of its value
    estimate: Callable  # of the rows of samples
    is_unit: bool = False  # the parameter lies in (0, 1), and otherwise in (0, inf)


def _mean(x):
    return x.mean(axis=1)


BASES = [
    Base("Exponential(rate=@)", lambda u: stats.expon(scale=1 / u), lambda x: 1 / _mean(x)),
    Base("Gamma(5/2, scale=@)", lambda u: stats.gamma(2.5, scale=u), lambda x: _mean(x) / 2.5),
    Base("Normal(1, variance=@)", lambda u: stats.norm(1, u**0.5), lambda x: _mean((x - 1) ** 2)),
    Base("LogNormal(0, variance=@)", lambda u: stats.lognorm(u**0.5), lambda x: _mean(np.log(x) ** 2)),
    Base("Laplace(0, @)", lambda u: stats.laplace(0, u), lambda x: _mean(abs(x))),
    Base("Rayleigh(@)", lambda u: stats.rayleigh(scale=u), lambda x: (_mean(x**2) / 2) ** 0.5),
    Base("Weibull(3, @)", lambda u: stats.weibull_min(3, scale=u), lambda x: _mean(x**3) ** (1 / 3)),
    Base("Pareto(2, @)", lambda u: stats.pareto(u, scale=2), lambda x: 1 / _mean(np.log(x / 2))),
    Base("InverseGamma(3, @)", lambda u: stats.invgamma(3, scale=u), lambda x: 3 / _mean(1 / x)),
    Base("Uniform(0, @)", lambda u: stats.uniform(0, u), lambda x: x.max(axis=1)),
    Base("pdf(@*x^(@-1), 0 < x < 1)", lambda u: stats.beta(u, 1), lambda x: -1 / _mean(np.log(x))),
    Base("pdf(@*(1-x)^(@-1), 0 < x < 1)", lambda u: stats.beta(1, u), lambda x: -1 / _mean(np.log1p(-x))),
    Base("pdf(@^2*x*exp(-@*x), x > 0)", lambda u: stats.gamma(2, scale=1 / u), lambda x: 2 / _mean(x)),
    Base("pdf(@*exp(-@/x)/x^2, x > 0)", lambda u: stats.invweibull(1, scale=u), lambda x: 1 / _mean(1 / x)),
    Base("pdf(3*x^2/@^3, 0 < x < @)", lambda u: stats.beta(3, 1, scale=u), lambda x: x.max(axis=1)),
    Base("pdf(2*@^2/x^3, x >= @)", lambda u: stats.pareto(2, scale=u), lambda x: x.min(axis=1)),
    Base("Poisson(@)", stats.poisson, _mean),
    Base("Bernoulli(@)", stats.bernoulli, _mean, True),
    Base("Binomial(3, @)", lambda u: stats.binom(3, u), lambda x: _mean(x) / 3, True),
    Base("Geometric(@)", stats.geom, lambda x: 1 / _mean(x), True),
    Base("pmf((1-@)*@^x, x >= 0)", lambda u: stats.geom(1 - u, loc=-1), lambda x: 1 - 1 / (1 + _mean(x)), True),
]
# The usual parameter in terms of t, as text and as a function; its inverse; and the range of t.
POSITIVE = [
    ("t", lambda t: t, lambda u: u, "t > 0"),
    ("(3*t)", lambda t: 3 * t, lambda u: u / 3, "t > 0"),
    ("(1/t)", lambda t: 1 / t, lambda u: 1 / u, "t > 0"),
    ("(t^2)", lambda t: t**2, np.sqrt, "t > 0"),
    ("sqrt(t)", np.sqrt, np.square, "t > 0"),
    ("exp(t)", np.exp, np.log, []),
    ("(t+1)", lambda t: t + 1, lambda u: u - 1, "t > -1"),
]
UNIT = [
    ("t", lambda t: t, lambda u: u, []),
    ("(1-t)", lambda t: 1 - t, lambda u: 1 - u, []),
    ("(t^2)", lambda t: t**2, np.sqrt, "0 <= t <= 1"),
    ("(t/2)", lambda t: t / 2, lambda u: 2 * u, []),
]


def check(seed, intervals=0):
    """Raises AssertionError at a disagreement. Returns which parts were derived."""
    choose, rng = random.Random(seed), np.random.default_rng(seed)
    base = BASES[seed % len(BASES)]
    text, forth, back, assume = choose.choice(UNIT if base.is_unit else POSITIVE)
    t, n = Fraction(choose.randint(3, 7), 10 if base.is_unit else 5), choose.randint(12, 20)
    model = "x[i] ~ " + base.text.replace("@", text)
    result = symlik.estimate(model, "t", assume=assume, level=0.8)
    law, at, tally = base.law(forth(float(t))), result.at(n=n, t=str(t)), Counter()
    x = law.rvs((DRAWS, n), random_state=rng)
    for part, compare in {
        "moments": lambda: _moments(at, back(base.estimate(x)), float(t)),
        "information": lambda: _information(at, lambda s: base.law(forth(s)), x, float(t)),
        "interval": lambda: _coverage(result, x[:intervals], float(t), hasattr(law, "pmf")),
    }.items():
        try:
            assert compare(), f"{part} of {model} at n = {n}, t = {t} (seed {seed})"
            tally[part] += 1
        except symlik.Unsolved as error:
            tally[f"{part}: {error}"] += 1
    return tally


def _agrees(value, sample):
    return abs(float(value) - sample.mean()) < 5.5 * sample.std() / len(sample) ** 0.5 + 1e-9


def _moments(at, estimates, t):
    bias, variance, mse = at.bias["t"], at.variance["t"], at.mse["t"]
    spread = (estimates - estimates.mean()) ** 2
    return _agrees(bias, estimates - t) and _agrees(variance, spread) and _agrees(mse, (estimates - t) ** 2)


def _information(at, law_at, x, t, step=1e-5):
    information = at.information["t"]
    heights = [getattr(law, "logpmf", None) or law.logpdf for law in (law_at(t + step), law_at(t - step))]
    return _agrees(information, ((heights[0](x[:20_000]) - heights[1](x[:20_000])).sum(axis=1) / (2 * step)) ** 2)


def _coverage(result, samples, t, is_discrete):
    """Each tail misses with probability 0.1, or less for a count."""
    found = [result.at(x=row.tolist()).interval["t"] for row in samples]
    if not found or found[0].approximate:
        raise symlik.Unsolved("not tried" if not found else "approximate")
    misses = [sum(t < float(low) for low, _ in found), sum(t > float(high) for _, high in found)]
    least, most = stats.binom.interval(1 - 1e-6, len(found), 0.1)
    return all((0 if is_discrete else least) <= count <= most for count in misses)


if __name__ == "__main__":
    total = sum((check(seed, intervals=300) for seed in range(int(sys.argv[1]))), Counter())
    print(*[f"{count:5} {part}" for part, count in sorted(total.items())], sep="\n")
