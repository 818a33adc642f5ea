"""The regularised incomplete gamma and beta functions, which are the tails of those laws, and their inverses."""

from collections.abc import Callable

from flint import arb, fmpq

from symlik.kernel.expr import INF, ONE, ZERO, Expr, Undefined, exp
from symlik.kernel.expr.conditions import all_of, ge, gt, le, lt
from symlik.kernel.functions.enclosures import Value, bracket_root, is_whole, within
from symlik.kernel.functions.record import (
    HALF_LINE,
    UNIT_INTERVAL,
    Function,
    Holomorphic,
    Latex,
    Monotone,
    call,
    define,
    implies,
    is_proper,
    order,
)
from symlik.kernel.functions.tails import beta_tail, binomial_tail, gamma_tail

_EXACT_TAIL_BITS = 10_000
_OF_THE_LAW = "the gamma distribution with shape $a$ and rate $1$"


def _gamma_p(a: Value, x: Value) -> Value:
    return fmpq(0) if x == 0 else gamma_tail(arb(a), within(x, 0), is_upper=False)


def _gamma_q(a: Value, x: Value) -> Value:
    return fmpq(1) if x == 0 else gamma_tail(arb(a), within(x, 0), is_upper=True)


def _beta_i(a: Value, b: Value, x: Value) -> Value:
    is_binomial = is_whole(a) and is_whole(b) and isinstance(x, fmpq) and min(a, b) > 0 and 0 < x < 1
    if is_binomial and (a + b) * x.height_bits() < _EXACT_TAIL_BITS:
        return binomial_tail(int(a.p), int(a.p + b.p) - 1, x)
    return x if x == 0 or x == 1 else beta_tail(arb(a), arb(b), within(x, 0, 1))


def _quantile(rising: Callable[[Value], Value], p: Value, at_zero: int, high: Value | None) -> Value:
    """Of a law on (0, high), whose tail is `at_zero` at 0."""
    within(p, 0, 1)
    if p == at_zero:
        return fmpq(0)
    if p == 1 - at_zero:
        if high is None:
            raise Undefined("the quantile is infinite")
        return high
    return bracket_root(rising, fmpq(0), high)


def _gamma_density(a: Expr, x: Expr) -> Expr:
    return x ** (a - 1) * exp(-x) / call("gamma", a)


def _beta_density(a: Expr, b: Expr, x: Expr) -> Expr:
    return x ** (a - 1) * (1 - x) ** (b - 1) * call("gamma", a + b) / (call("gamma", a) * call("gamma", b))


def _far_tail(a: Expr, u: Expr) -> Expr:
    return _gamma_density(a, u) * (1 + (a - 1) / u + order(u**-2))


def _near_tail(a: Expr, u: Expr) -> Expr:
    return u**a / call("gamma", a + 1) * (1 + order(u))


def _beta_domain(a: Expr, b: Expr, x: Expr) -> Expr:
    return all_of(gt(a, 0), gt(b, 0), ge(x, 0), le(x, 1))


def _about_beta(y: Expr, a: Expr, b: Expr, x: Expr) -> Expr:
    return implies(all_of(gt(a, 0), gt(b, 0), is_proper(x)), is_proper(y))


def _about_gamma_tail(y: Expr, a: Expr, x: Expr) -> Expr:
    return implies(all_of(gt(a, 0), gt(x, 0)), is_proper(y))


def _about_gamma_quantile(y: Expr, a: Expr, p: Expr) -> Expr:
    return implies(all_of(gt(a, 0), is_proper(p)), gt(y, 0))


