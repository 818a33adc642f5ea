"""The model, the likelihood and its logarithm."""

from symlik.algebra.conditions import TRUE, all_of, conjuncts, whole
from symlik.algebra.expr import ZERO, Expr, by_key
from symlik.writing.estimation.voice import Voice
from symlik.writing.notation import ordered_product, ordered_sum
from symlik.writing.phrases import density_name, distributed, listed, state_model, support_of

_CUSTOM = ("pdf", "pmf", "Table")


def open_problem(voice: Voice) -> None:
    page, problem, objective = voice.page, voice.record.problem, voice.record.objective
    page.paragraph("")
    given = _conditions(voice)
    only = problem.model[0] if len(problem.model) == 1 else None
    if only and only.index is None and only.family not in _CUSTOM and only.event is None:
        page.paragraph("Suppose that @@.", distributed(only, page.tex), f", where {given}" if given else "")
        observed = listed([page.prose("@", v) for v in only.variables])
        page.say("For the observed @, the likelihood is", observed)
        left = f"{voice.call(voice.letter)} = {density_name(only, page.tex)}"
        support = support_of(only, page.tex) if objective.support is TRUE else ""
        page.display(
            "@ = @@", left, only.density, rf", \qquad {support}." if support and "dots" not in support[-5:] else "."
        )
    elif problem.model:
        page.add()
        state_model(page, problem.model)
        page.say("Here @." if given else "", *[given] * bool(given))
        _state_likelihood(voice)
    else:
        is_log = problem.log_likelihood is not None
        page.paragraph("For @, the " if given else "The ", *[given] * bool(given))
        page.say("log-likelihood is" if is_log else "likelihood is")
        forms = [problem.log_likelihood] if problem.log_likelihood is not None else objective.likelihood
        page.display("@ = @.", voice.call(r"\ell" if is_log else voice.letter), " = ".join(map(page.tex, forms)))
    _state_support(voice)
    if voice.is_map:
        _state_posterior(voice)


def _conditions(voice: Voice) -> str:
    """The parameter space, and what the author assumed of the constants."""
    record = voice.record
    sizes = frozenset().union(*[size.free for _, size in record.problem.samples.values()])
    priors = frozenset().union(*[s.names for s in record.problem.prior])
    own = [c for c in record.problem.assume if not any(map(c.has, voice.parameters)) and not c.free <= sizes | priors]
    space = [c for c in conjuncts(record.objective.space) if c.op != "or" and not (voice.is_map and c.free <= priors)]
    stated = all_of(*space, *[whole(x) for x in sorted(record.integers, key=by_key)], *own)
    return "" if stated is TRUE else voice.words(stated)


def _state_likelihood(voice: Voice) -> None:
    page, problem, objective = voice.page, voice.record.problem, voice.record.objective
    voice.name_statistics(*objective.likelihood[-1:])
    is_product = len(problem.model) > 1 or problem.model[0].index is not None
    where = f"Provided that {voice.words(objective.support)}, the" if _is_bounded_by_data(voice) else "The"
    if not is_product:
        page.say(
            "@ likelihood is this expression as a function of @.",
            where,
            listed([page.prose("@", x) for x in voice.parameters]),
        )
        page.display("@ = @.", voice.call(voice.letter), objective.likelihood[-1])
        return
    page.say("@ likelihood is the product", where)
    forms = objective.likelihood if voice.is_full and not problem.model[0].entries else objective.likelihood[-1:]
    page.display("@ = @.", voice.call(voice.letter), " = ".join(map(page.tex, forms)))


def _is_bounded_by_data(voice: Voice) -> bool:
    return voice.record.objective.support is not TRUE


def _state_support(voice: Voice) -> None:
    page, record = voice.page, voice.record
    problem, support = record.problem, record.objective.support
    if support is not TRUE:
        is_stated = len(problem.model) > 1 or any(s.index or s.family in _CUSTOM or s.event for s in problem.model)
        page.say(
            "Otherwise it is $0$."
            if is_stated
            else f"This holds if {voice.words(support)}; otherwise the likelihood is $0$."
        )
    if record.objective.closed_ends:
        page.say(
            "(An end of the support that moves with the parameter is counted as part of it, which changes no probability.)"
        )
    if provisos := [requirement.condition for requirement in record.requirements if requirement.kind == "proviso"]:
        certain = ", which holds with probability $1$" if problem.model and not problem.model[0].discrete else ""
        page.say("We assume that @@.", voice.words(all_of(*provisos)), certain)


def _state_posterior(voice: Voice) -> None:
    page, problem, objective = voice.page, voice.record.problem, voice.record.objective
    page.paragraph("")
    state_model(page, problem.prior, lead="A priori,", capitals=False, name=r"\pi")
    if not objective.posterior:
        return
    likelihood, prior, product = objective.posterior
    if any(statement.entries for statement in problem.prior):
        page.say(
            r"By Bayes' rule the posterior is proportional to $@\,@$.", voice.call(voice.letter), voice.call(r"\pi")
        )
        return
    unknowns = listed([page.prose("@", x) for x in voice.parameters])
    page.say(
        "By Bayes' rule, and leaving out the factors that are free of @, the posterior is proportional to", unknowns
    )
    forms = list(dict.fromkeys([page.tex(ordered_product(likelihood, prior)), page.tex(product)]))
    is_merged = len(product.factors) < len(likelihood.factors) + len(prior.factors) and "e" not in product.ops
    left = rf"{voice.call(voice.letter)}\,{voice.call(chr(92) + 'pi')}" if objective.likelihood else ""
    page.display("@ @.", left and left + r" \propto", " = ".join(forms if is_merged else forms[:1]))


def logarithm_line(voice: Voice) -> str:
    """The log-likelihood in full, or the log-posterior up to a constant."""
    objective = voice.record.objective
    if voice.is_map or voice.record.problem.log_likelihood is not None:
        return voice.page.formula("@ = @", voice.call(voice.log_letter), objective.height)
    constant: Expr = objective.constant
    parts = (constant, objective.height) if constant.op == "log" else (objective.height, constant)
    total = ordered_sum(*parts) if constant is not ZERO else objective.height
    return voice.page.formula(r"@ = \ln @ = @", voice.call(voice.log_letter), voice.call(voice.letter), total)


def state_logarithm(voice: Voice) -> None:
    if voice.is_map or voice.record.problem.log_likelihood is None:
        voice.page.say("Its logarithm is, up to a constant," if voice.is_map else "The log-likelihood is")
        voice.page.display("@.", logarithm_line(voice))
