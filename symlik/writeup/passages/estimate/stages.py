"""The argument for the general case, one parameter after another."""

from itertools import groupby

from symlik.inference.estimate.record import Argument
from symlik.kernel.claims import Holds
from symlik.kernel.expr import ZERO, add
from symlik.kernel.expr.conditions import TRUE, all_of, conjuncts, gt
from symlik.writeup.notation import ratio
from symlik.writeup.passages.estimate.charts import compare_candidates
from symlik.writeup.passages.estimate.derivatives import differentiate, read_signs, round_off, state_search
from symlik.writeup.passages.estimate.opening import state_logarithm
from symlik.writeup.passages.estimate.shapes import approach, equation_of, outcome, runs
from symlik.writeup.passages.estimate.step import Step
from symlik.writeup.passages.estimate.voice import Voice


def argue(voice: Voice, argument: Argument) -> None:
    groups = [list(group) for _, group in groupby(argument.stages, key=lambda stage: stage.ascent.variable)]
    done, guard = 0, argument.guard
    for group in groups:
        premise = group[0].premise
        if premise is not TRUE and not voice.page.proves(Holds(premise)):  # or there is no other case to follow
            voice.name_statistics(premise)
            voice.page.say("Take first the case that @.", voice.words(premise))
            guard = all_of(*[condition for condition in conjuncts(guard) if condition not in conjuncts(premise)])
        _write(Step(voice, group, done, guard if group is groups[-1] else TRUE))
        done += group[0].ascent.method != "constraint"


def _write(step: Step) -> None:
    method = step.ascent.method
    if method == "constraint":
        value = step.ascent.peaks[0].choices[0].value
        step.page.say("The constraint gives $@ = @$, so maximise over the other parameters.", step.x, value)
    elif method == "lagrange":
        _by_multiplier(step)
    elif method == "path":
        _along_a_path(step)
    elif method == "candidates" or not step.slopes or (step.is_alone and step.voice.record.objective.height is ZERO):
        _by_inspection(step)
    elif method == "ratio":
        _by_ratio(step)
    else:
        if method == "rounded" or (step.x in step.voice.record.integers and any(s.forms for s in step.slopes)):
            step.page.say("For the moment, treat @ as a real number.", step.x)
        differentiate(step)
        {"search": state_search, "rounded": round_off}.get(method, read_signs)(step)


def _by_inspection(step: Step) -> None:
    count = len({peak.choices[0] for peak in step.ascent.candidates})
    if count > 1 and not step.is_in_regions:
        step.conclude(f"there are only {count} values to compare.")
        compare_candidates(step)
    else:
        step.describe()


def _along_a_path(step: Step) -> None:
    if not step.done:
        state_logarithm(step.voice)
    path = approach(step.ascent.peaks[0], step.voice)
    step.conclude(rf"{path}, one term tends to $+\infty$ and none tends to $-\infty$, so {step.subject} is unbounded.")


def _by_ratio(step: Step) -> None:
    voice, page, x = step.voice, step.page, step.x
    letter = voice.letter if "$" in step.subject else "M"
    if letter == "M":
        page.say("Write $@$ for what is left to maximise, up to a constant factor.", voice.call("M", x))
    page.say("Since @ is an integer, compare neighbouring values.", x)
    for slope in step.slopes:
        page.say("" if slope.region is TRUE else f"For {voice.words(slope.region)},")
        page.display(r"\frac{@}{@} = @.", voice.call(letter, x), voice.call(letter, x - 1), slope.forms[-1])
    signs, excess = runs(step.ascent), step.slopes[0].sign_of
    turns = [cell.low for cell, sign in step.ascent.slopes if sign == 0 and cell.is_point]
    if excess is not None and excess.has(x) and len(step.slopes) == 1:
        page.say("This exceeds $1$ exactly when @.", gt(excess, 0))
    if signs == [1, -1] and len(turns) == 1 and not step.is_in_regions:
        if turns[0].op == "root":
            page.say("The ratio passes $1$ once, at the solution $@^*$ of", x)
            page.display("@.", equation_of(turns[0], voice))
            page.tex = page.tex.naming({turns[0]: page.tex(x) + "^*"})
        course = page.prose("rises while $@ < @$ and falls once $@ > @$", x, turns[0], x, turns[0])
        step.conclude(f"{step.subject} {course}, so it {outcome(step.ascent.peaks, voice, own_only=True)}.", "thus ")
        return
    if len(signs) == 1 and signs[0] and step.guard is TRUE:
        page.say("This is @ than $1$.", "greater" if signs[0] > 0 else "less")
    step.describe()


def _by_multiplier(step: Step) -> None:
    voice, page = step.voice, step.page
    state_logarithm(voice)
    pairs = [(s.slope * x, x) for s, x in zip(step.ascent.stretches, voice.parameters, strict=True) if s.slope]
    step.conclude(r"use a Lagrange multiplier $\nu$ for the constraint. At a stationary point,")
    page.display(r"@ = \nu,", " = ".join(page.tex(ratio(*pair)) for pair in pairs))
    page.say(r"and since the probabilities add up to $1$, we get $\nu = @$.", add(*[weight for weight, _ in pairs]))
    page.say("By Gibbs' inequality, this point is the one global maximum.")
