"""The risk at the true parameters, and the Bayes risk."""

from symlik.inference.estimate.properties.record import Lack
from symlik.inference.estimate.properties.values import number_at, part_at
from symlik.kernel.claims import Equal
from symlik.kernel.expr import Expr, is_finite
from symlik.kernel.expr.conditions import TRUE
from symlik.models.statement import IMPROPER
from symlik.simplify.lengths import length
from symlik.writeup.passages.properties.section import Section

HEADING = "The Bayes risk"
_LONG = 40  # the `length` of a risk that is not written out


def state(section: Section) -> None:
    for name in section.problem.asked:
        _state_one(section, name)


def _state_one(section: Section, name: str) -> None:
    page, problem, parts = section.page, section.problem, section.properties.risks[name]
    hat = section.hat(section.properties.targets[name])
    if isinstance(parts.general, Lack):
        if page.is_new(parts.general):
            section.state_lack(f"the Bayes risk of ${hat}$", parts.general, parts.guard)
        return
    (risk, average), at = parts.general, ", ".join([*map(page.tex.inline, problem.parameters), hat])
    own, overall = page.letters("risk", "R", r"\rho"), page.letters("Bayes risk", "r", "B") + f"({hat})"
    loss = "loss" if name in problem.losses else "squared error"
    (prior, *others), is_whole = problem.prior, section.setting.objective.narrowing is TRUE
    is_plain = is_whole and not others and prior.family not in IMPROPER and is_finite(risk)
    if is_shown := page.is_full and length(risk) < _LONG and "integral" not in risk.ops:
        moments = "" if name in problem.losses else _moments(section, name, risk)
        page.say("@", section.on(parts.guard, f"{moments}the mean {loss} of ${hat}$ over the data is"))
        page.display("@(@) = @.", own, at, page.defines(risk, parts.guard, *section.setting.interior.stated))
        page.say("Its mean under the prior is the Bayes risk,")
    else:
        page.say(
            "@",
            section.on(
                parts.guard,
                page.in_detail(f"the mean {loss} of ${hat}$, over the data and the prior, is", "the Bayes risk is"),
            ),
        )
    written = section.averages(risk, prior if is_plain else None, average, parts.guard)
    step = (
        page.tex(written)
        if written.op == "integral" and length(written) < _LONG and prior.family != "Normal"
        else rf"\operatorname{{E}}[{own}({at})]"
    )
    page.display("@ = @@.", overall, f"{step} = " * is_shown, average)
    page.explain(*[risk] * is_shown, average)
    if average.free:
        data = section.data
        section.example(
            lambda: f"With these values, ${overall} {page.equals(number_at(part_at(parts, data)[1], data))}$."
        )


def _moments(section: Section, name: str, risk: Expr) -> str:
    """A clause that gives the bias and the variance, of which a mean squared error is made."""
    page, record = section.page, section.properties.accuracy[name]
    bias, variance = record.bias.general, record.variance.general
    if (
        isinstance(bias, Lack)
        or isinstance(variance, Lack)
        or not is_finite(variance)
        or "bias" in section.problem.show
    ):
        return ""
    if not page.proves(Equal(variance + bias**2, risk), *section.setting.interior.stated):
        return ""
    return page.prose("the estimator has the bias @ and the variance @. So ", bias, variance)