define(
    Function(
        name="gamma_p",
        arity=2,
        domain=lambda a, x: all_of(gt(a, 0), ge(x, 0)),
        ball=_gamma_p,
        holomorphic=Holomorphic(lambda a, z: z.gamma_lower(a, regularized=1), lambda z: z.real > 0),
        special={ZERO: ZERO},
        complement=lambda a, x: call("gamma_q", a, x),
        derivatives=(None, _gamma_density),
        asymptotes={INF: lambda a, u: 1 - _far_tail(a, u), ZERO: _near_tail},
        monotone=Monotone(1, HALF_LINE, UNIT_INTERVAL),
        inverse="gamma_pinv",
        lemma=_about_gamma_tail,
        latex=Latex("G", subscript=0),
        glossary=r"$G_a$ is the gamma distribution function with shape $a$ and rate $1$",
        summary="gamma_p(a, x): the regularised lower incomplete gamma function.",
        code={"r": "pgamma({1}, {0})"},
    ),
    Function(
        name="gamma_pinv",
        arity=2,
        domain=lambda a, p: all_of(gt(a, 0), ge(p, 0), lt(p, 1)),
        ball=lambda a, p: _quantile(lambda x: _gamma_p(a, x) - p, p, 0, None),
        special={ZERO: ZERO},
        monotone=Monotone(1, UNIT_INTERVAL, HALF_LINE),
        inverse="gamma_p",
        lemma=_about_gamma_quantile,
        cancels_arguments=False,
        latex=Latex("G", after="^{-1}", subscript=0),
        glossary=r"$G_a^{-1}$ is the quantile function of " + _OF_THE_LAW,
        summary="gamma_pinv(a, p): the x at which gamma_p(a, x) = p.",
        code={"r": "qgamma({1}, {0})"},
    ),
    Function(
        name="gamma_q",
        arity=2,
        domain=lambda a, x: all_of(gt(a, 0), ge(x, 0)),
        ball=_gamma_q,
        holomorphic=Holomorphic(lambda a, z: z.gamma_upper(a, regularized=1), lambda z: z.real > 0),
        special={ZERO: ONE},
        complement=lambda a, x: call("gamma_p", a, x),
        derivatives=(None, lambda a, x: -_gamma_density(a, x)),
        asymptotes={INF: _far_tail, ZERO: lambda a, u: 1 - _near_tail(a, u)},
        monotone=Monotone(-1, HALF_LINE, UNIT_INTERVAL),
        inverse="gamma_qinv",
        lemma=_about_gamma_tail,
        latex=Latex(r"\bar{G}", subscript=0),
        glossary=r"$\bar{G}_a$ is the upper tail of " + _OF_THE_LAW,
        summary="gamma_q(a, x) = 1 - gamma_p(a, x).",
        code={"r": "pgamma({1}, {0}, lower.tail = FALSE)"},
    ),
    Function(
        name="gamma_qinv",
        arity=2,
        domain=lambda a, p: all_of(gt(a, 0), gt(p, 0), le(p, 1)),
        ball=lambda a, p: _quantile(lambda x: p - _gamma_q(a, x), p, 1, None),
        special={ONE: ZERO},
        monotone=Monotone(-1, UNIT_INTERVAL, HALF_LINE),
        inverse="gamma_q",
        lemma=_about_gamma_quantile,
        cancels_arguments=False,
        latex=Latex(r"\bar{G}", after="^{-1}", subscript=0),
        glossary=r"$\bar{G}_a^{-1}$ inverts the upper tail of " + _OF_THE_LAW,
        summary="gamma_qinv(a, p): the x at which gamma_q(a, x) = p.",
        code={"r": "qgamma({1}, {0}, lower.tail = FALSE)"},
    ),
    Function(
        name="beta_i",
        arity=3,
        domain=_beta_domain,
        ball=_beta_i,
        holomorphic=Holomorphic(lambda a, b, z: z.beta_lower(a, b, regularized=1), lambda z: 0 < z.real < 1),
        special={ZERO: ZERO, ONE: ONE},
        complement=lambda a, b, x: call("beta_i", b, a, 1 - x),
        derivatives=(None, None, _beta_density),
        monotone=Monotone(1, UNIT_INTERVAL, UNIT_INTERVAL),
        inverse="beta_inv",
        lemma=_about_beta,
        cancels_arguments=False,
        latex=Latex("I", subscript=2),
        glossary=r"$I_z(a, b)$ is the distribution function of $\operatorname{Beta}(a, b)$ at $z$",
        summary="beta_i(a, b, x): the regularised incomplete beta function.",
        code={"r": "pbeta({2}, {0}, {1})"},
    ),
    Function(
        name="beta_inv",
        arity=3,
        domain=_beta_domain,
        ball=lambda a, b, p: _quantile(lambda x: _beta_i(a, b, x) - p, p, 0, fmpq(1)),
        special={ZERO: ZERO, ONE: ONE},
        monotone=Monotone(1, UNIT_INTERVAL, UNIT_INTERVAL),
        inverse="beta_i",
        lemma=_about_beta,
        cancels_arguments=False,
        latex=Latex("I", after="^{-1}", subscript=2),
        glossary=r"$I_q^{-1}(a, b)$ is the $q$-quantile of $\operatorname{Beta}(a, b)$",
        summary="beta_inv(a, b, p): the x at which beta_i(a, b, x) = p.",
        code={"r": "qbeta({2}, {0}, {1})"},
    ),
)
