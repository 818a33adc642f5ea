"""The conclusion, in a box."""

from symlik.analysis.maxima.records import Choice, Peak
from symlik.inference.estimate.record import Case, Estimation, explicit
from symlik.kernel.expr import Expr, is_finite
from symlik.kernel.expr.conditions import TRUE, cases, conjuncts
from symlik.models.statement import CUSTOM
from symlik.simplify.lengths import length
from symlik.writeup.notation import verbatim
from symlik.writeup.passages.estimate.shapes import equation_of
from symlik.writeup.passages.estimate.voice import Voice, sentence
from symlik.writeup.passages.phrases import distributed, listed

_OR = r" \qquad \text{or} \qquad "
_MOST_NAMED = 3  # factors, in a heading
_READABLE_GUARD = 14  # by `tidy.length`; a longer condition is referred to as "every other case"


def state_answer(voice: Voice) -> None:
    page, record = voice.page, voice.record
    name = "the MAP estimate" if voice.is_map else "the maximum-likelihood estimate"
    answered = [case for case in record.cases if case.outcome not in ("none", "unproved")]
    unique = [case for case in answered if case.outcome == "unique" and not _has_root(case)]
    if not answered:
        page.say("Hence @ does not exist@.", name, "" if record.proved else " in these cases")
        return
    voice.name_statistics(
        *[c.value for case in answered[:1] for peak in case.peaks for c in peak.choices if c.value.op != "root"]
    )
    if len(unique) > 1 and answered[0] in unique:
        page.paragraph("Altogether, @ is", name)
        _by_cases(unique, voice)
    elif (
        len(answered) == 2
        and not any(_has_span(case) or case.searches for case in answered)
        and not voice.record.integers
    ):
        for case in answered:
            _one_case(case, name, voice)
    else:
        _one_case(answered[0], name, voice)
    state_functions(voice)


def state_repeats(voice: Voice, parts: list[Estimation]) -> None:
    """The answers for factors that are an earlier one under other names."""
    page = voice.page
    laws = [distributed(s, page.tex) for part in parts for s in part.problem.model if s.family not in CUSTOM]
    names = listed([page.prose("@", x) for part in parts for x in part.problem.parameters])
    if len(parts) <= _MOST_NAMED:
        page.paragraph("**The factor@ in @.**", "s" * (len(parts) > 1), names)
    else:
        page.paragraph("**The other factors of this form.**")
    page.say(f"Here {listed(laws)}." if laws else "")
    if all(len(part.cases) == 1 and part.cases[0].outcome == "unique" for part in parts):
        page.say("The same steps give")
        page.boxed("@.", r", \qquad ".join(_formulas(part.cases[0].peaks[0], voice) for part in parts))
        return
    page.say("The same steps apply, with the same exceptions.")
    for part in parts:
        own = voice.about(part)
        state_answer(own)
        page.add(*own.page.blocks)


def _has_root(case: Case) -> bool:
    return any(choice.value.op == "root" for peak in case.peaks for choice in peak.choices)


def _has_span(case: Case) -> bool:
    return any(choice.span for peak in case.peaks for choice in peak.choices)


