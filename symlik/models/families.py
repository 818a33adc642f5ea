"""The named families of one variable. Each declares its density, support, parameter space and upper tail P(X > x).

The density and the tail are formulas that hold on the support. The names of the density's arguments are their roles.
A family that textbooks parameterise in two ways has one entry for each. None holds an estimator.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from inspect import signature

from symlik.kernel.expr import HALF, INF, ONE, PI, TWO, ZERO, Expr, Operand, exp, log, sqrt
from symlik.kernel.expr.conditions import TRUE, all_of, cases, ge, gt, le, lt, whole
from symlik.kernel.functions import call
from symlik.kernel.functions.catalogue.unknown import UNKNOWN
from symlik.models.statement import ANY_LAW

Formula = Callable[..., Expr]


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    density: Formula  # of (x, *arguments), as are the support and the tail
    support: Formula
    space: Formula  # of the arguments
    tail: Formula | None = None
    discrete: bool = False
    synonyms: Mapping[str, str] = field(default_factory=dict)  # other words for its roles

    @cached_property
    def roles(self) -> tuple[str, ...]:
        return tuple(signature(self.density).parameters)[1:]


_gamma, _factorial, _choose, _q = (partial(call, name) for name in ("gamma", "factorial", "binomial", "Q"))


def _count(k: Expr, low: Operand, high: Operand = INF) -> Expr:
    return all_of(whole(k), ge(k, low), le(k, high))


def _positive(*arguments: Expr) -> Expr:
    return all_of(*[gt(argument, 0) for argument in arguments])


def _unknown(x: Expr, mean: Expr, spread: Expr) -> Expr:
    """It stands where a density would, and leaves whatever needs one unproved."""
    return exp(call(UNKNOWN, x, mean, spread))


def _beta(a: Expr, b: Expr) -> Expr:
    return _gamma(a) * _gamma(b) / _gamma(a + b)


def _chi_squared(x: Expr, df: Expr) -> Expr:
    return x ** (df / 2 - 1) * exp(-x / 2) / (2 ** (df / 2) * _gamma(df / 2))


def _noncentral(x: Expr, df: Expr, noncentrality: Expr) -> Expr:
    if noncentrality is ZERO:
        return _chi_squared(x, df)
    bessel = (x / noncentrality) ** (df / 4 - HALF) * call("besseli", df / 2 - 1, sqrt(noncentrality * x))
    shifted = exp(-(x + noncentrality) / 2) * bessel / 2
    return shifted if df is TWO else cases((shifted, gt(noncentrality, 0)), (_chi_squared(x, df), TRUE))


def _student_tail(x: Expr, df: Expr) -> Expr:
    beyond = call("beta_i", df / 2, HALF, df / (df + x**2)) / 2
    return cases((beyond, ge(x, 0)), (1 - beyond, TRUE))


def _triangle(x: Expr, a: Expr, mode: Expr, b: Expr) -> Expr:
    """A side that has no width is left out."""
    sides = [] if a is mode else [(2 * (x - a) / ((b - a) * (mode - a)), lt(x, mode))]
    sides += [] if b is mode else [(2 * (b - x) / ((b - a) * (b - mode)), gt(x, mode))]
    return cases(*sides, (2 / (b - a), TRUE))


def _triangle_tail(x: Expr, a: Expr, mode: Expr, b: Expr) -> Expr:
    sides = [] if a is mode else [(1 - (x - a) ** 2 / ((b - a) * (mode - a)), lt(x, mode))]
    sides += [] if b is mode else [((b - x) ** 2 / ((b - a) * (b - mode)), gt(x, mode))]
    return cases(*sides, ((b - mode) / (b - a), TRUE))


_discrete = partial(Family, discrete=True)
_location_and_scale = partial(Family, support=lambda x, *_: TRUE, space=lambda location, scale: gt(scale, 0))
_lognormal = partial(_location_and_scale, support=lambda x, *_: gt(x, 0))
_lifetime = partial(Family, support=lambda x, *_: gt(x, 0), space=_positive)

FAMILIES: tuple[Family, ...] = (
    _discrete(
        "Bernoulli",
        density=lambda k, p: p**k * (1 - p) ** (1 - k),
        support=lambda k, p: _count(k, 0, 1),
        space=lambda p: all_of(ge(p, 0), le(p, 1)),
        tail=lambda k, p: p * (1 - k),
    ),
    _discrete(
        "Binomial",
        density=lambda k, n, p: _choose(n, k) * p**k * (1 - p) ** (n - k),
        support=lambda k, n, p: _count(k, 0, n),
        space=lambda n, p: all_of(_count(n, 1), ge(p, 0), le(p, 1)),
        tail=lambda k, n, p: cases((call("beta_i", k + 1, n - k, p), lt(k, n)), (ZERO, TRUE)),
    ),
    _discrete(
        "Geometric",
        density=lambda k, p: (1 - p) ** (k - 1) * p,
        support=lambda k, p: _count(k, 1),
        space=lambda p: all_of(gt(p, 0), le(p, 1)),
        tail=lambda k, p: (1 - p) ** k,
    ),
    _discrete(
        "Pascal",
        density=lambda k, r, p: _choose(k - 1, r - 1) * p**r * (1 - p) ** (k - r),
        support=lambda k, r, p: _count(k, r),
        space=lambda r, p: all_of(_count(r, 1), gt(p, 0), le(p, 1)),
        tail=lambda k, r, p: call("beta_i", k - r + 1, r, 1 - p),
    ),
    _discrete(
        "NegativeBinomial",
        density=lambda k, r, p: _choose(k + r - 1, k) * p**r * (1 - p) ** k,
        support=lambda k, r, p: _count(k, 0),
        space=lambda r, p: all_of(gt(r, 0), gt(p, 0), le(p, 1)),
        tail=lambda k, r, p: call("beta_i", k + 1, r, 1 - p),
    ),
    _discrete(
        "Poisson",
        density=lambda k, rate: rate**k * exp(-rate) / _factorial(k),
        support=lambda k, rate: _count(k, 0),
        space=lambda rate: ge(rate, 0),
        tail=lambda k, rate: call("gamma_p", k + 1, rate),
        synonyms={"mean": "rate"},
    ),
    _discrete(
        "DiscreteUniform",
        density=lambda k, a, b: 1 / (b - a + 1),
        support=_count,
        space=lambda a, b: all_of(whole(a), _count(b, a)),
        tail=lambda k, a, b: (b - k) / (b - a + 1),
    ),
    _discrete(
        "Hypergeometric",
        density=lambda k, N, m, n: _choose(m, k) * _choose(N - m, n - k) / _choose(N, n),
        support=lambda k, N, m, n: all_of(_count(k, 0, m), le(k, n), le(n - k, N - m)),
        space=lambda N, m, n: all_of(whole(N), _count(m, 0, N), _count(n, 0, N)),
    ),
    _discrete(
        "BetaBinomial",
        density=lambda k, n, a, b: _choose(n, k) * _beta(k + a, n - k + b) / _beta(a, b),
        support=lambda k, n, a, b: _count(k, 0, n),
        space=lambda n, a, b: all_of(_count(n, 1), _positive(a, b)),
    ),
    _discrete(
        "Zeta",
        density=lambda k, s: k**-s / call("hurwitz", ONE, s),
        support=lambda k, s: _count(k, 1),
        space=lambda s: gt(s, 1),
        tail=lambda k, s: call("hurwitz", k + 1, s) / call("hurwitz", ONE, s),
    ),
    _location_and_scale(
        "Normal",
        density=lambda x, mu, sd: exp(-((x - mu) ** 2) / (2 * sd**2)) / (sqrt(2 * PI) * sd),
        tail=lambda x, mu, sd: _q((x - mu) / sd),
        synonyms={"mean": "mu", "location": "mu", "loc": "mu"},
    ),
    _location_and_scale(
        "Normal",
        density=lambda x, mu, variance: exp(-((x - mu) ** 2) / (2 * variance)) / sqrt(2 * PI * variance),
        tail=lambda x, mu, variance: _q((x - mu) / sqrt(variance)),
    ),
    _location_and_scale(ANY_LAW, density=lambda x, mu, sd: _unknown(x, mu, sd), synonyms={"mean": "mu"}),
    _location_and_scale(ANY_LAW, density=lambda x, mu, variance: _unknown(x, mu, variance)),
    _lognormal(
        "LogNormal",
        density=lambda x, mu, sd: exp(-((log(x) - mu) ** 2) / (2 * sd**2)) / (x * sqrt(2 * PI) * sd),
        tail=lambda x, mu, sd: _q((log(x) - mu) / sd),
        synonyms={"location": "mu"},  # not `loc`, by which SciPy shifts x itself
    ),
    _lognormal(
        "LogNormal",
        density=lambda x, mu, variance: exp(-((log(x) - mu) ** 2) / (2 * variance)) / (x * sqrt(2 * PI * variance)),
        tail=lambda x, mu, variance: _q((log(x) - mu) / sqrt(variance)),
    ),
    _lifetime("Exponential", density=lambda x, rate: rate * exp(-rate * x), tail=lambda x, rate: exp(-rate * x)),
    _lifetime(
        "Exponential",
        density=lambda x, mean: exp(-x / mean) / mean,
        tail=lambda x, mean: exp(-x / mean),
        synonyms={"scale": "mean"},
    ),
    _lifetime(
        "Gamma",
        density=lambda x, shape, rate: rate**shape * x ** (shape - 1) * exp(-rate * x) / _gamma(shape),
        tail=lambda x, shape, rate: call("gamma_q", shape, rate * x),
    ),
    _lifetime(
        "Gamma",
        density=lambda x, shape, scale: x ** (shape - 1) * exp(-x / scale) / (_gamma(shape) * scale**shape),
        tail=lambda x, shape, scale: call("gamma_q", shape, x / scale),
    ),
    _lifetime(
        "InverseGamma",
        density=lambda x, shape, scale: scale**shape * x ** (-shape - 1) * exp(-scale / x) / _gamma(shape),
        tail=lambda x, shape, scale: call("gamma_p", shape, scale / x),
    ),
    _lifetime(
        "ChiSquared",
        density=_chi_squared,
        tail=lambda x, df: call("gamma_q", df / 2, x / 2),
    ),
    _lifetime(
        "HalfNormal",
        density=lambda x, sigma: sqrt(2 / PI) * exp(-(x**2) / (2 * sigma**2)) / sigma,
        tail=lambda x, sigma: 2 * _q(x / sigma),
        synonyms={"scale": "sigma"},
    ),
    Family(
        "Uniform",
        density=lambda x, a, b: 1 / (b - a),
        support=lambda x, a, b: all_of(le(a, x), le(x, b)),
        space=lt,
        tail=lambda x, a, b: (b - x) / (b - a),
    ),
    Family(
        "Beta",
        density=lambda x, a, b: _gamma(a + b) / (_gamma(a) * _gamma(b)) * x ** (a - 1) * (1 - x) ** (b - 1),
        support=lambda x, a, b: all_of(lt(0, x), lt(x, 1)),
        space=_positive,
        tail=lambda x, a, b: call("beta_i", b, a, 1 - x),
    ),
    _location_and_scale(
        "Laplace",
        density=lambda x, mu, b: exp(-call("abs", x - mu) / b) / (2 * b),
        tail=lambda x, mu, b: cases((exp((mu - x) / b) / 2, ge(x, mu)), (1 - exp((x - mu) / b) / 2, TRUE)),
        synonyms={"mean": "mu", "location": "mu", "loc": "mu", "scale": "b"},
    ),
    _location_and_scale(
        "Logistic",
        density=lambda x, mu, s: exp(-(x - mu) / s) / (s * (1 + exp(-(x - mu) / s)) ** 2),
        tail=lambda x, mu, s: 1 / (1 + exp((x - mu) / s)),
        synonyms={"mean": "mu", "location": "mu", "loc": "mu", "scale": "s"},
    ),
    _location_and_scale(
        "Cauchy",
        density=lambda x, x0, s: s / (PI * (s**2 + (x - x0) ** 2)),
        tail=lambda x, x0, s: HALF - call("atan", (x - x0) / s) / PI,
        synonyms={"location": "x0", "loc": "x0", "scale": "s"},
    ),
    _lifetime(
        "Rayleigh",
        density=lambda x, sigma: x * exp(-(x**2) / (2 * sigma**2)) / sigma**2,
        tail=lambda x, sigma: exp(-(x**2) / (2 * sigma**2)),
        synonyms={"scale": "sigma"},
    ),
    _lifetime(
        "Weibull",
        density=lambda x, shape, scale: shape / scale * (x / scale) ** (shape - 1) * exp(-((x / scale) ** shape)),
        tail=lambda x, shape, scale: exp(-((x / scale) ** shape)),
    ),
    _lifetime(
        "InverseGaussian",
        density=lambda x, mu, shape: sqrt(shape / (2 * PI * x**3)) * exp(-shape * (x - mu) ** 2 / (2 * mu**2 * x)),
        tail=lambda x, mu, k: _q(sqrt(k / x) * (x / mu - 1)) - exp(2 * k / mu) * _q(sqrt(k / x) * (x / mu + 1)),
        synonyms={"mean": "mu", "location": "mu", "loc": "mu"},
    ),
    _lifetime(
        "Pareto",
        density=lambda x, xm, alpha: alpha * xm**alpha / x ** (alpha + 1),
        support=lambda x, xm, alpha: ge(x, xm),
        tail=lambda x, xm, alpha: (xm / x) ** alpha,
    ),
    Family(
        "StudentT",
        density=lambda x, df: (
            _gamma((df + 1) / 2) / (sqrt(df * PI) * _gamma(df / 2)) * (1 + x**2 / df) ** (-(df + 1) / 2)
        ),
        support=lambda x, df: TRUE,
        space=_positive,
        tail=_student_tail,
    ),
    _lifetime(
        "F",
        density=lambda x, df1, df2: (
            (df1 / df2) ** (df1 / 2)
            * x ** (df1 / 2 - 1)
            * (1 + df1 * x / df2) ** (-(df1 + df2) / 2)
            / _beta(df1 / 2, df2 / 2)
        ),
        tail=lambda x, df1, df2: call("beta_i", df2 / 2, df1 / 2, df2 / (df2 + df1 * x)),
    ),
    _lifetime(
        "NoncentralChiSquared",
        density=_noncentral,
        space=lambda df, noncentrality: all_of(gt(df, 0), ge(noncentrality, 0)),
        tail=lambda x, df, noncentrality: call("marcumq", df / 2, sqrt(noncentrality), sqrt(x)),
    ),
    _lifetime(
        "Rice",
        density=lambda x, nu, sigma: (
            x * exp(-(x**2 + nu**2) / (2 * sigma**2)) * call("besseli", 0, x * nu / sigma**2) / sigma**2
        ),
        space=lambda nu, sigma: all_of(ge(nu, 0), gt(sigma, 0)),
        tail=lambda x, nu, sigma: call("marcumq", 1, nu / sigma, x / sigma),
    ),
    _lifetime(
        "Nakagami",
        density=lambda x, m, omega: 2 * (m / omega) ** m * x ** (2 * m - 1) * exp(-m * x**2 / omega) / _gamma(m),
        tail=lambda x, m, omega: call("gamma_q", m, m * x**2 / omega),
    ),
    _lifetime(
        "Maxwell",
        density=lambda x, a: sqrt(2 / PI) * x**2 * exp(-(x**2) / (2 * a**2)) / a**3,
        tail=lambda x, a: call("gamma_q", 3 * HALF, x**2 / (2 * a**2)),
        synonyms={"scale": "a"},
    ),
    _location_and_scale(
        "Gumbel",
        density=lambda x, mu, beta: exp(-(x - mu) / beta - exp(-(x - mu) / beta)) / beta,
        tail=lambda x, mu, beta: 1 - exp(-exp(-(x - mu) / beta)),
        synonyms={"location": "mu", "loc": "mu", "scale": "beta"},
    ),
    _lifetime(
        "LogLogistic",
        density=lambda x, shape, scale: shape / scale * (x / scale) ** (shape - 1) / (1 + (x / scale) ** shape) ** 2,
        tail=lambda x, shape, scale: 1 / (1 + (x / scale) ** shape),
    ),
    Family(
        "VonMises",
        density=lambda x, mu, kappa: exp(kappa * call("cos", x - mu)) / (2 * PI * call("besseli", 0, kappa)),
        support=lambda x, mu, kappa: all_of(le(-PI, x), le(x, PI)),
        space=lambda mu, kappa: ge(kappa, 0),
        synonyms={"location": "mu", "loc": "mu"},
    ),
    Family(
        "Triangular",
        density=_triangle,
        support=lambda x, a, mode, b: all_of(le(a, x), le(x, b)),
        space=lambda a, mode, b: all_of(le(a, mode), le(mode, b), lt(a, b)),
        tail=_triangle_tail,
    ),
)

BY_ROLES = {(family.name, family.roles): family for family in FAMILIES}
FORMS = {family.name: [form for form in FAMILIES if form.name == family.name] for family in FAMILIES}
