"""Which form of a family its arguments select. Where textbooks disagree on what an argument is, it must be named."""

from collections.abc import Sequence
from typing import NamedTuple

from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import InputError
from symlik.kernel.expr import ONE, Expr, sym
from symlik.kernel.expr.conditions import FALSE, conjuncts
from symlik.models.distributions import SIGMA
from symlik.models.families import FAMILIES, Family
from symlik.problems.mistakes import quoted, suggestion

FORMS = {family.name: [form for form in FAMILIES if form.name == family.name] for family in FAMILIES}
_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}

# Other words for a role, which count where the family has that role and not the word itself.
_SYNONYMS = {
    "mean": ("mu", "rate"),
    "lambda": ("rate",),
    "loc": ("mu", "x0"),
    "location": ("mu", "x0"),
    "scale": ("b", "s", "mean", "sigma"),
    "sigma": ("sd",),
    "std": ("sd",),
    "var": ("variance",),
}
_NO_SYNONYM = {("LogNormal", "mean"), ("LogNormal", "loc"), ("Gamma", "mean"), ("Uniform", "scale")}
_NO_SYNONYM |= {("Beta", "scale"), ("DiscreteUniform", "scale")}


class FamilyArgument(NamedTuple):
    keyword: str  # "" if it has none
    value: Expr
    text: str


def select_form(name: str, arguments: Sequence[FamilyArgument]) -> tuple[Family, list[Expr]]:
    """The family, and the values in the order of its roles."""
    forms = FORMS[name]
    usage = " or ".join(_spelling(form, form.roles) for form in forms)
    count = len(forms[0].roles)
    if len(arguments) != count:
        raise InputError(f"`{name}` takes {count} argument{'s' * (count > 1)}: {usage}")
    keywords = [argument.keyword and _role(name, argument.keyword) for argument in arguments]
    matches = [form for form in forms if _fits(form, keywords)]
    if not matches:
        raise InputError(f"these arguments do not fit {usage}")
    roles = [keyword or role for keyword, role in zip(keywords, matches[0].roles, strict=True)]
    ordered = [arguments[roles.index(role)] for role in matches[0].roles]
    family = matches[0] if len(matches) == 1 else _conventional(matches, ordered)
    values = [argument.value for argument in ordered]
    _check_space(family, values)
    return family, values


def _role(name: str, keyword: str) -> str:
    roles = {role for form in FORMS[name] for role in form.roles}
    synonyms = () if (name, keyword) in _NO_SYNONYM else _SYNONYMS.get(keyword, ())
    for role in (keyword, *synonyms):
        if role in roles:
            return role
    raise InputError(f"`{name}` has no argument {quoted(keyword)}{suggestion(keyword, roles)}")


def _fits(family: Family, keywords: Sequence[str]) -> bool:
    return sorted(keyword or role for keyword, role in zip(keywords, family.roles, strict=True)) == sorted(family.roles)


def _conventional(forms: Sequence[Family], arguments: Sequence[FamilyArgument]) -> Family:
    """The form that an unnamed last argument leaves no doubt about."""
    last = arguments[-1].value
    name = forms[0].name
    plain = {
        "sd": last in (ONE, SIGMA),
        "variance": last is SIGMA**2,
        "rate": name == "Exponential" and (last is ONE or (last.op in ("sym", "item") and last.value[:6] == "lambda")),
    }
    for form in forms:
        if plain.get(form.roles[-1]):
            return form
    texts = [argument.text for argument in arguments]
    roles = " or its ".join(form.roles[-1] for form in forms)
    spellings = " or ".join(_spelling(form, texts) for form in forms)
    raise InputError(f"textbooks disagree on whether {quoted(texts[-1])} is this family's {roles}: write {spellings}")


def _spelling(family: Family, texts: Sequence[str]) -> str:
    last = f"{family.roles[-1]}={texts[-1] if texts is not family.roles else '...'}"
    shown = [*texts[:-1], last] if len(FORMS[family.name]) > 1 else texts
    return quoted(f"{family.name}({', '.join(shown)})")


def _check_space(family: Family, values: Sequence[Expr]) -> None:
    roles = [sym(role) for role in family.roles]
    for condition in conjuncts(family.space(*roles)):
        if substitute(condition, dict(zip(roles, values, strict=True))) is FALSE:
            left, right = condition.args[0].value, condition.args[-1].value
            need = f"a whole number {left}" if condition.op == "whole" else f"{left} {_SIGNS[condition.op]} {right}"
            raise InputError(f"{_spelling(family, family.roles)} needs {need}")
