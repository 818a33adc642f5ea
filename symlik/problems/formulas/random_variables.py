"""A random variable of `sympy.stats` as the statement about one observation or, if it is named `x[i]`, a sample."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import InputError
from symlik.kernel.expr import Expr, sym
from symlik.kernel.expr.conditions import all_of
from symlik.models.distributions import from_family
from symlik.models.families import FAMILIES
from symlik.models.statement import Statement
from symlik.problems.formulas.expressions import DEFAULT_SIZE, Formula, free_items
from symlik.problems.formulas.samples import Samples
from symlik.problems.formulas.statements import read_observation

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


def read_random_variable(variable: Any, read: Callable[[Any], Formula], samples: Samples) -> Statement:
    distribution = getattr(variable.pspace, "distribution", variable.pspace)
    kind = type(distribution).__name__.removesuffix("Distribution")
    name, roles = _DISTRIBUTIONS.get(kind, ("", ()))
    if not name or distribution.args[len(roles) :] not in ((), (1, 0)):  # a trial's two values
        raise InputError(f"this `{kind}` of sympy.stats is not supported: write it as a `~` statement")
    given = dict(zip(roles, map(read, distribution.args), strict=False))
    family = next(family for family in FAMILIES if family.name == name and set(family.roles) == set(roles))
    values = [given[role].value for role in family.roles]
    written = all_of(*[formula.written for formula in given.values()])
    x = observation_of(variable)
    if x.op == "sym":
        x = read(variable.symbol).value
    if any(value.has(x) for value in values):
        raise InputError(f"the distribution of `{x.value}` cannot depend on `{x.value}`")
    if x.op == "sym":
        return replace(from_family(family, x, list(map(samples.canonical, values))), written=samples.canonical(written))
    own = x.args[0]
    index = samples.index(DEFAULT_SIZE, own)
    if any(value.has(DEFAULT_SIZE) or (index is not own and value.has(index)) for value in values):
        raise InputError(f"`n` and `{index.value}` are the size and the index of this sample: write a `~` statement")
    for part in [x, *[part for value in values for part in free_items(value)]]:
        if part.args[0] is not own:
            raise InputError(f"this item of `{part.value}` must be `{part.value}[{own.value}]`")
        samples.add_column(part.value, index, DEFAULT_SIZE)
    x, written, *values = (samples.canonical(substitute(e, {own: index})) for e in (x, written, *values))
    return replace(from_family(family, x, values), index=index, size=DEFAULT_SIZE, written=written)


def observation_of(variable: Any) -> Expr:
    """Its name is read as the left of a `~` is."""
    name = str(variable.symbol)
    if not re.search(r"[\[ᵢⱼ]|_\{?[ij]\}?$", name):
        return sym(name)
    if set(variable.symbol.assumptions0.items()) - set(type(variable.symbol)("x", real=True).assumptions0.items()):
        raise InputError(f"state what `{name}` is declared to be under `assume`")
    return read_observation(name.replace("{", "").replace("}", ""))
