"""The write-up of a decision: the hypotheses, the ratio, the rule, its errors, and how it compares with others."""

from symlik.algebra.conditions import FALSE, TRUE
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
    worked = [case for case in record.cases if case.region not in (TRUE, FALSE)] or list(record.cases[:1])
    if len(record.cases) > 1 and worked[0].region in (TRUE, FALSE):
        worked = []
    leading = next((case.argument for case in record.cases if case.argument), None)
    if worked and len({case.argument and case.argument.stretches for case in worked}) == 1 and leading:
        inequalities.state_ratio(voice, leading, len(record.cases) == 1 or inequalities.holds_throughout(record))
    if not (leading and leading.outcomes):
        opening.state_rule(voice)
    for case in worked:
        _work_case(voice.for_case(case), case)
    _state_constant_cases(voice, [case for case in record.cases if case not in worked])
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


def _state_constant_cases(voice: Voice, cases: list[Case]) -> None:
    page = voice.page
    if cases:
        is_all = len(cases) == len(voice.record.cases)
        page.paragraph(
            "The observation makes no difference."
            if is_all
            else "**Remaining cases.** Otherwise the observation makes no difference."
        )
    for case in cases:
        verdict = "$H_1$" if case.region is TRUE else "$H_0$"
        page.say("If @, the rule always declares @.", in_words(case.guard, page.tex), verdict)
