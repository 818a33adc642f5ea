"""The named families of one variable. Each declares its density, support, parameter space and upper tail P(X > x).

The density and the tail are formulas that hold on the support. A family that textbooks parameterise in two ways has
one entry for each. None holds an estimator.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from symlik.kernel.expr import HALF, PI, ZERO, Expr, Operand, exp, log, sqrt
from symlik.kernel.expr.conditions import TRUE, all_of, cases, ge, gt, le, lt, whole
from symlik.kernel.functions import call

Formula = Callable[..., Expr]


@dataclass(frozen=True)
class Family:
    name: str
    roles: tuple[str, ...]
    density: Formula  # of (x, *arguments), as are the support and the tail
    support: Formula
    space: Formula  # of the arguments
    tail: Formula | None = None
    discrete: bool = False


_gamma, _factorial, _choose, _q = (partial(call, name) for name in ("gamma", "factorial", "binomial", "Q"))


def _count(k: Expr, low: Operand, high: Operand | None = None) -> Expr:
    return all_of(whole(k), ge(k, low), TRUE if high is None else le(k, high))


def _probability(p: Expr) -> Expr:
    return all_of(ge(p, 0), le(p, 1))


def _chance_of_success(p: Expr) -> Expr:
    return all_of(gt(p, 0), le(p, 1))


def _positive(*arguments: Expr) -> Expr:
    return all_of(*[gt(argument, 0) for argument in arguments])


def _location_and_scale(location: Expr, scale: Expr) -> Expr:
    return gt(scale, 0)


def _line(x: Expr, *arguments: Expr) -> Expr:
    return TRUE


def _half_line(x: Expr, *arguments: Expr) -> Expr:
    return gt(x, 0)


_discrete = partial(Family, discrete=True)

FAMILIES: tuple[Family, ...] = (
    _discrete(
        "Bernoulli",
        ("p",),
        density=lambda k, p: p**k * (1 - p) ** (1 - k),
        support=lambda k, p: _count(k, 0, 1),
        space=_probability,
        tail=lambda k, p: p * (1 - k),
    ),
    _discrete(
        "Binomial",
        ("n", "p"),
        density=lambda k, n, p: _choose(n, k) * p**k * (1 - p) ** (n - k),
        support=lambda k, n, p: _count(k, 0, n),
        space=lambda n, p: all_of(_count(n, 1), _probability(p)),
        tail=lambda k, n, p: cases((call("beta_i", k + 1, n - k, p), lt(k, n)), (ZERO, TRUE)),
    ),
    _discrete(
        "Geometric",
        ("p",),
        density=lambda k, p: (1 - p) ** (k - 1) * p,
        support=lambda k, p: _count(k, 1),
        space=_chance_of_success,
        tail=lambda k, p: (1 - p) ** k,
    ),
    _discrete(
        "Pascal",
        ("r", "p"),
        density=lambda k, r, p: _choose(k - 1, r - 1) * p**r * (1 - p) ** (k - r),
        support=lambda k, r, p: _count(k, r),
        space=lambda r, p: all_of(_count(r, 1), _chance_of_success(p)),
        tail=lambda k, r, p: call("beta_i", k - r + 1, r, 1 - p),
    ),
    _discrete(
        "NegativeBinomial",
        ("r", "p"),
        density=lambda k, r, p: _choose(k + r - 1, k) * p**r * (1 - p) ** k,
        support=lambda k, r, p: _count(k, 0),
        space=lambda r, p: all_of(gt(r, 0), _chance_of_success(p)),
        tail=lambda k, r, p: call("beta_i", k + 1, r, 1 - p),
    ),
    _discrete(
        "Poisson",
        ("rate",),
        density=lambda k, rate: rate**k * exp(-rate) / _factorial(k),
        support=lambda k, rate: _count(k, 0),
        space=lambda rate: ge(rate, 0),
        tail=lambda k, rate: call("gamma_p", k + 1, rate),
    ),
    _discrete(
        "DiscreteUniform",
        ("a", "b"),
        density=lambda k, a, b: 1 / (b - a + 1),
        support=_count,
        space=lambda a, b: all_of(whole(a), _count(b, a)),
        tail=lambda k, a, b: (b - k) / (b - a + 1),
    ),
    _discrete(
        "Hypergeometric",
        ("N", "m", "n"),
        density=lambda k, N, m, n: _choose(m, k) * _choose(N - m, n - k) / _choose(N, n),
        support=lambda k, N, m, n: all_of(_count(k, 0, m), le(k, n), le(n - k, N - m)),
        space=lambda N, m, n: all_of(whole(N), _count(m, 0, N), _count(n, 0, N)),
    ),
    Family(
        "Normal",
        ("mu", "sd"),
        density=lambda x, mu, sd: exp(-((x - mu) ** 2) / (2 * sd**2)) / (sqrt(2 * PI) * sd),
        support=_line,
        space=_location_and_scale,
        tail=lambda x, mu, sd: _q((x - mu) / sd),
    ),
    Family(
        "Normal",
        ("mu", "variance"),
        density=lambda x, mu, v: exp(-((x - mu) ** 2) / (2 * v)) / sqrt(2 * PI * v),
        support=_line,
        space=_location_and_scale,
        tail=lambda x, mu, v: _q((x - mu) / sqrt(v)),
    ),
    Family(
        "LogNormal",
        ("mu", "sd"),
        density=lambda x, mu, sd: exp(-((log(x) - mu) ** 2) / (2 * sd**2)) / (x * sqrt(2 * PI) * sd),
        support=_half_line,
        space=_location_and_scale,
        tail=lambda x, mu, sd: _q((log(x) - mu) / sd),
    ),
    Family(
        "LogNormal",
        ("mu", "variance"),
        density=lambda x, mu, v: exp(-((log(x) - mu) ** 2) / (2 * v)) / (x * sqrt(2 * PI * v)),
        support=_half_line,
        space=_location_and_scale,
        tail=lambda x, mu, v: _q((log(x) - mu) / sqrt(v)),
    ),
    Family(
        "Exponential",
        ("rate",),
        density=lambda x, rate: rate * exp(-rate * x),
        support=_half_line,
        space=_positive,
        tail=lambda x, rate: exp(-rate * x),
    ),
    Family(
        "Exponential",
        ("mean",),
        density=lambda x, mean: exp(-x / mean) / mean,
        support=_half_line,
        space=_positive,
        tail=lambda x, mean: exp(-x / mean),
    ),
    Family(
        "Gamma",
        ("shape", "rate"),
        density=lambda x, a, rate: rate**a * x ** (a - 1) * exp(-rate * x) / _gamma(a),
        support=_half_line,
        space=_positive,
        tail=lambda x, a, rate: call("gamma_q", a, rate * x),
    ),
    Family(
        "Gamma",
        ("shape", "scale"),
        density=lambda x, a, scale: x ** (a - 1) * exp(-x / scale) / (_gamma(a) * scale**a),
        support=_half_line,
        space=_positive,
        tail=lambda x, a, scale: call("gamma_q", a, x / scale),
    ),
    Family(
        "InverseGamma",
        ("shape", "scale"),
        density=lambda x, a, scale: scale**a * x ** (-a - 1) * exp(-scale / x) / _gamma(a),
        support=_half_line,
        space=_positive,
        tail=lambda x, a, scale: call("gamma_p", a, scale / x),
    ),
    Family(
        "ChiSquared",
        ("df",),
        density=lambda x, df: x ** (df / 2 - 1) * exp(-x / 2) / (2 ** (df / 2) * _gamma(df / 2)),
        support=_half_line,
        space=_positive,
        tail=lambda x, df: call("gamma_q", df / 2, x / 2),
    ),
    Family(
        "HalfNormal",
        ("sigma",),
        density=lambda x, sigma: sqrt(2 / PI) * exp(-(x**2) / (2 * sigma**2)) / sigma,
        support=_half_line,
        space=_positive,
        tail=lambda x, sigma: 2 * _q(x / sigma),
    ),
    Family(
        "Uniform",
        ("a", "b"),
        density=lambda x, a, b: 1 / (b - a),
        support=lambda x, a, b: all_of(le(a, x), le(x, b)),
        space=lt,
        tail=lambda x, a, b: (b - x) / (b - a),
    ),
    Family(
        "Beta",
        ("a", "b"),
        density=lambda x, a, b: _gamma(a + b) / (_gamma(a) * _gamma(b)) * x ** (a - 1) * (1 - x) ** (b - 1),
        support=lambda x, a, b: all_of(lt(0, x), lt(x, 1)),
        space=_positive,
        tail=lambda x, a, b: call("beta_i", b, a, 1 - x),
    ),
    Family(
        "Laplace",
        ("mu", "b"),
        density=lambda x, mu, b: exp(-call("abs", x - mu) / b) / (2 * b),
        support=_line,
        space=_location_and_scale,
        tail=lambda x, mu, b: cases((exp((mu - x) / b) / 2, ge(x, mu)), (1 - exp((x - mu) / b) / 2, TRUE)),
    ),
    Family(
        "Logistic",
        ("mu", "s"),
        density=lambda x, mu, s: exp(-(x - mu) / s) / (s * (1 + exp(-(x - mu) / s)) ** 2),
        support=_line,
        space=_location_and_scale,
        tail=lambda x, mu, s: 1 / (1 + exp((x - mu) / s)),
    ),
    Family(
        "Cauchy",
        ("x0", "s"),
        density=lambda x, x0, s: s / (PI * (s**2 + (x - x0) ** 2)),
        support=_line,
        space=_location_and_scale,
        tail=lambda x, x0, s: HALF - call("atan", (x - x0) / s) / PI,
    ),
    Family(
        "Rayleigh",
        ("sigma",),
        density=lambda x, sigma: x * exp(-(x**2) / (2 * sigma**2)) / sigma**2,
        support=_half_line,
        space=_positive,
        tail=lambda x, sigma: exp(-(x**2) / (2 * sigma**2)),
    ),
    Family(
        "Weibull",
        ("shape", "scale"),
        density=lambda x, k, scale: k / scale * (x / scale) ** (k - 1) * exp(-((x / scale) ** k)),
        support=_half_line,
        space=_positive,
        tail=lambda x, k, scale: exp(-((x / scale) ** k)),
    ),
    Family(
        "InverseGaussian",
        ("mu", "shape"),
        density=lambda x, mu, k: sqrt(k / (2 * PI * x**3)) * exp(-k * (x - mu) ** 2 / (2 * mu**2 * x)),
        support=_half_line,
        space=_positive,
        tail=lambda x, mu, k: _q(sqrt(k / x) * (x / mu - 1)) - exp(2 * k / mu) * _q(sqrt(k / x) * (x / mu + 1)),
    ),
    Family(
        "Pareto",
        ("xm", "alpha"),
        density=lambda x, xm, alpha: alpha * xm**alpha / x ** (alpha + 1),
        support=lambda x, xm, alpha: ge(x, xm),
        space=_positive,
        tail=lambda x, xm, alpha: (xm / x) ** alpha,
    ),
)

BY_ROLES = {(family.name, family.roles): family for family in FAMILIES}
