"""Densities, probabilities and moments that a named family, a `~` statement or the stated problem gives a value."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from symlik.algebra.conditions import all_of, conjuncts, ge, whole
from symlik.algebra.expr import ONE, Expr, Undefined, is_finite, item, sym
from symlik.algebra.facts import Facts
from symlik.algebra.functions import aggregate, call, total
from symlik.algebra.rewrite import substitute
from symlik.checking.analysis import generic, unhatted
from symlik.checking.names import is_opaque, name_of
from symlik.checking.scope import INDEX, Scope, at_face_value, symbols_of
from symlik.errors import InputError
from symlik.models import laws
from symlik.models.distributions import from_family
from symlik.models.families import BY_ROLES, FAMILIES
from symlik.models.likelihood import joint_density
from symlik.models.problem import DecisionProblem, EstimationProblem
from symlik.models.statement import Statement
from symlik.reading.latex.spelling import GREEK
from symlik.reading.latex.syntax import EMPTY, Node

if TYPE_CHECKING:
    from symlik.checking.calls import Call
    from symlik.checking.lowering import Lowering

LETTERS = GREEK
_ABBREVIATIONS = {
    "Normal": "N calN Norm Gaussian",
    "Binomial": "Bin Binom B",
    "Bernoulli": "Bern Ber",
    "Poisson": "Poiss Pois Poi Po calP",
    "Beta": "Bet Be",
    "Gamma": "Gam Ga",
    "Exponential": "Exp Expo",
    "Uniform": "U calU Unif",
    "Geometric": "Geom Geo",
    "InverseGamma": "IG InvGamma",
    "LogNormal": "Lognormal",
    "Laplace": "Lap",
}
_FAMILY_NAMES = {family.name: family.name for family in FAMILIES}
_FAMILY_NAMES |= {short: name for name, shorts in _ABBREVIATIONS.items() for short in shorts.split()}
_NO_CONVENTION = frozenset({"Pascal", "NegativeBinomial", "Hypergeometric", "Weibull", "Pareto", "InverseGaussian"})
MOMENTS = {
    "E": "mean",
    "Var": "variance",
    "V": "variance",
    "Cov": "covariance",
    "MSE": "mse",
    "Bias": "bias",
    "bias": "bias",
}


def _statements(lowering: Lowering, name: str, x: Expr, nodes: tuple[Node, ...]) -> list[Statement]:
    """One for each convention that the arguments may follow."""
    roles = [
        next(
            (
                f.text
                for f in node.factors[:1]
                if f.kind in ("words", "name") and len(node.factors) > 1 and len(f.text) > 1 and f.text not in GREEK
            ),
            None,
        )
        for node in nodes
    ]
    nodes = tuple(
        Node("term", "", node.factors[1:]) if role else node.args[1] if node.kind == "relation" else node
        for role, node in zip(roles, nodes, strict=True)
    )
    arguments = [lowering.expr(node) for node in nodes]
    families = [f for f in FAMILIES if f.name == _FAMILY_NAMES.get(name) and len(f.roles) == len(arguments)]
    families = [
        f for f in families if all(role in (None, own) for role, own in zip(roles, f.roles, strict=True))
    ] or families
    if len(families) > 1 and families[0].roles[-1] == "sd":
        is_square = any(node.kind == "sup" for node in nodes[-1].walk()) or arguments[-1].value == 1
        families = families[1:] if is_square else families[::-1]
    try:
        if _FAMILY_NAMES.get(name) == "Geometric" and len(arguments) == 1:  # some authors count the failures
            return [
                from_family(families[0], x, arguments),
                from_family(BY_ROLES["NegativeBinomial", ("r", "p")], x, [ONE, *arguments]),
            ]
        return [
            from_family(family, x, arguments)
            for family in families
            if family.name not in _NO_CONVENTION or lowering.scope.model
        ]
    except InputError:
        return []


def statements_of(lowering: Lowering, x: Expr, family: Node) -> list[Statement]:
    head, *rest = family.factors
    name = name_of(head)
    if name is None or len(rest) != 1 or rest[0].kind != "group":
        return []
    found = _statements(lowering, name.stem, x, rest[0].args)
    return [replace(s, index=INDEX, size=lowering.scope.size_of(x.value)) for s in found] if x.op == "item" else found


def likelihoods_in(scope: Scope) -> list[Expr]:
    """What the document's own `~` statements give, its priors apart."""
    groups = [versions for versions in scope.laws.values() if versions]
    observed = [
        g for g in groups if not any(g is not other and other[0].density.has(g[0].variables[0]) for other in groups)
    ]
    return [_in_lower_case(joint_density(tuple(g[k % len(g)] for g in observed))) for k in range(2)] if observed else []


