"""Factorials of a count that cancel down to a polynomial: (k + 3)!/(k + 1)! is (k + 2)(k + 3)."""

from symlik.kernel.algebra.rewrite import outermost, substitute, transform
from symlik.kernel.expr import ONE, Expr, mul
from symlik.kernel.functions import by_definition, call

FACTORIALS = frozenset({"binomial", "factorial", "gamma"})
_HIGHEST_DEGREE = 6


def has_factorials(e: Expr, k: Expr) -> bool:
    return any(part.op in FACTORIALS and part.has(k) for part in e.walk())


def with_gammas(e: Expr, k: Expr) -> Expr:
    """Where none of its binomial coefficients is 0."""

    def rule(part: Expr) -> Expr:
        if part.op in ("binomial", "factorial") and part.has(k):
            return by_definition(part)
        return part

    return transform(e, rule)


def without_factorials(e: Expr, k: Expr) -> Expr:
    """As it is, unless they all cancel."""
    expanded = with_gammas(e, k)
    gammas = [part for part in outermost(expanded, FACTORIALS) if part.has(k)]
    shifted = {}
    for gamma in gammas:
        gaps = [gap.value for other in gammas if (gap := gamma.args[0] - other.args[0]).is_integer]
        if (rise := max(gaps)) <= _HIGHEST_DEGREE:
            lowest = gamma.args[0] - rise
            shifted[gamma] = mul(ONE, call("gamma", lowest), *[lowest + step for step in range(rise)])
    cancelled = substitute(expanded, shifted)
    return e if has_factorials(cancelled, k) else cancelled
