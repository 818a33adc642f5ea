"""Polynomial conditions over atoms, put to z3 as text.

Each atom is an unknown real, so an `unsat` is a proof and a `sat` says nothing.
"""

import hashlib
from functools import cache
from typing import Any, NamedTuple

from symlik.algebra.budget import spend
from symlik.algebra.conditions import MASKS, NIL, difference, mask_of, mirror
from symlik.algebra.expr import E, Expr, Rational, num, power, split_power
from symlik.algebra.memo import memo
from symlik.algebra.rational import factored, powers_in

_RLIMIT = 50_000  # z3's own repeatable measure of work
_MILLISECONDS = 700  # because rlimit alone does not bound time
_TACTIC = "(then (with simplify :elim_and true) tseitin-cnf-core simplify nlsat)"
_MAX_DEGREE = 12
_MAX_LENGTH = 20_000
_FORMS = {1: "(< {} 0)", 2: "(= {} 0)", 3: "(<= {} 0)", 4: "(> {} 0)", 5: "(not (= {} 0))", 6: "(>= {} 0)"}


class Clause(NamedTuple):
    text: str
    atoms: tuple[Expr, ...]
    degree: int


def _join(operator: str, parts: list[Clause]) -> Clause:
    if len(parts) == 1:
        return parts[0]
    degrees = [part.degree for part in parts]
    atoms = tuple(dict.fromkeys(atom for part in parts for atom in part.atoms))
    text = f"({operator} {' '.join([part.text for part in parts])})"
    return Clause(text, atoms, sum(degrees) if operator == "*" else max(degrees))


def _number(value: Rational) -> str:
    text = f"{abs(value.numerator)}.0" if value.denominator == 1 else f"(/ {abs(value.numerator)} {value.denominator})"
    return f"(- {text})" if value < 0 else text


@memo
def _unknown(atom: Expr) -> Clause:
    return Clause("v" + hashlib.blake2b(atom.key.encode(), digest_size=12).hexdigest(), (atom,), 1)


@memo
def _polynomial(e: Expr) -> Clause:
    if e.op == "num" and max(e.value.numerator.bit_length(), e.value.denominator.bit_length()) < 4000:
        return Clause(_number(e.value), (), 0)
    if e.op in ("add", "mul"):
        return _join("+" if e.op == "add" else "*", [_polynomial(arg) for arg in e.args])
    if e.op != "pow" or (split_power(e)[0] is E and not e.free):
        return _unknown(e)
    pairs = powers_in(e)
    if not pairs or not all(0 < c.numerator <= _MAX_DEGREE for _, c in pairs):
        return _unknown(e)
    parts = []
    for key, c in pairs:
        unit = power(key, num(1) / c.denominator)
        parts += [_unknown(unit) if unit.op == "pow" else _polynomial(unit)] * c.numerator
    return _join("*", parts)


def _compare(part: Clause, mask: int) -> Clause:
    return part._replace(text=_FORMS[mask].format(part.text))


def _relation(condition: Expr, lenient: bool) -> Clause:
    c, factors = factored(difference(condition))
    mask = MASKS[condition.op]
    factors = tuple((f, k) for f, k in factors if split_power(f)[0] is not E)
    if not factors:
        return Clause("true" if mask & mask_of(c) else "false", (), 0)
    parts = [_polynomial(f) for f, k in factors for _ in range(2 - k % 2)]
    claim = _compare(_join("*", parts), mask if c > 0 else mirror(mask))
    poles = [_compare(_polynomial(f), NIL if lenient else 7 ^ NIL) for f, k in factors if k < 0]
    return _join("or" if lenient else "and", [claim, *poles])


@memo
def encode(condition: Expr, lenient: bool = False) -> Clause:
    """Where a relation divides by zero it is false, or true if `lenient`, as a lemma has to be."""
    op = condition.op
    if op in MASKS:
        return _relation(condition, lenient)
    if op in ("and", "or"):
        return _join(op, [encode(arg, lenient) for arg in condition.args])
    if op in ("true", "false"):
        return Clause(op, (), 0)
    return _compare(_unknown(condition.args[0]), 3) if op == "not" else _compare(_unknown(condition), 4)


@cache
def _z3() -> tuple[Any, Any]:
    import z3

    context = z3.Context()
    z3.set_param("ctrl_c", False)
    z3.Z3_eval_smtlib2_string(context.ref(), f"(set-option :rlimit {_RLIMIT})")
    return z3, context


def unsatisfiable(clauses: list[Clause]) -> bool:
    """True only if the clauses are shown to have no common solution. Leaving a clause out is always sound."""
    whole = _join("and", [c for c in clauses if c.degree <= 2 * _MAX_DEGREE] or [Clause("true", (), 0)])
    return len(whole.text) <= _MAX_LENGTH * 5 and _refuted(whole)


@memo
def _refuted(clause: Clause) -> bool:
    spend(5)
    z3, context = _z3()
    declarations = "".join([f"(declare-const {_unknown(atom).text} Real)" for atom in clause.atoms])
    check = "(check-sat)" if clause.degree <= 1 else f"(check-sat-using (try-for {_TACTIC} {_MILLISECONDS}))"
    # The raw entry point: the checked one turns running out of rlimit into an exception before the scope is closed.
    run = z3.Z3_eval_smtlib2_string.__defaults__[0].f
    answer = run(context.ref(), f"(push){declarations}(assert {clause.text}){check}".encode())
    run(context.ref(), b"(pop)")
    return bool(answer == b"unsat\n")