def _in_lower_case(e: Expr) -> Expr:
    return substitute(e, {sym(name): sym(name.lower()) for name in e.free if name in tuple("XYKT")})


def value_of(lowering: Lowering, found: Call) -> Expr | None:
    stem, group = found.name.stem, found.group
    if stem in _FAMILY_NAMES and group.text[1:2] in (";", "|"):
        statements = _statements(lowering, stem, sym("t′"), group.args[1:])
        if statements:
            return substitute(
                lowering.choose(("family", stem), statements).density, {sym("t′"): lowering.expr(group.args[0])}
            )
    if stem in ("Mult", "Multinomial", "Dir", "Dirichlet") and group.text[1:2] in (";", "|"):
        return _vector_density(lowering, stem, group.args)
    if found.name.primes:
        return None
    if stem in MOMENTS:
        return _moment(lowering, found, MOMENTS[stem])
    if stem in ("p", "P", "f", "pi"):
        return _probability(lowering, found)
    return None


def _vector_density(lowering: Lowering, family: str, nodes: tuple[Node, ...]) -> Expr | None:
    columns = [lowering.column(name.plain) if (name := name_of(node)) else None for node in (nodes[0], nodes[-1])]
    if columns[0] is None or columns[1] is None or len(nodes) != 2 + family.startswith("Mult"):
        return None
    x, a, size = item(columns[0], INDEX), item(columns[1], INDEX), lowering.scope.size_of(columns[0])
    if family.startswith("Mult"):
        return call("factorial", lowering.expr(nodes[1])) * aggregate(
            "product", a**x / call("factorial", x), INDEX, size
        )
    return call("gamma", total(a, INDEX, size)) * aggregate("product", x ** (a - 1) / call("gamma", a), INDEX, size)


def _parts(found: Call) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """What stands before the bar, and what after."""
    count = len(re.split("[|;]", found.group.text[1:-1])[0]) + 1
    return found.group.args[:count], found.group.args[count:]


def hypothesis_of(node: Node) -> str | None:
    match = re.fullmatch(r"(?:cal)?H([01aA])(?:true|istrue)?", node.label.replace(" ", ""))
    return None if match is None else "0" if match[1] == "0" else "1"


def _assumed(lowering: Lowering, found: Call) -> tuple[str, tuple[Statement, ...]] | None:
    """The hypothesis and the statements that a probability or a moment is taken under."""
    scope, (_, given), script = lowering.scope, _parts(found), found.name.subscript
    if scope.model and isinstance(scope.model.problem, DecisionProblem):
        marks = [hypothesis_of(node) for node in given] or [hypothesis_of(script) or script.label]
        return (marks[0], scope.model.hypotheses[marks[0]]) if len(marks) == 1 and marks[0] in ("0", "1") else None
    if scope.model:
        statements = scope.model.hypotheses[""]
    else:
        statements = tuple(
            lowering.choose(("law", name), versions) for name, versions in scope.laws.items() if versions
        )
    parameters = frozenset().union(*[s.density.free - s.variables[0].free for s in statements])
    conditioned = symbols_of(*map(lowering.expr, given))
    statements = tuple(s for s in statements if s.variables[0].value not in conditioned)
    is_nested = any(s.variables[0].value in t.density.free for s in statements for t in statements if s is not t)
    if script is not EMPTY and not (
        name_of(script) and (script.label.lower() in {n.lower() for s in statements for n in s.names})
    ):
        return None
    return (
        ("", statements)
        if statements
        and conditioned <= parameters
        and not is_nested
        and all(name_of(n) or n.kind == "sup" for n in given)
        else None
    )


def _facts(scope: Scope, statements: tuple[Statement, ...], e: Expr) -> Facts:
    observed = {v.value for s in statements for v in s.variables}
    domain = scope.domain(e, *[s.density for s in statements])
    known = [
        c
        for c in (*domain.stated, *(s.for_each(s.space) for s in statements))
        for c in conjuncts(at_face_value(c))
        if not c.free & observed
    ]
    sizes = [all_of(ge(s.size, 1), whole(s.size)) for s in statements if s.size is not None]
    return Facts.of(*known, *sizes)


