"""The cases other than the general one, a sentence each."""

from symlik.algebra.conditions import any_of
from symlik.algebra.expr import Expr
from symlik.derivation.estimates import Argument
from symlik.writing.estimation.shapes import behaviour, outcome
from symlik.writing.estimation.voice import Voice

_MOST_SPELT_OUT = 4  # cases that agree with the general formula are summed up if there are more


def state_exceptions(voice: Voice) -> None:
    page, record = voice.page, voice.record
    others = [argument for argument in record.arguments[1:] if argument.stages]
    agreeing = [argument for argument in others if argument.case == 0 and record.cases[0].outcome != "none"]
    if not others:
        return
    voice.name_statistics(*[argument.guard for argument in others])
    is_boundary = all(_is_an_edge(argument.guard) for argument in others)
    page.paragraph("**Boundary case@.**" if is_boundary else "**The other case@.**", "s" * (len(others) > 1))
    if len(agreeing) > _MOST_SPELT_OUT or (agreeing and len(voice.parameters) > 1):
        where = (
            f"If {voice.words(any_of(*[a.guard for a in agreeing]))}"
            if len(agreeing) <= 2
            else "In the other cases with an estimate"
        )
        is_all = all(record.cases[a.case].outcome == "none" for a in others if a not in agreeing)
        if len(agreeing) <= 2 or is_all:
            page.say(
                "@, the same steps lead to the edge of the parameter space, and agree with the formula below.", where
            )
        else:
            _say_each(agreeing, voice)
    else:
        _say_each(agreeing, voice)
        verdict = {1: "This agrees", 2: "Both agree"}.get(len(agreeing), "These all agree")
        is_same = not any(
            choice.value.op in ("max", "min") for peak in record.cases[0].peaks for choice in peak.choices
        )
        page.say(f"{verdict} with the same formula." if agreeing and is_same else "")
    _say_each([argument for argument in others if argument not in agreeing], voice)


def _is_an_edge(guard: Expr) -> bool:
    return guard.op == "eq" or (
        guard.op in ("and", "or") and (any if guard.op == "and" else all)(map(_is_an_edge, guard.args))
    )


def _say_each(arguments: list[Argument], voice: Voice) -> None:
    guards: dict[str, list[Expr]] = {}
    for argument in arguments:
        guards.setdefault(consequence(argument, voice), []).append(argument.guard)
    for text, own in guards.items():
        voice.page.say("If @, @.", voice.words(any_of(*own)), text)


def consequence(argument: Argument, voice: Voice) -> str:
    last = argument.stages[-1].ascent
    is_none = last.tied and not last.peaks[0].attained
    if len(voice.parameters) == 1:
        text = (
            f"then {voice.short} {behaviour(last, voice)}"
            if "$" in voice.short
            else f"{voice.short} {behaviour(last, voice)}"
        )
    else:
        text = f"{voice.subject} {outcome(last.peaks, voice) if last.tied else behaviour(last, voice)}"
    return text + (", so there is no estimate" if is_none else "")
