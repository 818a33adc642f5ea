"""The write-up of a decision: the hypotheses, the ratio, the rule, its errors, and how it compares with others."""

from dataclasses import replace
from functools import partial

from symlik.inference.decide.criteria import GIVEN, MINIMAX, NEYMAN_PEARSON
from symlik.inference.decide.record import Decision, RuleCase
from symlik.inference.decide.solving import almost_surely
from symlik.kernel.effort import Seconds
from symlik.kernel.expr import ONE, Expr, add
from symlik.kernel.expr.conditions import TRUE, any_of, conjuncts
from symlik.kernel.prover.cases import attempt
from symlik.writeup.document import Detail, Document, literal
from symlik.writeup.passages.decide import (
    comparisons,
    errors,
    example,
    goals,
    inequalities,
    opening,
    ratios,
    several,
    sizes,
)
from symlik.writeup.passages.decide.page import ALWAYS, DecisionPage
from symlik.writeup.passages.phrases import unproved

_MOST_IN_A_PARAGRAPH = 3
_ARGUMENTS = {NEYMAN_PEARSON: sizes.fit_size, MINIMAX: goals.equalise}  # for a region that is fitted to a bound


def write_up(record: Decision, detail: Detail = "full") -> Document:
    if not record.problem.is_pair:
        return several.write_up(DecisionPage(record, detail))
    record = attempt(partial(almost_surely, record), Seconds.rule) or record
    page, cases = DecisionPage(record.unsolved or record, detail), record.shown
    opening.state_hypotheses(page)
    worked = [case for case in cases if len(cases) == 1 or not _is_trivial(case)]
    worked = [case for case in worked if not _is_exceptional(case)] or worked or [cases[0]]
    if page.argues and worked and worked[0].argument.pieces:
        ratios.state_ratio(page, worked[0].argument, is_recorded=len(cases) == 1)
    if not (worked and worked[0].argument.outcomes) or record.tau_symbol is not None:
        opening.state_rule(page)
    for case in worked:
        page.name_roots(case)
        with page.supposing(case.guard):
            _work_case(page, case)
    _state_other_cases(page, [case for case in cases if case not in worked])
    if page.is_full and (page.speaker.digresses or record.criterion is not GIVEN):
        comparisons.compare_rules(page)
    if page.is_full and page.speaker.digresses and len(worked) == 1:
        comparisons.state_roc(page, worked[0])
    sizes.state_sample_size(page)
    if record.problem.solve is not None and all(case.unproved is None for case in cases):
        page.record = record
        goals.state_solution(page, record.problem.solve)
    example.work_example(page)
    return page.document()


def _work_case(page: DecisionPage, case: RuleCase) -> None:
    if case.guard is not TRUE:
        page.paragraph(page.in_detail("**Suppose that @.**", "**Case @.**"), page.words(case.guard))
    if page.argues and case.argument.outcomes:
        ratios.decide_columns(page, case.argument)
    elif page.argues and case.argument.pieces:
        ratios.state_ratio(page, case.argument, is_recorded=True)
    if case.unproved is not None:
        page.add(unproved(literal(case.unproved)))
        return
    lead, line = "The <<rule>> to be judged is" if page.criterion is GIVEN else "", case.argument.line
    if line is not None:
        lead = _ARGUMENTS.get(page.criterion, inequalities.solve_inequality)(page, case, line)
    if _is_randomised(page, case):
        lead = "So, before it is randomised, the <<rule>> is"
    inequalities.conclude(
        page,
        case,
        page.in_detail(lead or "So the <<rule>> is", "The <<rule>> is" if page.criterion is GIVEN else "So", ""),
    )
    if page.problem.solve is None or page.criterion is not GIVEN:
        errors.state_errors(page, case)
    (goals.state_risk if page.criterion is MINIMAX else sizes.state_randomisation)(page, case)
    page.explain()


def _is_randomised(page: DecisionPage, case: RuleCase) -> bool:
    """A minimax rule is not minimax without that."""
    return page.criterion is MINIMAX and case.randomisation is not None


def _is_trivial(case: RuleCase) -> bool:
    """The rule ignores the observation, or it cannot do better than chance because the hypotheses are the same."""
    is_chance = case.argument.level is not None and case.errors is not None and add(*case.errors) is ONE
    return case.unproved is None and (not case.region.args or is_chance)


def _is_exceptional(case: RuleCase) -> bool:
    """It needs an equation to hold among the constants."""
    clauses = case.guard.args if case.guard.op == "or" else (case.guard,)
    return case.unproved is None and all(any(c.op == "eq" for c in conjuncts(clause)) for clause in clauses)


def _state_other_cases(page: DecisionPage, cases: list[RuleCase]) -> None:
    """A sentence each, and a list if there are many."""
    outcomes: dict[str, list[Expr]] = {}
    for case in cases:
        with page.supposing(case.guard):
            rest = ", and it is then randomised until the two risks are equal" * _is_randomised(page, case)
            outcomes.setdefault(_outcome(page, case) + rest, []).append(case.guard)
    sentences: list[str] = []
    for outcome, guards in outcomes.items():
        guard, is_last = any_of(*guards), len(sentences) == len(outcomes) - 1
        is_the_rest = is_last and len(cases) > 1 and (guard.op == "or" or len(conjuncts(guard)) > 2)
        lead = "In every other case" if is_the_rest else f"If {page.words(guard)},"
        sentences.append(f"{lead} {outcome}.")
    page.paragraph("**Remaining cases.**" if page.is_full and 0 < len(cases) < len(page.record.shown) else "")
    if len(sentences) > _MOST_IN_A_PARAGRAPH:
        page.items(*sentences)
    else:
        page.say("@", " ".join(sentences))
    page.explain()


def _outcome(page: DecisionPage, case: RuleCase) -> str:
    page.name_roots(case)
    inequalities.cite_rule(page, case)
    if not case.region.args:
        return f"the <<rule>> {ALWAYS[case.region is TRUE]}"
    if _is_trivial(case):
        regions = "with equal risks" if page.criterion is MINIMAX else page.prose("of size @", page.alpha)
        return "the hypotheses are the same" + page.in_detail(f", and one region {regions} is as good as another")
    if (named := inequalities.by_its_size(page, case)) is not None:
        limit = page.prose("size is at most @", page.alpha)
        limit = "risk under $H_0$ is the smaller" if page.criterion is MINIMAX else limit
        return page.prose("the <<rule>> <<declares $H_1$>> in the largest region @ whose @", named, limit)
    page.show(case.region)
    roots = [page.prose(", with $@ = @$", root, replace(page.tex, names={}).inline(root)) for root in page.roots]
    return f"the <<rule>> <<declares $H_1$>> if and only if {page.words(case.region)}{''.join(roots)}"