def _by_law(
    lowering: Lowering, statements: tuple[Statement, ...], e: Expr, rule: Callable[..., Expr], is_event: bool = False
) -> Expr | None:
    scope = lowering.scope
    observed = {v.value for s in statements for v in s.variables}
    e = at_face_value(scope.resolved(e, 1, tuple(map(sym, observed))))
    capitals = {sym(name): sym(name.upper()) for name in observed if name.upper() in e.free and name not in scope.sizes}
    if is_event:
        statements = tuple(_renamed(s, capitals) for s in statements)
        observed = {v.value for s in statements for v in s.variables}
    else:
        e = substitute(e, {big: small for small, big in capitals.items()})
    for s in statements:
        if s.index is not None:
            e = substitute(
                e,
                {
                    sym(name): substitute(s.variables[0], {s.index: ONE})
                    for name in e.free
                    if name.rstrip("·").lower() == s.variables[0].value.lower() and name != s.variables[0].value
                },
            )
            e = (
                substitute(e, {INDEX: ONE})
                if e.has(INDEX)
                and not any(p.op == "item" and p.value not in observed for p in (*e.walk(), *s.density.walk()))
                else e
            )
    strangers = {
        name
        for name in e.free - observed
        if is_opaque(name)
        or "^" in name
        or name in scope.laws
        or name.endswith(("_bar", "·"))
        or (name[0].isupper() and name not in "N" and not any(name in s.names for s in statements))
    }
    strangers |= {part.value for part in e.walk() if part.op == "item"} - {name for s in statements for name in s.names}
    if strangers or not e.free & observed:
        return None
    statements = tuple(
        replace(
            s,
            density=at_face_value(s.density),
            support=at_face_value(s.support),
            space=at_face_value(s.space),
            arguments=tuple((role, at_face_value(a)) for role, a in s.arguments),
        )
        for s in statements
    )
    return generic(_facts(scope, statements, e), lambda facts: rule(e, statements, facts))


def chance(lowering: Lowering, statements: tuple[Statement, ...], event: Expr) -> Expr | None:
    return _by_law(lowering, statements, event, laws.probability, True)


def _renamed(s: Statement, names: dict[Expr, Expr]) -> Statement:
    return replace(
        s,
        variables=tuple(names.get(v, v) for v in s.variables),
        density=substitute(s.density, names),
        support=substitute(s.support, names),
    )


def _two_moments(lowering: Lowering, e: Expr, degree: int) -> tuple[str, tuple[Statement, ...]] | None:
    """A polynomial of low degree has the same moments under every law with that mean and variance."""
    scope = lowering.scope
    x = scope.moments.get("of") or (item(min(scope.sizes), INDEX) if len(scope.sizes) == 1 else sym("X"))
    if _degree(scope.resolved(e, 1), x) > degree:
        return None
    s = from_family(
        BY_ROLES["Normal", ("mu", "variance")],
        item(x.value, INDEX) if x.op == "item" else x,
        [scope.moments["E"], scope.moments["Var"]],
    )
    return "", (replace(s, index=INDEX, size=scope.size_of(x.value)) if x.op == "item" else s,)


def _degree(e: Expr, x: Expr) -> float:
    if not e.has(x) or e.op in ("sym", "item"):
        return e.has(x)
    if e.op == "pow" and e.args[1].op == "num" and e.args[1].value > 0:
        return float(_degree(e.args[0], x) * e.args[1].value) if e.args[1].is_integer else math.inf
    degrees = [_degree(arg, x) for arg in e.args]
    return sum(degrees) if e.op == "mul" else max(degrees) if e.op in ("add", "sum") else math.inf


def _moment(lowering: Lowering, found: Call, kind: str) -> Expr | None:
    assumed, nodes = _assumed(lowering, found), _parts(found)[0]
    if (
        assumed is None
        and len(lowering.scope.moments.keys() & {"E", "Var"}) == 2
        and len(nodes) == len(found.group.args) == 1
    ):
        assumed = _two_moments(lowering, lowering.expr(nodes[0]), 2 if kind in ("mean", "bias") else 1)
    if assumed is None or len(nodes) != 1 + (kind == "covariance"):
        return None
    first, *rest = map(lowering.expr, nodes)

    def of(rule: Callable[..., Expr], e: Expr) -> Expr:
        value = _by_law(lowering, assumed[1], e, rule)
        if value is None or not (is_finite(value) or e is first):
            raise Undefined
        return value

    try:
        if kind in ("mean", "variance"):
            return of(laws.expectation if kind == "mean" else laws.variance, first)
        if kind == "covariance":
            return of(laws.expectation, first * rest[0]) - of(laws.expectation, first) * of(laws.expectation, rest[0])
        if unhatted(first) is first:
            return None
        bias = of(laws.expectation, first) - unhatted(first)
        return bias if kind == "bias" else of(laws.variance, first) + bias**2
    except Undefined:
        return None


