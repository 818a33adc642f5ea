"""A family as authors write it: N(x; mu, sigma^2), Bin(n, p), Gamma(a, rate b).

Where textbooks disagree on what an argument is, there is a statement for each convention.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from symlik.checker.names import name_of
from symlik.checker.scope import DUMMY, INDEX, DocumentScope
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import InputError
from symlik.kernel.expr import ONE, Expr, item, sym
from symlik.kernel.functions import aggregate, call, total
from symlik.latex.reading.syntax import Node, term
from symlik.models.distributions import from_family
from symlik.models.families import BY_ROLES, FAMILIES
from symlik.models.likelihood import joint_density
from symlik.models.statement import Statement

if TYPE_CHECKING:
    from symlik.checker.lowering import Lowering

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
_NAMES = {family.name: family.name for family in FAMILIES}
_NAMES |= {short: name for name, shorts in _ABBREVIATIONS.items() for short in shorts.split()}
_NO_CONVENTION = frozenset({"Pascal", "NegativeBinomial", "Hypergeometric", "Weibull", "Pareto", "InverseGaussian"})
_ROLES = frozenset({"rate", "scale", "mean", "shape", "sd", "variance"})


def _role_and_value(node: Node) -> tuple[str | None, Node]:
    """Of an argument such as "rate n + b" or "rate = 2"."""
    if node.kind == "relation" and node.text == "=":
        return node.args[0].label if node.args[0].label in _ROLES else None, node.args[1]
    if node.kind == "terms":
        role, first = _role_and_value(node.args[0])
        return role, node._replace(args=(first, *node.args[1:]))
    if node.kind == "term" and node.args[0].text in _ROLES:
        return node.args[0].text, term(node.args[1:])
    return None, node


def _statements(lowering: Lowering, written: str, x: Expr, nodes: tuple[Node, ...]) -> list[Statement]:
    name = _NAMES.get(written)
    if name is None or (name in _NO_CONVENTION and not lowering.scope.model):
        return []
    roles, nodes = zip(*map(_role_and_value, nodes), strict=True)
    arguments = [lowering.expr(node) for node in nodes]
    families = [family for family in FAMILIES if family.name == name and len(family.roles) == len(arguments)]
    families = [f for f in families if set(roles) <= {None, *f.roles}] or families
    if len(families) > 1 and families[0].roles[-1] == "sd":
        is_square = any(node.kind == "sup" for node in nodes[-1].walk()) or arguments[-1] is ONE
        families = families[1:] if is_square else families[::-1]
    try:
        found = [from_family(family, x, arguments) for family in families]
        if found and name == "Geometric":  # some authors count the failures
            found.append(from_family(BY_ROLES["NegativeBinomial", ("r", "p")], x, [ONE, *arguments]))
    except InputError:
        return []
    return found


def statements_of(lowering: Lowering, x: Expr, family: Node) -> list[Statement]:
    """For x ~ family."""
    head, *rest = family.factors
    if not rest and (freedom := chi_squared_freedom(head)):
        return _statements(lowering, "ChiSquared", x, (freedom,))
    name = name_of(head)
    if name is None or len(rest) != 1 or rest[0].kind != "group":
        return []
    return [as_a_sample(lowering.scope, s) for s in _statements(lowering, name.stem, x, rest[0].args)]


def chi_squared_freedom(node: Node) -> Node | None:
    """k, in chi^2_k."""
    is_square = node.kind == "sup" and node.args[1].text == "2" and node.args[0].kind == "sub"
    return node.args[0].args[1] if is_square and node.args[0].args[0] == Node("name", "chi") else None


def as_a_sample(scope: DocumentScope, statement: Statement) -> Statement:
    x = statement.variables[0]
    return replace(statement, index=INDEX, size=scope.size_of(x.value)) if x.op == "item" else statement


def density_of(lowering: Lowering, family: str, nodes: tuple[Node, ...]) -> Expr | None:
    """family(x; arguments)."""
    if family in ("Mult", "Multinomial", "Dir", "Dirichlet"):
        return _vector_density(lowering, family.startswith("Mult"), nodes)
    statements = _statements(lowering, family, DUMMY, nodes[1:])
    if not statements:
        return None
    return substitute(lowering.choose(("family", family), statements).density, {DUMMY: lowering.expr(nodes[0])})


def _vector_density(lowering: Lowering, is_multinomial: bool, nodes: tuple[Node, ...]) -> Expr | None:
    first, second = (lowering.column(name.plain) if (name := name_of(node)) else None for node in (nodes[0], nodes[-1]))
    if first is None or second is None or len(nodes) != 2 + is_multinomial:
        return None
    x, a, size = item(first, INDEX), item(second, INDEX), lowering.scope.size_of(first)
    if is_multinomial:
        ways = call("factorial", lowering.expr(nodes[1]))
        return ways * aggregate("product", a**x / call("factorial", x), INDEX, size)
    return call("gamma", total(a, INDEX, size)) * aggregate("product", x ** (a - 1) / call("gamma", a), INDEX, size)


def likelihoods_in(scope: DocumentScope) -> list[Expr]:
    """What the document's own `~` statements give, its priors apart, in the values x of its variables X."""
    groups = [versions for versions in scope.laws.values() if versions]
    observed = [g for g in groups if not any(g is not h and h[0].density.has(g[0].variables[0]) for h in groups)]
    joints = [joint_density(tuple(g[k % len(g)] for g in observed)) for k in range(2)] if observed else []
    return [substitute(e, {sym(name): sym(name.lower()) for name in "XYKT"}) for e in joints]
