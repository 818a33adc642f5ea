"""Naming a slip: the one small change to the right side that makes a step true."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from symlik.checker.comparing import equal_at
from symlik.checker.report import Ruling
from symlik.checker.sampling import Domain, points
from symlik.checker.scope import symbols_of
from symlik.checker.wording import at_point, number, shown, tidied
from symlik.kernel.algebra.rewrite import rebuild
from symlik.kernel.expr import BINDERS, HALF, TWO, ZERO, E, Expr, add, log, sym
from symlik.kernel.prover.numbers import Point

SIDES = ("the left side is", "the right side is")  # how a message brings in the two values
_MAX_REPAIRS = 400


class Repair(NamedTuple):
    slip: str
    words: str
    repaired: Expr


def _local_repairs(e: Expr, factors: list[Expr], is_term: bool) -> Iterator[Repair]:
    if is_term and e.op != "add":
        yield Repair("lost-sign", f"the sign of {shown(e)} is wrong", -e)
        for factor in factors:
            yield Repair("missing-factor", f"a factor {shown(factor)} is missing", e * factor)
            yield Repair("extra-factor", f"there is a factor {shown(factor)} too many", e / factor)
    if e.op == "sym" and e.value.startswith(("sigma", "tau")):
        yield Repair("variance-for-sd", "a variance and a standard deviation are confused", e**2)
        yield Repair("variance-for-sd", "a variance and a standard deviation are confused", e**HALF)
    if e.op == "pow" and e.args[0] is not E:
        for step in (1, -1):
            yield Repair("wrong-exponent", f"the power of {shown(e.args[0])} is off by one", e * e.args[0] ** step)
    if e.op == "log" and e.args[0].op == "sum":
        inside = rebuild(e.args[0], (log(e.args[0].args[0]), *e.args[0].args[1:]))
        yield Repair("log-of-sum", "the logarithm of a sum is not the sum of the logarithms", inside)
    if e.op == "add":
        for term in e.args:
            yield Repair(
                "extra-term", f"the term {shown(term)} does not belong", add(*[t for t in e.args if t is not term])
            )


def _repairs(e: Expr, factors: list[Expr], is_term: bool = True) -> Iterator[Repair]:
    yield from _local_repairs(e, factors, is_term)
    for k, arg in enumerate(
        e.args[:1] if e.op in BINDERS else () if e.op in ("item", "cases", "indicator") else e.args
    ):
        for repair in _repairs(arg, factors, e.op != "mul" and (e.op != "pow" or k == 1)):
            try:
                yield repair._replace(repaired=rebuild(e, (*e.args[:k], repair.repaired, *e.args[k + 1 :])))
            except ArithmeticError:
                continue


def repair_of(e: Expr, is_right: Callable[[Expr], bool], names: frozenset[str]) -> Repair | None:
    factors = [*(sym(name) for name in sorted(names) if name in ("n", "N", "m")), TWO]
    whole = [Repair("lost-sign", "the sign of the whole is wrong", -e)] * (e.op == "add")
    if e is not ZERO and e.free:
        whole.append(Repair("upside-down", "the fraction is upside down", 1 / e))
    try:
        return next(
            (
                r
                for r in islice([*whole, *islice(_repairs(e, factors), _MAX_REPAIRS)], _MAX_REPAIRS)
                if is_right(r.repaired)
            ),
            None,
        )
    except ArithmeticError:
        return None


def wrong_identity(
    left: Expr, right: Expr, witness: Point, domain: Domain, is_derivative: bool, sides: tuple[str, str]
) -> Ruling:
    where, values = at_point(witness, left, right), (number(witness, left), number(witness, right))
    message = f"{where}{sides[0]} {values[0]}, but {sides[1]} {values[1]}"
    if not symbols_of(left, right):
        return Ruling("wrong", message, "arithmetic")
    near = domain.near(left, right)
    probes = [witness, *points(near, left, right, count=2)]
    repair = repair_of(
        right, lambda e: all(equal_at(p, left, e, near) == "tested" for p in probes), left.free | right.free
    )
    if repair is None:
        better = tidied(domain.exact(left), near.facts(left))
        return Ruling("wrong", message + (f". It should be {better}" if better else ""))
    slip, words = repair.slip, repair.words
    if is_derivative and slip in ("lost-sign", "missing-factor") and _has_inner_function(left):
        slip, words = "chain-rule", words + ", as when the chain rule is skipped"
    return Ruling("wrong", f"{message}: {words}. It should be {shown(domain.exact(repair.repaired))}", slip)


def _has_inner_function(e: Expr) -> bool:
    return any(part.op == "pow" and part.args[0].op == "add" for part in e.walk()) or any(
        part.op == "sum" and "add" in part.ops for part in e.walk()
    )
