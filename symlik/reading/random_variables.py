"""A random variable of `sympy.stats` as the statement about one observation."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from symlik.algebra.conditions import all_of
from symlik.errors import InputError
from symlik.models.distributions import from_family
from symlik.models.families import FAMILIES
from symlik.models.statement import Statement
from symlik.reading.expressions import Formula

# SymPy's name for each distribution, with our family and the roles of SymPy's arguments, in its order.
_SAME = (
    "Bernoulli",
    "Binomial",
    "Geometric",
    "Poisson",
    "Hypergeometric",
    "ChiSquared",
    "Uniform",
    "Beta",
    "Laplace",
    "Logistic",
    "Cauchy",
    "Pareto",
    "Rayleigh",
)
_DISTRIBUTIONS = {
    **{family.name: (family.name, family.roles) for family in FAMILIES if family.name in _SAME},
    "Normal": ("Normal", ("mu", "sd")),
    "LogNormal": ("LogNormal", ("mu", "sd")),
    "Exponential": ("Exponential", ("rate",)),
    "Gamma": ("Gamma", ("shape", "scale")),
    "GammaInverse": ("InverseGamma", ("shape", "scale")),
    "GaussianInverse": ("InverseGaussian", ("mu", "shape")),
    "Weibull": ("Weibull", ("scale", "shape")),
}


def is_random_variable(value: object) -> bool:
    return type(value).__name__ == "RandomSymbol"


def read_random_variable(variable: Any, read: Callable[[Any], Formula]) -> Statement:
    distribution = getattr(variable.pspace, "distribution", variable.pspace)
    kind = type(distribution).__name__.removesuffix("Distribution")
    name, roles = _DISTRIBUTIONS.get(kind, ("", ()))
    if not name or distribution.args[len(roles) :] not in ((), (1, 0)):  # a trial's two values
        raise InputError(f"this `{kind}` of sympy.stats is not supported: write it as a `~` statement")
    given = dict(zip(roles, map(read, distribution.args), strict=False))
    family = next(family for family in FAMILIES if family.name == name and set(family.roles) == set(roles))
    statement = from_family(family, read(variable.symbol).value, [given[role].value for role in family.roles])
    return replace(statement, written=all_of(*[formula.written for formula in given.values()]))
