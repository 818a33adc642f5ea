"""The hypotheses, and what the rule asks of the likelihood ratio."""

from symlik.kernel.expr import INF, ONE, Expr, sym
from symlik.kernel.expr.conditions import all_of, difference
from symlik.models.statement import Statement
from symlik.writeup.document import literal
from symlik.writeup.passages.decide.voice import Voice
from symlik.writeup.passages.phrases import distributed, in_words, listed, needs_of_formulas, state_model


def state_hypotheses(voice: Voice) -> None:
    page, problem = voice.page, voice.problem
    page.authored(problem.statement)
    statements = (*problem.h1, *problem.h0)
    in_matrix = any(case.argument and case.argument.outcomes for case in voice.cases)
    if in_matrix and all(statement.entries for statement in statements):
        _state_tables(voice)
    else:
        for number, own in (("1", problem.h1), ("0", problem.h0)):
            lead = f"Under {_hypothesis(voice, number)},"
            if all(s.arguments and s.event is None for s in own) and (not voice.is_full or _is_plain(voice)):
                clauses = [distributed(statement, page.tex) for statement in own]
                page.say("@ @@.", lead, listed(clauses), ", independently" * (len(own) > 1))
            else:
                state_model(page, own, lead, number)
    if any(statement.taken_as_given for statement in statements):
        page.say("We take it as given that the probabilities total $1$.")
    strict = [(difference(c), 1 if c.op == "gt" else -1) for c in problem.assume if c.op in ("lt", "gt")]
    stated = {*strict, *[(-gap, -sign) for gap, sign in strict]}
    assumed = [c for c in problem.assume if c.free and not _is_implied(c, statements) and _strictly(c) not in stated]
    assumed += needs_of_formulas(statements, problem.assume)
    if assumed:
        page.say("We assume that @.", in_words(all_of(*assumed), page.tex))


def _strictly(condition: Expr) -> tuple[Expr, int] | None:
    """The strict form of a weak inequality, as a difference and its sign."""
    return (difference(condition), 1 if condition.op == "ge" else -1) if condition.op in ("le", "ge") else None


def _is_plain(voice: Voice) -> bool:
    """Whether the densities play no part in what follows."""
    return voice.record.kind == "own" and not voice.record.rivals


def _hypothesis(voice: Voice, number: str) -> str:
    label = voice.problem.labels.get(f"h{number}")
    return f"$H_{number}$ ({literal(label)})" if label else f"$H_{number}$"


def _is_implied(condition: Expr, statements: tuple[Statement, ...]) -> bool:
    """That a sample's size is a positive integer goes without saying."""
    is_size = any(statement.size is not None and statement.size.free == condition.free for statement in statements)
    return is_size and (condition.op == "whole" or (condition.op == "ge" and condition.args[1].value == 1))


def _state_tables(voice: Voice) -> None:
    page, problem = voice.page, voice.problem
    names = listed([f"${voice.random(variable)}$" for variable in voice.record.variables])
    page.say("We decide between @ and @ by observing @.", _hypothesis(voice, "1"), _hypothesis(voice, "0"), names)
    if len(problem.h1) == 1:
        return
    page.say("They are independent under each hypothesis, with these likelihood matrices.")
    for h1, h0 in zip(problem.h1, problem.h0, strict=True):
        tables = dict(h1.entries), dict(h0.entries)
        values = list(tables[0] | tables[1])
        rows = [[f"$H_{1 - k}$", *[table.get(value, 0) for value in values]] for k, table in enumerate(tables)]
        page.table([h1.variables[0], *values], *rows)


def state_rule(voice: Voice) -> None:
    page, problem, record = voice.page, voice.problem, voice.record
    if "rule" in voice.said or record.kind == "own":
        return
    voice.said.add("rule")
    if record.kind == "neyman-pearson" and problem.alpha is not None:
        size = page.tex.inline(problem.alpha)
        size = size if problem.alpha.free or not page.letters.is_free(r"\alpha") else rf"\alpha = {size}"
        page.say("By the Neyman–Pearson lemma, a rule that declares $H_1$ where $@$ is largest", voice.letter)  # noqa: RUF001
        page.say("has the fewest misses for its false-alarm probability, which here may be at most $@$.", size)
    elif record.kind == "ml":
        page.say(r"The ML rule declares $H_1$ when $@ @ 1$.", voice.ratio, voice.exceeds)
    elif record.kind == "lrt" and record.tau is not None:
        tau = f"{page.tex(record.tau_symbol)} = " if record.tau_symbol else ""
        page.say(r"The test declares $H_1$ when $@ @ @@$.", voice.ratio, voice.exceeds, tau, record.tau)
    elif record.tau is not None:
        _state_threshold(voice, record.tau)


def priors_in_words(voice: Voice) -> str:
    pi0, pi1 = voice.problem.pi0 or ONE, voice.problem.pi1 or ONE
    named = sorted(((1, pi1), (0, pi0)), key=lambda pair: pair[1].op != "sym")
    return "the priors " + listed(
        [rf"$\pi_{k}$" if p.value == f"pi{k}" else rf"$\pi_{k} = {voice.page.tex.inline(p)}$" for k, p in named]
    )


def _state_threshold(voice: Voice, tau: Expr) -> None:
    page, problem = voice.page, voice.problem
    name = voice.record.tau_symbol or sym("eta" if "tau" in problem.names else "tau")
    page.say("With @,", priors_in_words(voice))
    if tau is INF:
        page.say("a miss weighs nothing, so the rule declares $H_1$ only where $H_0$ is impossible.")
    elif voice.record.kind == "map" or problem.costs is None:
        page.say(r"the MAP rule declares $H_1$ when $@ @ @$, where", voice.ratio, voice.exceeds, name)
        page.say("$@$.", " = ".join(dict.fromkeys((page.tex(name), r"\pi_0/\pi_1", page.tex.inline(tau)))))
    else:
        page.say(r"and costs $C_{10} = @$ for a false alarm and $C_{01} = @$ for a miss,", *problem.costs)
        page.say(
            r"the expected cost is least if we declare $H_1$ when $@ @ @$, where", voice.ratio, voice.exceeds, name
        )
        page.display(r"@ = \frac{\pi_0 C_{10}}{\pi_1 C_{01}} = @.", name, tau)
