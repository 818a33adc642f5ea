"""The write-up of a decision: the hypotheses, the ratio, the rule, its errors, and how it compares with others."""

from symlik.algebra.conditions import FALSE, TRUE
from symlik.algebra.expr import ONE
from symlik.derivation.decisions import Case, Decision
from symlik.writing.decision import comparisons, errors, example, inequalities, matrices, opening, sizes
from symlik.writing.decision.example import refusal
from symlik.writing.decision.voice import Voice
from symlik.writing.document import Detail, Document, literal
from symlik.writing.phrases import in_words, unproved

__all__ = ["refusal", "write_up"]


def write_up(record: Decision, detail: Detail = "full") -> Document:
    voice = Voice(record, detail)
    opening.state_hypotheses(voice)
    cases = voice.cases
    worked = [case for case in cases if len(cases) == 1 or not _is_trivial(case)]
    leading = next((case.argument for case in worked if case.argument), None)
    if leading and len({case.argument and case.argument.stretches for case in worked}) == 1:
        inequalities.state_ratio(voice, leading, len(cases) == 1 or inequalities.holds_throughout(record))
    if not (leading and leading.outcomes) or record.tau_symbol is not None:
        opening.state_rule(voice)
    for case in worked:
        _work_case(voice.for_case(case), case)
    _state_trivial_cases(voice, [case for case in cases if case not in worked])
    if voice.is_full or record.kind == "own":
        comparisons.compare_rules(voice)
    if voice.is_full and len(worked) == 1:
        comparisons.state_roc(voice, worked[0])
    sizes.state_sample_size(voice)
    example.work_example(voice)
    return voice.page.document()


def _work_case(voice: Voice, case: Case) -> None:
    page, argument = voice.page, case.argument
    if case.guard is not TRUE:
        page.paragraph("**Suppose that @.**", in_words(case.guard, page.tex))
    if argument is not None and argument.outcomes:
        matrices.decide_columns(voice, case, argument)
    elif argument is not None:
        inequalities.state_ratio(voice, argument, True)
        if case.unproved is None and argument.level is not None:
            sizes.fit_size(voice, case, argument)
        elif case.unproved is None:
            inequalities.solve_inequality(voice, case, argument)
    if case.unproved is not None:
        page.add(unproved(literal(case.unproved)))
        return
    inequalities.conclude(voice, case)
    errors.state_errors(voice, case)
    sizes.state_randomisation(voice, case)
    voice.explain()


def _is_trivial(case: Case) -> bool:
    """The rule ignores the observation, or the hypotheses are the same."""
    stretches = case.argument.stretches if case.argument and case.unproved is None else ()
    return case.region in (TRUE, FALSE) or [stretch.ratio for stretch in stretches] == [ONE]


def _state_trivial_cases(voice: Voice, cases: list[Case]) -> None:
    page = voice.page
    if cases:
        page.paragraph(
            "**Remaining cases.**" if len(cases) < len(voice.cases) else "The observation makes no difference."
        )
    for case in cases:
        is_the_rest = case is cases[-1] and len(cases) > 1 and case.guard.op == "or"
        lead = "In every other case" if is_the_rest else f"If {in_words(case.guard, page.tex)},"
        if case.region in (TRUE, FALSE):
            page.say("@ the rule always declares @.", lead, "$H_1$" if case.region is TRUE else "$H_0$")
        else:
            page.say(
                "@ the hypotheses are the same, and one region of size @ is as good as another.",
                lead,
                voice.problem.alpha or ONE,
            )
