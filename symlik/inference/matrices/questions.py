"""Questions about normal vectors.

Each variable is written in independent noises. To condition on a linear form g, each noise z is replaced by
z + Cov(z, g) Var(g)^-1 (value - g), which has the conditional law.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import fmpq

from symlik.inference.matrices.ranks import is_constant, lacks_rank
from symlik.kernel import matrices as mx
from symlik.kernel.algebra.rewrite import substitute, transform
from symlik.kernel.effort import Seconds, budget, fallible
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import HALF, ONE, ZERO, Expr, num, sqrt, sym
from symlik.kernel.expr.conditions import (
    FALSE,
    MASKS,
    TRUE,
    all_of,
    any_of,
    cases,
    conjuncts,
    difference,
    gt,
    indicator,
    mirror,
    negate,
    relation,
    truth,
)
from symlik.kernel.functions import call
from symlik.kernel.matrices import UNIT, Matrix
from symlik.kernel.matrices.calculus import gradient
from symlik.kernel.matrices.normal import normal, shortest
from symlik.kernel.matrices.values import MatrixPoint
from symlik.kernel.numeric.balls import exact_value
from symlik.kernel.prover.cases import FAILURES
from symlik.kernel.prover.facts import Facts
from symlik.models.families import FORMS
from symlik.models.laws.classical import Classical, Pivot
from symlik.models.matrices import MatrixProblem, moments
from symlik.models.matrices.linear import Noises
from symlik.models.matrices.moments import Gaussian, covariance, expectation, is_linear
from symlik.models.questions import Quantity, Question

_A, _B, _C, _T = (sym(f"#{name}") for name in "abct")
SIDES = {"gt": 1, "ge": 1, "lt": -1, "le": -1}


def _classical(family: Any, freedom: Sequence[Expr], offset: Expr) -> tuple[Classical, dict[Expr, Expr]]:
    """The scalar engines are given symbols, for which the matrices are then put."""
    pivot = Pivot(family, (_A, _B)[: len(freedom)], ZERO if offset is ZERO else _C, (_T,), (ONE,), ONE)
    return Classical(pivot), {**dict(zip((_A, _B), freedom, strict=False)), _C: offset}


def critical(family: str, freedom: Sequence[Expr], p: Expr) -> Expr:
    law, values = _classical(family, freedom, ZERO)
    return substitute(law.critical(_T, 1, Facts.of(gt(_A, 0), gt(_B, 0))), {**values, _T: p})


def tail(family: str, freedom: Sequence[Expr], t: Expr, offset: Expr = ZERO, side: int = 1) -> Expr:
    law, values = _classical(family, freedom, offset)
    return substitute(law.tail(_T, side, Facts.of(gt(_A, 0), gt(_B, 0))), {**values, _T: t})


def multiplied_out(f: Matrix, assumed: Sequence[Expr] = ()) -> Matrix:
    """With each part that holds no name worked out, if it is exact, and each case that the assumptions settle."""

    def work_out(e: Expr) -> Expr:
        if e.op in MASKS and e.ops.isdisjoint(mx.ATOMS | {"exceeds"}):
            return TRUE if Facts.of(*assumed).proves(e) else e if Facts.of(*assumed).possible(e) else FALSE
        if e.free or e.op not in (mx.COMPOUND - {"transpose"}) | mx.ATOMS:
            return e
        rows = MatrixPoint().rows(Matrix(e))
        if not isinstance(rows[0][0], fmpq):
            return e
        return mx.joined("above", [mx.joined("beside", [Matrix(num(exact_value(x))) for x in row]) for row in rows]).e

    return Matrix(transform(f.e, work_out))


class Worked(NamedTuple):
    """A value, and what it rests on: a covariance; a mean and a variance; or a scale, freedom and offset."""

    value: Matrix
    basis: tuple[Matrix, ...] = ()


def answered(question: Question, problem: MatrixProblem) -> list[Worked] | Unsolved:
    """Each quantity in it, and last the whole."""
    working: dict[Matrix, Worked] = {}
    try:
        with budget(Seconds.question):
            for quantity in question.quantities:
                arguments = [Matrix(e).put({x: own.value for x, own in working.items()}) for e in quantity.arguments]
                working[Matrix(quantity.symbol)] = _worked(quantity, arguments, problem)
            whole = Matrix(question.formula).put({x: own.value for x, own in working.items()})
            return [*working.values(), Worked(whole if Matrix(question.formula) in working else shortest(whole))]
    except FAILURES as error:
        return Unsolved(str(error))


def _worked(quantity: Quantity, arguments: list[Matrix], problem: MatrixProblem) -> Worked:
    noises = Noises([*problem.prior, *problem.models[quantity.hypothesis]])
    seen = {mx.symbol(f"#given{k}", Matrix(c.left).rows): Matrix(c.right) for k, c in enumerate(quantity.given)}
    forms = [noises.written(f.put(problem.lets)) for f in (*arguments, *[Matrix(c.left) for c in quantity.given])]
    for k, value in enumerate(seen, len(arguments)):
        moved = _given(forms[k], value, noises.laws)
        forms = [f.put(moved) for f in forms]
    f, g = forms[0], forms[len(arguments) - 1]
    laws = [law for law in noises.laws if f.has(law.variable) or g.has(law.variable)] or noises.laws
    if quantity.kind == "E":
        found = Worked(expectation(f, laws))
    elif quantity.kind in ("Var", "Cov"):
        found = Worked(covariance(f, g, laws))
    elif quantity.kind == "P":
        found = probability(f.e, laws)
    elif quantity.kind == "law":
        found = _density(f, laws)
    else:
        found = (_quantile if quantity.kind == "quantile" else _independence)(f, g, laws)
    value, *basis = [multiplied_out(m.put(seen), problem.scalar_facts) for m in (found.value, *found.basis)]
    return Worked(value, tuple(basis))


def _given(g: Matrix, value: Matrix, laws: list[Gaussian]) -> dict[Matrix, Matrix]:
    if not is_linear(g, laws):
        raise Unsolved("what is given is not linear in the normal variables")
    surprise, k = covariance(g, g, laws).inverse * (value - g), mx.symbol("#surprise", g.rows)
    return {z: z + (u * gradient(k.T * g, z) * v).put({k: surprise}) for z, _, u, v in laws}


def _law_of(f: Matrix, laws: Sequence[Gaussian]) -> list[Matrix]:
    """A mean and a variance, or else a scale, degrees of freedom and a noncentrality."""
    if not f.is_scalar:
        raise Unsolved("a law is derived for a scalar: of a vector, ask for `E` and `Var`")
    if is_linear(f, laws):
        return [expectation(f, laws), covariance(f, f, laws)]
    return [Matrix(e) for e in moments.as_squares(f, laws)]


def _without_roots(c: Expr, laws: Sequence[Gaussian]) -> Expr:
    """A bound on a modulus or a norm, as bounds on what is inside it."""
    if c.op in ("and", "or"):
        return (all_of if c.op == "and" else any_of)(*[_without_roots(part, laws) for part in c.args])
    if c.op not in SIDES:
        raise Unsolved("a probability is derived for inequalities")
    if not moments.is_random(Matrix(c.left), laws):
        c = relation(c.right, mirror(MASKS[c.op]), c.left)
    mask, f, level = MASKS[c.op], c.left, c.right
    if f.op == "abs":
        sides = relation(f.argument, mask, level), relation(f.argument, mirror(mask), -level)
        return any_of(*sides) if SIDES[c.op] > 0 else all_of(*sides)
    is_a_norm = f.op == "pow" and f.exponent is HALF and not moments.is_random(Matrix(level), laws)
    return relation(f.base, mask, level * call("abs", level)) if is_a_norm else c


def probability(event: Expr, laws: Sequence[Gaussian]) -> Worked:
    event = _without_roots(event, laws)
    if event.op == "or":
        other = probability(negate(event), laws)
        return Worked(UNIT - other.value, other.basis)
    parts = conjuncts(event)
    if len(parts) == 1:
        return _beyond(event, laws)
    gaps = [Matrix(difference(c) * SIDES[c.op]) for c in parts if c.op in SIDES]
    if len(gaps) == len(parts) == 2 and not moments.is_random(normal(gaps[0] + gaps[1]), laws):
        first, second = _beyond(parts[0], laws), _beyond(negate(parts[1]), laws)
        return Worked(Matrix(call("max", 0, first.value.e - second.value.e)), first.basis)
    if len(gaps) == len(parts) == 2 and all(is_linear(gap, laws) for gap in gaps):
        return Worked(Matrix(moments.both_positive(gaps[0], gaps[1], laws)))
    raise Unsolved("a probability is derived for a range of one form, or for two linear inequalities")


def _varies(f: Matrix, variance: Matrix, laws: Sequence[Gaussian]) -> Expr:
    """That a linear form is not constant. A covariance is definite, so one known coefficient that is not 0 will do."""
    slopes = [gradient(f, law.variable) for law in laws]
    is_sure = any(m.e.op == "num" and not m.is_zero or is_constant(m) and not lacks_rank(m) for m in slopes)
    return TRUE if is_sure else gt(variance.e, 0)


def _beyond(c: Expr, laws: Sequence[Gaussian]) -> Worked:
    side = SIDES[c.op]
    f, level = (difference(c), ZERO) if moments.is_random(Matrix(c.right), laws) else c.args
    with fallible():
        a, b, *offset = law = _law_of(Matrix(f), laws)
        if not offset:
            beyond = tail("Normal", [], (level - a.e) / sqrt(b.e), side=side)
            at_the_mean = indicator(relation(a.e, MASKS[c.op], level))
            return Worked(Matrix(cases((beyond, _varies(Matrix(f), b, laws)), (at_the_mean, TRUE))), (*law,))
        tails = [(tail("ChiSquared", [b.e], level / a.e, offset[0].e, side * k), gt(a.e * k, 0)) for k in (1, -1)]
        return Worked(Matrix(cases(*tails)), (*law,))
    gap = Matrix((f - level) * side)
    return Worked(Matrix(moments.exceeds(gap, laws) if c.op in ("gt", "lt") else 1 - moments.exceeds(gap * -1, laws)))


def _density(f: Matrix, laws: list[Gaussian]) -> Worked:
    a, b, *offset = law = _law_of(f, laws)
    t = sym("t")
    if not all(m.is_zero for m in offset) or any(m.e.has(t) for m in (f, a, b)):
        raise Unsolved("a density in `t` is derived for a scalar that is normal, or central chi-squared")
    if not offset:
        return Worked(Matrix(cases((FORMS["Normal"][1].density(t, a.e, b.e), _varies(f, b, laws)))), (*law,))
    density = FORMS["ChiSquared"][0].density(t / a.e, b.e) / sqrt(a.e**2)
    return Worked(Matrix(cases((density, gt(t / a.e, 0)), (ZERO, TRUE))), (*law,))


def _quantile(f: Matrix, p: Matrix, laws: list[Gaussian]) -> Worked:
    a, b, *offset = law = _law_of(f, laws)
    if not offset:
        return Worked(a + Matrix(sqrt(b.e) * critical("Normal", [], 1 - p.e)), (*law,))
    if not offset[0].is_zero:
        raise Unsolved("a quantile is derived for a scalar that is normal, or central chi-squared")
    points = [a.e * critical("ChiSquared", [b.e], above) for above in (1 - p.e, p.e)]
    return Worked(Matrix(cases((points[0], gt(a.e, 0)), (points[1], TRUE))), (*law,))


def _independence(f: Matrix, g: Matrix, laws: list[Gaussian]) -> Worked:
    """By Craig and Laha, forms of degree 1 or 2 are independent just if their gradients are orthogonal."""
    if is_linear(f, laws) and is_linear(g, laws):
        shared = multiplied_out(covariance(f, g, laws))
    else:
        sides = [mx.trace(mx.symbol(f"#side{k}", *m.shape).T * m) for k, m in enumerate((f, g))]
        is_quadratic = all(is_linear(gradient(q, law.variable), laws) for q in sides for law in laws)
        if is_quadratic and moments.overlap(sides[0], sides[1], laws).is_zero:
            return Worked(Matrix(TRUE))
        shared = multiplied_out(moments.slopes(f, laws) * moments.spread_of(laws) * moments.slopes(g, laws).T)
    verdict = TRUE if shared.is_zero else mx.same(shared, mx.zeros(*shared.shape))
    return Worked(Matrix(verdict if verdict.free else truth(MatrixPoint().holds(verdict))), (shared,))