def _probability(lowering: Lowering, found: Call) -> Expr | None:
    scope, (events, given) = lowering.scope, _parts(found)
    if len(events) == 1 and events[0].kind == "sup" and events[0].args[1].label == "c":
        from symlik.checking.calls import signature, unknown_quantity

        other = found._replace(group=Node("group", found.group.text, (events[0].args[0], *given)))
        key = unknown_quantity(lowering, other, *signature(lowering, other))
        return 1 - key if key in scope.values else None
    if scope.model and len(events) == 1 and (value := _of_the_unknown(lowering, found, events[0], given)) is not None:
        return value
    if not scope.model and len(events) == 1 and (value := _stated_density(lowering, events[0], given)) is not None:
        return value
    assumed = _assumed(lowering, found)
    if assumed is None:
        return None
    hypothesis, statements = assumed
    point = (
        events[0].args[1]
        if events[0].kind == "relation" and events[0].text == "=" and name_of(events[0].args[0])
        else events[0]
    )
    if scope.model and len(events) == 1 and point.kind != "relation" and (point is events[0] or name_of(point)):
        return _density(lowering, hypothesis, lowering.expr(point), point is events[0])
    values = [node.args[1] if node.kind == "relation" and node.text == "=" else node for node in events]
    if (
        scope.model
        and len(events) > 1
        and {name.stem for node in values if (name := name_of(node))} == scope.model.observed
    ):
        from symlik.checking.model import densities_of

        return lowering.choose(("joint", hypothesis), densities_of(statements, scope.model.parameters))
    if found.name.stem in "pP" and all(node.kind == "relation" for node in events):
        return chance(lowering, statements, all_of(*map(lowering.condition, events)))
    return None


def _stated_density(lowering: Lowering, event: Node, given: tuple[Node, ...]) -> Expr | None:
    """p(y | theta) or p(theta), from the `~` statement on that name."""
    x = lowering.expr(event) if name_of(event) else None
    stem = x.value.rstrip("·") if x is not None and x.op in ("sym", "item") else ""
    versions = lowering.scope.laws.get(stem) or lowering.scope.laws.get(stem.upper())
    if x is None or not versions or not all(name_of(node) or node.kind == "sup" for node in given):
        return None
    s = lowering.choose(("law", stem), versions)
    parameters = symbols_of(s.density) - s.variables[0].free
    conditioned = symbols_of(*map(lowering.expr, given))
    if not conditioned <= parameters or any(name in lowering.scope.laws for name in parameters - conditioned):
        return None
    lowering.is_stale = True
    if x.op == "sym" and s.index is not None:
        return lowering.choose(("joint", stem), [joint_density((s,)), substitute(s.density, {s.variables[0]: x})])
    return substitute(s.density, {s.variables[0]: x} | ({INDEX: x.args[0]} if x.op == "item" else {}))


def _density(lowering: Lowering, hypothesis: str, x: Expr, is_named: bool) -> Expr | None:
    from symlik.checking.model import densities_of

    model = lowering.scope.model
    assert model is not None
    if (
        x.op in ("sym", "item")
        and symbols_of(x)
        and x.value.rstrip("·") not in model.observed
        and is_named
        and x not in lowering.bound.values()
    ):
        return None
    versions = model.single(hypothesis, x)
    if x.op == "sym" and x.value.endswith("·") and x not in lowering.bound.values():
        versions = densities_of(model.hypotheses[hypothesis], model.parameters) + versions
    return lowering.choose(("density", hypothesis, x), versions) if versions else None


def _of_the_unknown(lowering: Lowering, found: Call, event: Node, given: tuple[Node, ...]) -> Expr | None:
    """The prior or the posterior, of a hypothesis or of a parameter."""
    model = lowering.scope.model
    assert model is not None
    problem = model.problem
    if isinstance(problem, DecisionProblem):
        side = hypothesis_of(event)
        if side is None or problem.pi0 is None or problem.pi1 is None or any(map(hypothesis_of, given)):
            return None
        if not given:
            return problem.pi1 if side == "1" else problem.pi0
        odds = model.ratio * problem.pi1 / problem.pi0
        for node in given:
            if (
                node.kind == "relation"
                and node.text == "="
                and node.args[0].label.lower() in model.observed - lowering.scope.sizes.keys()
            ):
                odds = substitute(odds, {sym(node.args[0].label.lower()): lowering.expr(node.args[1])})
            elif node.label not in model.observed:
                return None
        return (odds if side == "1" else 1) / (1 + odds)
    assert isinstance(problem, EstimationProblem)
    priors = [s for s in problem.prior if name_of(event) and s.variables == (lowering.expr(event),)]
    if not priors:
        return None
    if not given:
        return priors[0].density
    return (
        sym("~scale") * priors[0].density * lowering.choose("likelihood", model.likelihoods)
        if len(model.parameters) == 1
        else None
    )
