"""The passage that differentiates, and reads the maximum from the sign of the derivative."""

from symlik.inference.estimate.record import Slope
from symlik.kernel.expr import Expr, split_power
from symlik.kernel.expr.conditions import TRUE, conjuncts, lt
from symlik.writeup.passages.estimate.charts import compare_candidates, name_points, sign_table
from symlik.writeup.passages.estimate.opening import is_up_to_a_constant, logarithm_line, state_logarithm
from symlik.writeup.passages.estimate.shapes import behaviour, outcome, runs
from symlik.writeup.passages.estimate.step import Step
from symlik.writeup.passages.estimate.voice import sentence
from symlik.writeup.passages.phrases import listed


def differentiate(step: Step) -> None:
    voice, page = step.voice, step.page
    lone = step.slopes[0] if len(step.slopes) == 1 else None
    lines = _introduce(step, lone)
    for slope in step.slopes:
        mark = "" if lone else page.formula(r" \qquad \text{for } @", page.tex.inline(slope.region))
        if step.done or (
            lone and slope.height is not voice.record.objective.height and step.stages[0].premise is not TRUE
        ):
            lines.append(page.formula("@ = @@", voice.call(step.letter, step.x), slope.height, mark))
        forms = slope.forms if voice.is_full and lone else slope.forms[-1:]
        lines += [f"{step.derivative} = {' = '.join(map(page.tex, forms))}{mark}"] * bool(forms)
    if lines:
        page.aligned(*[line + "," for line in lines[:-1]], lines[-1] + ".")
    voice.explain(*[form for slope in step.slopes for form in slope.forms])


def _introduce(step: Step, lone: Slope | None) -> list[str]:
    """Lead up to the display, and return the lines that it starts with."""
    voice, page, record = step.voice, step.page, step.voice.record
    others = listed([page.prose("@", x) for x in voice.parameters if x is not step.x])
    respect = others and page.prose(" with respect to @, holding @ fixed", step.x, others)
    region = lone.region if lone and step.is_alone else TRUE
    is_new = region is not TRUE and len(set(conjuncts(region)) - _as_stated(record.objective.space)) > 0
    where = f"for {voice.words(region)}, " if is_new else ""
    if step.done:
        voice.name_statistics(*[e for slope in step.slopes for e in (slope.height, *slope.forms)])
        page.paragraph("Take the maximising @, substitute it into $@$,", step.previous, voice.log_letter)
        page.say("keep the terms that involve @, and differentiate:", step.x)
    elif record.objective.squares is not None:
        _least_squares(step, record.objective.squares)
        page.say("Differentiate $@$@:", voice.log_letter, respect)
    elif record.problem.log_likelihood is not None and not voice.is_map:
        page.say(sentence(f"{where}differentiate{respect}:") if not lone or lone.forms else "")
    elif lone is None or not lone.forms:
        state_logarithm(voice)
        page.say("" if lone else "Its derivative has a different formula on each stretch:")
    else:
        dropping = (
            ", drop the constant terms,"
            if is_up_to_a_constant(voice) or step.stages[0].premise is not TRUE and step.is_alone
            else ""
        )
        page.say(sentence(f"{where}take logarithms{dropping} and differentiate{respect}:"))
        return [] if step.stages[0].premise is not TRUE and step.is_alone else [logarithm_line(voice)]
    return []


def _as_stated(space: Expr) -> set[Expr]:
    return {lt(*c.args[:: 1 if c.op == "lt" else -1]) for c in conjuncts(space) if c.op in ("lt", "gt")}


def _least_squares(step: Step, squares: Expr) -> None:
    voice, page = step.voice, step.page
    state_logarithm(voice)
    names = listed([page.prose("@", x) for x in voice.parameters if squares.has(x)])
    page.say("Only the sum of squares involves @, and its coefficient is negative.", names)
    page.say("So maximising @ over @ is the same as minimising", voice.subject, names)
    page.display("@.", squares)