def _one_case(case: Case, name: str, voice: Voice) -> None:
    page = voice.page
    is_plain = length(case.guard) <= _READABLE_GUARD and all(c.op != "or" for c in conjuncts(case.guard))
    lead = (
        "hence " if case.guard is TRUE else f"if {voice.words(case.guard)}, " if is_plain else "in every other case, "
    )
    start = page.say if len(voice.record.arguments) == 1 or case.guard is TRUE else page.paragraph
    if case.searches:
        _searched(case, name, voice)
    elif (
        not case.tied and len(case.peaks) <= 2 and all(len(peak.choices) == 1 and peak.attained for peak in case.peaks)
    ):
        start(sentence(f"{lead}{name} is one of two values, or either if they tie:"))
        options = _OR.join(_formulas(peak, voice) for peak in case.peaks)
        page.boxed(r"@, \quad \text{whichever makes @ larger}.", options, voice.subject)
    elif not case.tied:
        start(sentence(f"{lead}{name} is the value with the largest entry, or any of those that tie for it."))
        if any(not peak.attained for peak in case.peaks):
            page.say("There is no estimate if the largest entry is only a limit.")
    elif _has_span(case):
        start(sentence(f"{lead}{name} need not be unique. The maximisers are given by"))
        page.boxed("@.", _OR.join(_formulas(peak, voice) for peak in case.peaks))
        medians = [c for c in case.peaks[0].choices if c.span and "median" in c.value.ops]
        page.say(
            "The usual choice among them is $@ = @$." if medians else "",
            *[i for c in medians[:1] for i in (voice.hat(c.variable), c.value)],
        )
    else:
        verb = (
            "has no closed form, and is given by"
            if _has_root(case)
            else "is"
            if len(case.peaks) == 1
            else "is not unique:"
        )
        start(sentence(f"{lead}{name} {verb}"))
        page.boxed("@.", _OR.join(_formulas(peak, voice) for peak in case.peaks))


def _formulas(peak: Peak, voice: Voice) -> str:
    """The estimates that stand alone come first, in the order of the parameters."""
    alone = [choice for choice in peak.choices if not any(map(choice.value.has, voice.parameters))]
    alone.sort(key=lambda choice: voice.parameters.index(choice.variable))
    return r", \qquad ".join(_formula(choice, voice) for choice in dict.fromkeys([*alone, *peak.choices]))


def _formula(choice: Choice, voice: Voice) -> str:
    x, span = choice.variable, choice.span
    if span is not None:
        is_bounded = is_finite(span.low) or is_finite(span.high)
        return voice.hatted(span.condition(x)) if is_bounded else voice.hat(x) + r" \text{ arbitrary}"
    if choice.value.op == "root":
        return equation_of(choice.value, voice, hatted=True)
    return f"{voice.hat(x)} = {voice.hatted(choice.value)}"


def _by_cases(unique: list[Case], voice: Voice) -> None:
    parameters = voice.parameters

    def value(case: Case) -> Expr:
        values = {choice.variable: choice.value for choice in explicit(case.peaks[0])}
        if len(parameters) == 1:
            return values[parameters[0]]
        return verbatim(rf"\left({', '.join(voice.page.tex(values[x]) for x in parameters)}\right)")

    left = ", ".join(map(voice.hat, parameters))
    voice.page.boxed(
        "@ = @",
        left if len(parameters) == 1 else f"({left})",
        voice.hatted(cases(*[(value(case), case.guard) for case in unique])),
    )


def _searched(case: Case, name: str, voice: Voice) -> None:
    page, search = voice.page, case.searches[0]
    x = search.variable
    general = voice.record.arguments[0]
    slopes = general.stages[-1].slopes if voice.record.cases[general.case] is case else ()
    others = [_formula(choice, voice) for choice in search.choices]
    lead = "" if case.guard is TRUE else f"if {voice.words(case.guard)}, "
    if len(slopes) == 1 and slopes[0].forms and search.slope is not None and not search.whole:
        which = "the solution" if search.concave else "one of the solutions"
        page.paragraph(sentence(f"{lead}wherever it lies inside the range of @, {name} is {which} of"), x)
        page.boxed("@.", r", \qquad ".join([f"{voice.hatted(slopes[0].forms[0])} = 0", *others]))
    elif others:
        page.paragraph("Once $@$ is found, the rest of @ is", voice.hat(x), name)
        page.boxed("@.", r", \qquad ".join(others))


def state_functions(voice: Voice) -> None:
    functions = [e for _, e in voice.record.problem.functions]
    if functions:
        names = listed([voice.page.prose("@", e) for e in functions])
        voice.page.say("By invariance, the estimate of @ comes from putting this in:", names)
        formulas = []
        for e, simplified in zip(functions, voice.record.functions, strict=False):
            forms = dict.fromkeys([voice.hatted(e), voice.hatted(simplified)])
            formulas.append(f"{voice.hat(e)} = {' = '.join(forms)}")
        voice.page.boxed("@.", r", \qquad ".join(formulas))
