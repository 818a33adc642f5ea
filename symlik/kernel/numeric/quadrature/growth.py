"""Certified bounds on a function of w that hold for every w >= W, and so bound the tail of an integral or a series.

An Order(c, p, q) says that the function lies in the ball c times w^p (log w)^q. Orders are added and multiplied like
balls. Whatever grows or decays faster than a power is followed through its logarithm.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from itertools import permutations
from typing import NamedTuple

from flint import arb, fmpq

from symlik.kernel.algebra.rational import expand
from symlik.kernel.expr import ONE, ZERO, E, Expr, add, is_finite, log, node, partition, split_power
from symlik.kernel.expr.conditions import MASKS, TRUE, branches_of, difference, mask_of
from symlik.kernel.functions import RECORDS
from symlik.kernel.functions.enclosures import Value, power_of

_NIL, _UNIT = fmpq(0), fmpq(1)
_BOUNDED = {"indicator": (ZERO, ONE)} | {name: f.values for name, f in RECORDS.items() if all(map(is_finite, f.values))}


class NoBound(Exception):
    """None is found from this W on. A larger W may give one."""


class Order(NamedTuple):
    c: Value
    p: Value = _NIL
    q: Value = _NIL

    def times(self, other: "Order") -> "Order":
        return Order(self.c * other.c, self.p + other.p, self.q + other.q)


def _up_to(bound: Value) -> Value:
    return arb(0).union(bound)


class Growth:
    """For W >= 16. `constant` gives the value of whatever is free of w."""

    def __init__(self, w: Expr, start: Value, constant: Callable[[Expr], Value]) -> None:
        self.w, self.log_start, self.constant = w, arb(start).log(), constant

    def tail(self, f: Expr) -> Value:
        """A bound on the integral of |f| beyond W, and on its sum over the integers beyond a whole W."""
        decay = self._decay(self.log_size(f, 1))
        if not decay > 1:
            raise NoBound
        return (((1 - decay) * self.log_start).exp() / (decay - 1)).upper()

    def _greatest(self, p: Value, q: Value) -> Value:
        """Of w^p (log w)^q, which does not grow."""
        peak = self.log_start.max(arb(-q / p)) if p < 0 < q else self.log_start
        return (p * peak).exp() * peak ** arb(q)

    def _decay(self, order: Order) -> Value:
        """A P > 0 such that the function is at most -P log w."""
        if (order.p, order.q) < (0, 1) or not order.c < 0:
            raise NoBound
        return (-arb(order.c).upper() / self._greatest(-order.p, 1 - order.q)).lower()

    def _as(self, order: Order, p: Value, q: Value) -> Value:
        """Its ball, as a multiple of an order that is no smaller."""
        return order.c if order[1:] == (p, q) else order.c * _up_to(self._greatest(order.p - p, order.q - q))

    def _sum(self, orders: list[Order]) -> Order:
        orders = [order for order in orders if not order.c == 0] or [Order(_NIL)]  # noqa: SIM201
        p, q = max(order[1:] for order in orders)
        return Order(sum(self._as(order, p, q) for order in orders), p, q)

    def size(self, e: Expr) -> Order:
        if not e.has(self.w):
            return Order(self.constant(e))
        if e is self.w:
            return Order(_UNIT, _UNIT)
        if e.op == "add":
            fixed, moving = partition(expand(e).terms, self.w.free)
            return self._sum([self.size(add(ZERO, *fixed)), *map(self.size, moving)])
        if e.op == "mul":
            result = Order(_UNIT)
            for factor in e.args:
                result = result.times(self.size(factor))
            return result
        if e.op == "pow":
            return self._power(*e.args)
        if e.op == "log":
            return self.log_size(e.argument, 0)
        if e.op == "abs":
            inner = self.size(e.argument)
            return inner._replace(c=abs(inner.c))
        if e.op in _BOUNDED:
            return Order(arb(0, max(arb(self.constant(end)).abs_upper() for end in _BOUNDED[e.op])))
        if e.op in ("cases", "max", "min"):
            return self.size(self._branch(e))
        raise NoBound

    def _power(self, base: Expr, k: Expr) -> Order:
        if not k.has(self.w) and isinstance(exponent := self.constant(k), fmpq):
            c, p, q = self.size(base)
            if not (c > 0 or (exponent.q == 1 and (exponent > 0 or c < 0))):
                raise NoBound
            return Order(power_of(c, exponent), p * exponent, q * exponent)
        for term in expand(k).terms if base is E else ():
            logs = [factor for factor in term.factors if factor.has(self.w)]
            if len(logs) == 1 and logs[0].op == "log" and isinstance(self.constant(term / logs[0]), fmpq):
                return self._power(logs[0].argument, term / logs[0]).times(self.size(E ** (expand(k) - term)))
        height = self.size(k if base is E else k * log(base))
        if height[1:] <= (0, 0):
            return Order(arb(self._as(height, _NIL, _NIL)).exp())
        steps = (64 * self._decay(height).min(arb(2) ** 20)).lower().floor().unique_fmpz()
        return Order(_up_to(1), -fmpq(steps or 0, 64))

    def _branch(self, e: Expr) -> Expr:
        """The one formula that holds for every w >= W."""
        if e.op != "cases":
            first, second, *others = e.args
            sign = self._sign(first - second)
            best = first if (sign > 0) == (e.op == "max") else second
            return self._branch(node(e.op, (best, *others))) if others else best
        for value, condition in branches_of(e):
            if condition is not TRUE and condition.op not in MASKS:
                break
            if condition is TRUE or MASKS[condition.op] & mask_of(self._sign(difference(condition))):
                return value
        raise NoBound

    def _sign(self, e: Expr) -> int:
        c = self.size(e).c
        if not (c > 0 or c < 0 or c == 0):
            raise NoBound
        return 1 if c > 0 else -1 if c < 0 else 0

    def log_size(self, e: Expr, side: int) -> Order:
        """Of log |e|. For side 1 an upper bound on it will do, and for side -1 a lower one."""
        if e.has(self.w):
            if e.op == "mul":
                return self._log_of_product(e, side)
            if e.op == "pow":
                return self._log_of_power(e.base, e.exponent, side)
            if e.op in ("gamma", "factorial"):
                return self._log_gamma(e.argument + (e.op == "factorial") * ONE)
            if e.op == "cases":
                return self._log_of_cases(e, side)
        try:
            return self._log_of_order(self.size(e), side)
        except NoBound:
            for top in e.args if e.op == "add" else ():
                with suppress(NoBound):
                    share = self.size(add(*[term / top for term in e.args]))
                    return self._sum([self.log_size(top, side), self._log_of_order(share, side)])
            raise

    def _log_of_order(self, order: Order, side: int) -> Order:
        c = abs(arb(order.c))
        if side > 0 and c == 0:
            return Order(-(arb(2) ** 30), _UNIT)
        c = c.upper() if side > 0 else c
        if not (c > 0 and c.is_finite()):
            raise NoBound
        log_log = order.q * _up_to(self.log_start.log() / self.log_start)
        return self._sum([Order(c.log()), Order(order.p + log_log, _NIL, _UNIT)])

    def _log_of_power(self, base: Expr, k: Expr, side: int) -> Order:
        exponent = self.size(k)
        if base is E:
            return exponent
        return exponent.times(self.log_size(base, side if exponent.c > 0 else -side if exponent.c < 0 else 0))

    def _log_gamma(self, u: Expr) -> Order:
        """Stirling's formula is within 1/12 of it from 1 on."""
        self._require_large(u)
        return self._sum([self.size((u - ONE / 2) * log(u) - u), Order(arb(1, 0.09))])

    def _require_large(self, u: Expr) -> None:
        if self._sign(u - 2) <= 0:
            raise NoBound

    def _log_of_product(self, e: Expr, side: int) -> Order:
        """Gamma functions whose arguments differ by a constant are paired, since Stirling's formulas would cancel."""
        factors, orders, gammas = list(e.args), [], []
        for factor in factors:
            base, k = split_power(factor)
            if base.op in ("gamma", "factorial") and base.has(self.w):
                gammas.append((factor, base.argument + int(base.op == "factorial"), k))
        for (top, a, j), (bottom, b, k) in permutations(gammas, 2):
            if (j, k) == (ONE, -ONE) and top in factors and bottom in factors and not (m := expand(a - b)).has(self.w):
                factors = [f for f in factors if f not in (top, bottom)]
                orders.append(self.size(m).times(self._digamma_between(a, b)))
        return self._sum([*orders, *[self.log_size(factor, side) for factor in factors]])

    def _digamma_between(self, a: Expr, b: Expr) -> Order:
        """It is within 1/2 below the logarithm from 2 on."""
        self._require_large(a)
        self._require_large(b)
        return self._sum([self._hull([self.log_size(a, 0), self.log_size(b, 0)]), Order(_up_to(-0.5))])

    def _hull(self, orders: list[Order]) -> Order:
        p, q = max(order[1:] for order in orders)
        return Order(reduce(arb.union, [arb(self._as(order, p, q)) for order in orders]), p, q)

    def _log_of_cases(self, e: Expr, side: int) -> Order:
        try:
            return self.log_size(self._branch(e), side)
        except NoBound:
            if side <= 0:
                raise
        return self._hull([self.log_size(value, 1) for value, _ in branches_of(e) if value is not ZERO])