def _state_sign(step: Step, slope: Slope) -> None:
    page = step.page
    if slope.curvature is not None:
        if slope.sign_of is None:
            page.say("The slope $@$ decreases as @ grows, since its derivative", step.derivative, step.x)
        else:
            page.say("The derivative is a positive multiple of")
            page.display("@,", slope.sign_of)
            page.say("which decreases as @ grows, since its derivative", step.x)
        page.display("@", slope.curvature)
        page.say("is never positive." if step.ascent.searches else "is negative.")
    elif slope.sign_of is not None and slope.sign_of.free and (len(runs(step.ascent)) > 1 or step.guard is not TRUE):
        is_denominator = _is_by_its_denominator(slope, slope.sign_of)
        lead = "The denominator is positive, so the derivative" if is_denominator else "The derivative"
        page.say(
            "@ has the sign of @@.",
            lead,
            slope.sign_of,
            "" if is_denominator else ", as its other factors are positive",
        )


def _is_by_its_denominator(slope: Slope, numerator: Expr) -> bool:
    """Whether the derivative is this numerator over something positive."""

    def is_below(factor: Expr) -> bool:
        exponent = split_power(factor)[1]
        return exponent.op == "num" and exponent.value < 0

    # The factors that `sign_of` leaves out are those that were proved positive.
    others = [factor for factor in (slope.forms[-1] / numerator).factors if factor.op != "num"]
    return bool(others) and all(map(is_below, others)) and not any(map(is_below, numerator.factors))


def read_signs(step: Step) -> None:
    voice, page, ascent = step.voice, step.page, step.ascent
    if len(step.slopes) == 1:
        _state_sign(step, step.slopes[0])
    if ascent.method == "median":
        page.say("The sum counts the observations above @ against those below it.", step.x)
    if step.is_in_regions:
        step.describe()
        return
    signs = runs(ascent)
    in_table = len(signs) > 2 or (len(signs) == 2 and step.is_alone and voice.is_full)
    name_points(step, in_table)
    is_simple = len(ascent.candidates) == 1 and ascent.peaks[0].attained and not ascent.peaks[0].choices[0].span
    if in_table:
        step.conclude("the signs are as follows.")
        sign_table(step)
        if len(ascent.candidates) == 1 and not is_simple:
            page.say("So @ @.", step.subject, outcome(ascent.peaks, voice, own_only=True))
    elif signs == [1, -1] and is_simple:
        point = page.prose("$@ = @$", step.x, ascent.peaks[0].choices[0].value)
        step.conclude(
            f"the derivative changes from positive to negative at {point}, so {step.subject} is largest there."
        )
    elif len(signs) == 1 and len(ascent.candidates) == 1:
        word = {1: "positive", -1: "negative", 0: "$0$"}[signs[0]]
        step.conclude(f"the derivative is {word}, so {step.subject} {behaviour(ascent, voice, own_only=True)}.")
    elif len(ascent.candidates) == 1:
        step.describe()
    if len(ascent.candidates) > 1:
        step.conclude("there is more than one local maximum, so compare them.")
        compare_candidates(step)


def round_off(step: Step) -> None:
    if len(step.slopes) == 1:
        _state_sign(step, step.slopes[0])
    name_points(step, in_table=True)
    step.conclude("the signs are as follows.")
    sign_table(step)
    step.page.say(
        "An integer maximiser lies less than $1$ from a point where the rise ends, so compare those integers."
    )
    compare_candidates(step)


def state_search(step: Step) -> None:
    page = step.page
    if step.ascent.searches[0].concave:
        _state_sign(step, step.slopes[0])
        if step.slopes[0].curvature is None:
            page.say("The second derivatives of the log-likelihood do not involve the observations, so they are minus")
            page.say(
                "the covariances of the score. Hence it is concave, and so is this profile of it."
                if step.done
                else "the variance of the score, and it is concave."
            )
        top = "at an integer next to the point where" if step.ascent.searches[0].whole else "where"
        page.say("So there is one mode at most. If the derivative changes sign, the maximum is @ it vanishes.", top)
        page.say("If not, @ is constant or rises toward an end of the range of @,", step.subject, step.x)
        page.say("and in the latter case it has a maximum only if that end is included.")
    else:
        page.say("We have no closed form for the local maxima, and there may be several.")
    page.say("What is proved here is this reduction. On data, a search with certified bounds locates the maximum.")
