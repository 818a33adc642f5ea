"""The write-up of a decision between normal vectors."""

from contextlib import suppress
from typing import Any

from symlik.inference.matrices.decisions import Discrimination
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import sym
from symlik.kernel.expr.conditions import TRUE
from symlik.kernel.matrices import Matrix
from symlik.writeup.document import Paragraph
from symlik.writeup.passages import decide
from symlik.writeup.passages.decide.page import ALWAYS, FALSE_ALARM, MISS
from symlik.writeup.passages.matrices.page import LAWS, MatrixPage
from symlik.writeup.passages.phrases import law
from symlik.writeup.passages.questions.page import hypothesis_name

_DECLARE = r"<<\text{declare } H_1>> \text{ if and only if } @."
_LONGEST_CHANCE = 400  # characters of LaTeX


def state_decision(page: MatrixPage, record: Discrimination, at: Any) -> None:
    page.name_groups([group for own in record.groups for group in own])
    if record.problem.region:
        page.paragraph("The <<rule>> to be judged is")
        page.boxed(_DECLARE, page.equal(record.region))
    elif record.reduced:
        _state_reduction(page, record)
    elif record.rule.is_pair:
        _state_ratio(page, record)
    else:
        _state_scores(page, record)
    if record.rule.is_pair and not (record.reduced and record.reduced.cases[1:]):
        _state_errors(page, record, at)
    if record.problem.solve is not None:
        page.paragraph("The <<detection probability>> is @ for", record.problem.power)
        page.boxed("@ = @.", record.problem.solve, page.equal(record.solved, by=LAWS))
    with suppress(InputError, Unsolved):
        if at is not None:
            name = hypothesis_name(at.declares)
            page.paragraph("**Example.** On the data given, the <<rule>> <<declares>> $@$.", name)


def _state_reduction(page: MatrixPage, record: Discrimination) -> None:
    assert record.reduced
    t, d = record.symbol, record.deflection
    page.paragraph("The logarithm of the likelihood ratio is")
    if d:
        page.display(r"\ln\Lambda = @ = @ - \frac{@^2}{2},", page.equal(record.log_ratio), t, d)
        page.say("where")
        page.display(r"@ = @, \qquad @^2 = @.", t, page.equal(record.statistics), d, page.equal(record.square))
        page.say("The statistic @ is linear in the data, and so it is normal, and @ is its deflection.", t, d)
        if record.square.e.free and not record.reduced.cases[1:]:
            page.say("We suppose that $@ > 0$, as otherwise the hypotheses are the same.", d)
    else:
        page.display(r"\ln\Lambda = @.", page.equal(record.log_ratio))
        page.say("It depends on the data only through a sum of squared normal variables,")
        page.display("@ = @.", t, page.equal(record.statistics))
    if record.reduced.cases[1:]:
        own = decide.write_up(record.reduced, "full" if page.is_full else "brief")
        page.blocks += [Paragraph(""), *own.blocks]
        page.theorems += own.theorems
        return
    laws = [page.prose(r"$@ \sim @$", t, law(own[0], page.tex)) for own in record.reduced.problem.hypotheses]
    page.say("Under $H_0$, @, and under $H_1$, @. So the @ <<rule>> is", *laws, record.criterion.title)
    page.theorems += decide.write_up(record.reduced, "brief").theorems
    if record.region.e.args:
        page.boxed(_DECLARE, page.equal(record.region))
    else:
        page.say("one that @.", ALWAYS[record.region.e is TRUE])
    page.explain(record.region.e)


def _state_ratio(page: MatrixPage, record: Discrimination) -> None:
    page.paragraph("The logarithm of the likelihood ratio is")
    page.display(r"\ln\Lambda = @.", page.equal(record.log_ratio))
    level = sym(page.letters("level", "c", "b")) if "exceeds" in record.level.ops else record.level
    page.say("We suppose that the hypotheses differ." * (level is not record.level))
    page.say("The @ <<rule>> is", record.criterion.title)
    page.defines(level)
    page.boxed(_DECLARE, page.formula(r"\ln\Lambda @ @", r"\ge" if record.rule.ties == "h1" else ">", level))
    if level is not record.level:
        page.say(
            r"Here @ is found numerically, so that $P(\ln\Lambda > @ \mid H_0) = @$.", level, level, record.rule.alpha
        )


def _state_scores(page: MatrixPage, record: Discrimination) -> None:
    page.paragraph("But for a term that they share, the logarithms of the densities are")
    titles = map(hypothesis_name, record.rule.titles)
    page.lines([f"g_{{{title}}} = {page.equal(g)}" for title, g in zip(titles, record.scores, strict=True)])
    best = r"the greatest $g + \ln(\text{prior})$" if record.rule.priors else "the greatest $g$"
    best = "the least posterior cost" if record.rule.losses else best
    page.say("The @ <<rule>> <<declares>> the first hypothesis that has @.", record.criterion.title, best)


def _state_errors(page: MatrixPage, record: Discrimination, at: Any) -> None:
    with suppress(InputError, Unsolved):
        chances: list[Matrix] = [record.p_false_alarm, record.p_miss]
        if any("exceeds" in chance.e.ops for chance in chances):
            page.aside("Along its eigenvectors, a quadratic form is a weighted sum of chi-squared variables.")
            page.aside("The error probabilities are tails of that, and are found numerically.")
            if at is not None:
                page.say(
                    "Here $@ @$ and $@ @$.", FALSE_ALARM, page.values(at.p_false_alarm), MISS, page.values(at.p_miss)
                )
        elif all(len(page.tex(chance.e)) < _LONGEST_CHANCE for chance in chances):
            page.say("The error probabilities are")
            page.lines(
                [f"{name} = {page.equal(f, by=LAWS)}" for name, f in zip((FALSE_ALARM, MISS), chances, strict=True)]
            )
            page.explain(*[chance.e for chance in chances])
