"""The score, the information and the Cramér-Rao bound."""

from symlik.inference.estimate.properties.record import Bound, Information, Lack, Matrix
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.expr import TWO, ZERO, Expr, node
from symlik.kernel.expr.conditions import TRUE
from symlik.writeup.passages.properties.accuracy import corrected
from symlik.writeup.passages.properties.section import Section, punctuated

_IRREGULAR = {
    "support": "The support of the distribution moves with a parameter, so the regularity conditions fail: the usual "
    "formulas for the Fisher information do not hold, and the Cramér–Rao bound does not apply.",
    "integer": "A parameter is an integer, so there is no score and no Fisher information, and the Cramér–Rao bound "
    "does not apply.",
}


def state_information(section: Section) -> None:
    page, found = section.page, section.properties.information
    page.paragraph("**Information.**")
    if found.irregular:
        page.say(_IRREGULAR[found.irregular])
        return
    if found.score:
        (_state_scalar if len(found.score) == 1 else _state_matrix)(section, found)
    if isinstance(found.fisher, Lack):
        section.state_lack("the Fisher information", found.fisher)
    elif not found.bounds:
        page.say("It is singular or infinite, and gives no Cramér–Rao bound.")
    for name, bound in section.properties.bounds.items():
        _state_bound(section, name, bound)


def _lead(section: Section, found: Information) -> str:
    opening = "The" if found.region is TRUE else f"For {section.words(found.region)}, the"
    return opening + (r" log-likelihood $\ell$ has the" if section.problem.prior else "")


def _state_scalar(section: Section, found: Information) -> None:
    page, (x,) = section.page, section.problem.parameters
    verb = "" if section.problem.prior else " are" if found.observed else " is"
    if found.observed:
        page.say("@ score and the observed information@", _lead(section, found), verb)
        second = page.formula(r"J(@) = -\ell''(@) = @.", x, x, found.observed[0][0])
        page.aligned(page.formula(r"\ell'(@) = @,", x, found.score[0]), second)
    else:
        page.say("@ score@", _lead(section, found), verb)
        page.display(r"\ell'(@) = @.", x, found.score[0])
    if isinstance(found.fisher, Lack):
        return
    if found.observed:
        page.say("The Fisher information is the expectation of $J$ over the data:")
        page.display(r"I(@) = \operatorname{E}[J(@)] = @.", x, x, found.fisher[0][0])
    else:
        page.say("The log-likelihood has kinks, so take the Fisher information as the mean square of the score:")
        page.display(r"I(@) = \operatorname{E}[\ell'(@)^2] = @.", x, x, found.fisher[0][0])
    section.explain(found.score[0], found.fisher[0][0])


def _state_matrix(section: Section, found: Information) -> None:
    page, parameters = section.page, section.problem.parameters
    page.say("@ score@ the components", _lead(section, found), ", with" if section.problem.prior else " has")
    page.aligned(
        *punctuated(
            [
                page.formula(r"\frac{\partial \ell}{\partial @} = @", x, s)
                for x, s in zip(parameters, found.score, strict=True)
            ]
        )
    )
    if found.observed and section.is_full:
        page.say("The observed information $J$ is the symmetric matrix of negated second derivatives:")
        pairs = [(j, k) for j in range(len(parameters)) for k in range(j, len(parameters))]
        page.aligned(
            *punctuated([page.formula("J_{@@} = @", str(j + 1), str(k + 1), found.observed[j][k]) for j, k in pairs])
        )
    if isinstance(found.fisher, Lack):
        return
    source = (
        "covariance matrix of the score"
        if not found.observed
        else "expectation of $J$"
        if section.is_full
        else "expected matrix of negated second derivatives"
    )
    page.say("The Fisher information is the @:", source)
    page.display("I(@) = @.", ", ".join(map(page.tex.inline, parameters)), _matrix(found.fisher, section))
    section.explain(*found.score, *[e for row in found.fisher for e in row])


def _matrix(rows: Matrix, section: Section) -> str:
    body = r" \\ ".join(" & ".join(map(section.page.tex.inline, row)) for row in rows)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def _state_bound(section: Section, name: str, bound: Bound) -> None:
    page, parameters = section.page, section.problem.parameters
    entry = " the matching diagonal entry of the inverse matrix," * (len(parameters) > 1 and bound.target in parameters)
    if name == next(iter(section.properties.bounds)):
        page.say("By the Cramér–Rao inequality, an unbiased estimator of @", bound.target)
        page.say("has a variance of at least@", entry)
    else:
        page.say("For @, the bound is", bound.target)
    page.display("@@.", _origin(bound.target, parameters, section), bound.value)
    if bound.verdict is None or bound.variance is None:
        accuracy = section.properties.accuracy[name]
        if (
            not isinstance(accuracy.bias.general, Lack)
            and accuracy.bias.general is not ZERO
            and not accuracy.correction
        ):
            page.say("As $@$ is biased, the bound does not apply to it.", section.hat(bound.target))
        return
    subject = page.tex(corrected(section.properties.accuracy[name], section.hat(bound.target)))
    lead = section.on(bound.guard, "the unbiased estimator")
    if bound.verdict == "attains":
        page.say("@ $@$ has exactly this variance, so it is efficient.", lead, subject)
    else:
        page.say("@ $@$ has the larger variance @, so it does not attain the bound.", lead, subject, bound.variance)


def _origin(target: Expr, parameters: tuple[Expr, ...], section: Section) -> str:
    """The left side of the bound, with its equals sign."""
    page = section.page
    if len(parameters) > 1:
        return ""
    (x,) = parameters
    if target is x:
        return page.formula(r"\frac{1}{I(@)} = ", x)
    slope = node("pow", (derivative(target, x), TWO))
    return page.formula(r"\frac{@}{I(@)} = ", page.tex.inline(slope), x)
