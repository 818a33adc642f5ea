"""P(...), p(...), f(...) and E[...] where the author gives no formula, but a `~` statement or the problem does."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from symlik.checker.analysis import slope
from symlik.checker.families import density_of
from symlik.checker.model import StatedProblem, densities_of
from symlik.checker.moments import MOMENTS, Statements, chance, moment, two_moments
from symlik.checker.names import name_of
from symlik.checker.scope import DUMMY, INDEX, symbols_of
from symlik.checker.symbols import SCALE, is_scalar, unmarked
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import Expr, sym
from symlik.kernel.expr.conditions import eq, le
from symlik.latex.reading.syntax import EMPTY, Node
from symlik.models.distributions import family_tail
from symlik.models.likelihood import joint_density
from symlik.models.problem import DecisionProblem, EstimationProblem

if TYPE_CHECKING:
    from symlik.checker.calls import Call
    from symlik.checker.lowering import Lowering


def value_of(lowering: Lowering, found: Call) -> Expr | None:
    stem, group = found.name.stem, found.group
    if group.text[1] in ";|" and (value := density_of(lowering, stem, group.args)):
        return value
    if found.name.primes:
        return None
    if stem in MOMENTS:
        arguments = [lowering.expr(node) for node in found.subjects]
        statements = _assumed(lowering, found)[1]
        if not statements and MOMENTS[stem] == "covariance" and len(arguments) == 2:
            statements = two_moments(lowering, arguments[0] * arguments[1], "mean")
        elif not statements and len(group.args) == 1:
            statements = two_moments(lowering, arguments[0], MOMENTS[stem])
        return moment(lowering.scope, statements, MOMENTS[stem], arguments) if statements else None
    if stem in ("f", "F", "p", "S") and len(group.args) == 1 and (value := _of_a_statistic(lowering, found)):
        return value
    return _probability(lowering, found) if stem in ("p", "P", "f", "pi") else None


def hypothesis_of(node: Node) -> str | None:
    match = re.fullmatch(r"(?:cal)?H([01aA])(?:true|istrue)?", node.label.replace(" ", ""))
    return None if match is None else "0" if match[1] == "0" else "1"


def statements_in_force(lowering: Lowering, words: str = "") -> Statements:
    """The document's own, or the model's, or those of the one hypothesis that the words name."""
    scope = lowering.scope
    if scope.model is None:
        return tuple(lowering.choose(("law", name), versions) for name, versions in scope.laws.items() if versions)
    named = set(re.findall(r"H([01])", words))
    return scope.model.hypotheses.get("", scope.model.hypotheses.get(named.pop(), ()) if len(named) == 1 else ())


def _is_symbol(node: Node) -> bool:
    return name_of(node.args[0] if node.kind == "sup" else node) is not None


def _assumed(lowering: Lowering, found: Call) -> tuple[str, Statements]:
    """The hypothesis and the statements that a probability or a moment is taken under. No statements, if in doubt."""
    scope, given, script = lowering.scope, found.given, found.name.subscript
    if scope.model and isinstance(scope.model.problem, DecisionProblem):
        marks = [hypothesis_of(node) or "?" for node in given] or [hypothesis_of(script) or script.label]
        return marks[0], scope.model.hypotheses.get(marks[0], ()) if len(marks) == 1 else ()
    about = {part.text for node in found.subjects for part in node.walk()} & scope.posteriors.keys()
    if given and len(about) == 1 and (posteriors := scope.posteriors[min(about)]):
        return "", (lowering.choose(("posterior", min(about)), posteriors),)
    statements = statements_in_force(lowering)
    if not all(map(_is_symbol, given)) or script.label.lower() not in {
        "",
        *(n.lower() for s in statements for n in s.names),
    }:
        return "", ()
    parameters = frozenset().union(*[s.density.free - s.variables[0].free for s in statements])
    conditioned = symbols_of(*map(lowering.expr, given))
    statements = tuple(s for s in statements if s.variables[0].value not in conditioned)
    is_nested = any(t.density.has(s.variables[0]) for s in statements for t in statements if s is not t)
    return "", statements if conditioned <= parameters and not is_nested else ()


def _of_a_statistic(lowering: Lowering, found: Call) -> Expr | None:
    """The density f_M(m) or the distribution function F_M(m) of a named statistic, and F(x) or S(x) of the model."""
    scope, name, statements = lowering.scope, found.name, statements_in_force(lowering)
    at = lowering.expr(found.group)
    if name.subscript is EMPTY:
        is_observed = scope.model is not None and len(statements) == 1 and at.free & scope.model.observed
        tail = family_tail(statements[0], at) if is_observed and name.stem in "FS" else None
        return tail if tail is None or name.stem == "S" else 1 - tail
    key = sym(name.subscript.label or "?")
    if key not in scope.values or not statements or name.stem == "S":
        return None
    is_mass = name.stem != "F" and all(s.discrete for s in statements)
    value = chance(scope, statements, (eq if is_mass else le)(key, DUMMY))
    if value is None:
        return None
    return substitute(value if is_mass or name.stem == "F" else slope(lowering, value, DUMMY), {DUMMY: at})


def _probability(lowering: Lowering, found: Call) -> Expr | None:
    model, events = lowering.scope.model, found.subjects
    if len(events) == 1 and (
        value := (_of_the_unknown if model else _stated_density)(lowering, events[0], found.given)
    ):
        return value
    hypothesis, statements = _assumed(lowering, found)
    if not statements:
        return None
    is_valued = [node.kind == "relation" and node.text == "=" and name_of(node.args[0]) is not None for node in events]
    points = [node.args[1] if valued else node for node, valued in zip(events, is_valued, strict=True)]
    if model and len(points) == 1 and points[0].kind != "relation" and (name_of(points[0]) or not is_valued[0]):
        return _density(lowering, model, hypothesis, lowering.expr(points[0]), not is_valued[0])
    if model and len(points) > 1 and {name.stem for node in points if (name := name_of(node))} == model.observed:
        return lowering.choose(("joint", hypothesis), densities_of(statements, model.parameters))
    if found.name.stem not in "pP" or any(node.kind != "relation" for node in events):
        return None
    lowering.in_event = True
    event = lowering.condition(Node("group", found.group.text[: len(events)] + ")", events))
    lowering.in_event = False
    return chance(lowering.scope, statements, event)


def _stated_density(lowering: Lowering, event: Node, given: tuple[Node, ...]) -> Expr | None:
    """p(y | theta) or p(theta), from the `~` statement on that name."""
    laws, x = lowering.scope.laws, lowering.expr(event) if name_of(event) else None
    stem = unmarked(x.value) if x is not None and x.op in ("sym", "item") else ""
    versions = laws.get(stem) or laws.get(stem.upper())
    if x is None or not versions or not all(map(_is_symbol, given)):
        return None
    s = lowering.choose(("law", stem), versions)
    parameters, conditioned = symbols_of(s.density) - s.variables[0].free, symbols_of(*map(lowering.expr, given))
    if not conditioned <= parameters or not laws.keys().isdisjoint(parameters - conditioned):
        return None
    lowering.is_stale = True
    single = substitute(s.density, {s.variables[0]: x} | ({INDEX: x.args[0]} if x.op == "item" else {}))
    return lowering.choose(("joint", stem), [joint_density((s,)), single]) if x.op == "sym" and s.index else single


def _density(lowering: Lowering, model: StatedProblem, hypothesis: str, x: Expr, is_named: bool) -> Expr | None:
    """Of one observation or, where x may be the whole sample, of all."""
    is_free = x.op in ("sym", "item") and bool(symbols_of(x)) and x not in lowering.bound.values()
    if is_free and is_named and unmarked(x.value) not in model.observed:
        return None
    versions = model.single(hypothesis, x)
    if is_free and is_scalar(x.value):
        versions = densities_of(model.hypotheses[hypothesis], model.parameters) + versions
    return lowering.choose(("density", hypothesis, x), versions) if versions else None


def _of_the_unknown(lowering: Lowering, event: Node, given: tuple[Node, ...]) -> Expr | None:
    """The prior or the posterior, of a hypothesis or of a parameter."""
    model = lowering.scope.model
    assert model is not None
    if not isinstance(model.problem, EstimationProblem):
        side = hypothesis_of(event)
        return _of_a_hypothesis(lowering, model, side, given) if side else None
    priors = [s.density for s in model.problem.prior if name_of(event) and s.variables == (lowering.expr(event),)]
    if not priors or not given:
        return priors[0] if priors else None
    likelihood = lowering.choose("likelihood", model.likelihoods)
    return SCALE * priors[0] * likelihood if len(model.parameters) == 1 else None


def _of_a_hypothesis(lowering: Lowering, model: StatedProblem, side: str, given: tuple[Node, ...]) -> Expr | None:
    problem = model.problem
    assert isinstance(problem, DecisionProblem)
    if problem.pi0 is None or problem.pi1 is None or not given:
        return problem.pi1 if side == "1" else problem.pi0
    odds = model.ratio * problem.pi1 / problem.pi0
    for node in given:
        name = node.args[0].label.lower() if node.kind == "relation" and node.text == "=" else None
        if name in model.observed - lowering.scope.sizes.keys():
            odds = substitute(odds, {sym(str(name)): lowering.expr(node.args[1])})
        elif node.label not in model.observed:
            return None
    return (odds if side == "1" else 1) / (1 + odds)
