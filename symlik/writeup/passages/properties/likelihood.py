"""The likelihood interval."""

from symlik.inference.estimate.properties.record import Confidence, Parts
from symlik.inference.estimate.properties.values import present
from symlik.kernel.expr import Expr
from symlik.kernel.prover.numbers import Point
from symlik.writeup.passages.phrases import rounded
from symlik.writeup.passages.properties.section import Section, in_a_list


def state_likelihood_interval(
    section: Section, targets: dict[Expr, Parts[Confidence]], level: Expr, is_first: bool
) -> None:
    """Once, for all the targets that have one."""
    page, parameters = section.page, section.problem.parameters
    first, parts = next(iter(targets.items()))
    found = present(parts.general)
    listed = in_a_list([page.prose("@", target) for target in targets])
    start = page.say if is_first else page.paragraph
    if section.problem.interval is None:
        start("No exact interval was found for @, so we keep the values that are almost as likely as", listed)
    else:
        start("For @, we keep the values that are almost as likely as", listed)
    page.say("the estimate.")
    section.suppose(parts.guard)

    top = rf"\ell({', '.join(map(section.hat, parameters))})"
    if len(parameters) == 1:
        subject = page.tex(parameters[0])
        height = rf"\ell({subject})"
    else:
        subject = page.tex(first) if len(targets) == 1 and first.op == "sym" else _unused_letter(section)
        height = rf"\ell_{{\mathrm{{p}}}}({subject})"
        if subject != page.tex(first):
            page.say("Write $@$ for @.", subject, "any one of them" if len(targets) > 1 else listed)
        page.say("The profile log-likelihood $@$ is the greatest value of", height)
        page.say(r"$\ell(@)$ with $@$ held fixed.", ", ".join(map(page.tex, parameters)), subject)

    quantile = rf"\chi^2_1({page.tex.inline(level)})"
    if found.is_regular:
        page.say("By Wilks's theorem, in a large sample from a regular model, at a true value inside the space,")
        page.say(r"$2\,[@ - @]$ is approximately chi-squared with one degree of freedom.", top, height)
        page.say("So an approximate @ confidence interval, the likelihood interval, is given by", section.percent)
    else:
        page.say("The likelihood interval is given by")
    drop = rf"\frac{{1}}{{2}}\,{quantile}"
    if found.drop is not None and not found.drop.free:
        drop += rf" \approx {rounded(Point().number(found.drop), 4)}"
    page.boxed(r"@ - @ \le @.", top, height, drop)
    page.say("Here $@$ is the @ quantile of the chi-squared distribution with one degree of freedom.", quantile, level)
    page.say("The ends are the least and the greatest $@$ that satisfy this, and are found numerically.", subject)
    if len(parameters) == 1 and set(targets) != set(parameters):
        page.say("A function of $@$ takes the least and the greatest of its values there.", subject)
    if not found.is_regular:
        page.say("As the support moves with a parameter, Wilks's theorem does not apply,")
        page.say("and the coverage need not be near @.", section.percent)


def _unused_letter(section: Section) -> str:
    letters = ("psi", "phi", "eta", "xi", "omega")
    return next((rf"\{letter}" for letter in letters if letter not in section.problem.names), r"\psi_0")
