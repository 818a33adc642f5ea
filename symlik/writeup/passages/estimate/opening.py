"""The model, the likelihood and its logarithm."""

from symlik.kernel.expr import ZERO, Expr, by_key, item
from symlik.kernel.expr.conditions import TRUE, all_of, conjuncts, ge, whole
from symlik.models.statement import CUSTOM, Statement
from symlik.writeup.notation import ordered_product, ordered_sum
from symlik.writeup.passages.estimate.voice import Voice
from symlik.writeup.passages.phrases import density_name, distributed, listed, needs_of_formulas, state_model


def open_problem(voice: Voice) -> None:
    page, problem, objective = voice.page, voice.record.problem, voice.record.objective
    given = _conditions(voice)
    only = problem.model[0] if len(problem.model) == 1 and problem.model[0].index is None else None
    bounds = "" if objective.support is TRUE else voice.words(objective.support)
    if only and only.family not in CUSTOM and only.event is None:
        page.say("Suppose that @@.", distributed(only, page.tex), given and f", where {given}")
        observed = listed([page.prose("@", variable) for variable in only.variables])
        page.say("For the observed @, the likelihood is", observed)
        page.display(
            "@ = @ = @@", voice.call(voice.letter), density_name(only, page), only.density, "" if bounds else "."
        )
        page.say(bounds and f"if {bounds}, and $0$ otherwise.")
    elif problem.model:
        state_model(page, problem.model)
        page.say(given and f"Here {given}.")
        _state_likelihood(voice, only, bounds)
    else:
        is_log, log_letter = problem.log_likelihood is not None, r"\ell" if voice.is_map else voice.log_letter
        page.paragraph(given and f"Suppose that {given}.")
        page.say("The log-likelihood is" if is_log else "The likelihood is")
        forms = objective.likelihood if problem.log_likelihood is None else [problem.log_likelihood]
        page.display("@ = @.", voice.call(log_letter if is_log else voice.letter), " = ".join(map(page.tex, forms)))
        page.say(bounds and f"Only values with {bounds} have a positive likelihood.")
    _state_conventions(voice)
    if voice.is_map:
        _state_posterior(voice)


def _conditions(voice: Voice) -> str:
    """The parameter space, and what the author assumed of the constants."""
    record = voice.record
    priors = frozenset().union(*[s.names for s in record.problem.prior])
    own = [c for c in record.problem.assume if c.op == "or" or not any(map(c.has, voice.parameters))]
    own = [c for c in own if not c.free <= priors and c not in _obvious(voice)]
    space = conjuncts(record.objective.narrowing)
    own += needs_of_formulas(record.problem.model, [*space, *record.problem.assume])
    stated = all_of(*space, *[whole(x) for x in sorted(record.integers, key=by_key) if x.value not in priors], *own)
    return "" if stated is TRUE else voice.words(stated)


def _obvious(voice: Voice) -> set[Expr]:
    """That the size of a sample is a positive integer goes without saying."""
    return {c for _, size in voice.record.problem.samples.values() for c in (whole(size), ge(size, 1))}


def _state_likelihood(voice: Voice, only: Statement | None, bounds: str) -> None:
    page, problem, objective = voice.page, voice.record.problem, voice.record.objective
    if only is not None:
        left = page.prose("$@ = @$", voice.call(voice.letter), density_name(only, page))
        unknowns = listed([page.prose("@", x) for x in voice.parameters])
        page.say(
            "As a function of @ this is the likelihood, @@.",
            unknowns,
            left,
            bounds and f", which is $0$ unless {bounds}",
        )
        return
    voice.name_statistics(*objective.likelihood[-1:])
    page.say("By independence, the likelihood is")
    forms = objective.likelihood if voice.is_full and not problem.model[0].entries else objective.likelihood[-1:]
    page.display("@ = @@", voice.call(voice.letter), " = ".join(map(page.tex, forms)), "" if bounds else ".")
    page.say(bounds and f"if {bounds}, and $0$ otherwise.")


def _state_conventions(voice: Voice) -> None:
    page, record = voice.page, voice.record
    model = record.problem.model
    for name in record.problem.starts:
        page.say(r"The sample is $@, \ldots, @$.", *[item(name, end) for end in record.problem.spans[name]])
    if record.objective.closed_ends:
        page.say("We count the moving end of the support as part of it, which changes no probability.")
    if any(statement.taken_as_given for statement in (*model, *record.problem.prior)):
        page.say("That the total probability is $1$ is taken as given.")
    if provisos := [requirement.condition for requirement in record.requirements if requirement.kind == "proviso"]:
        certain = ", which has probability $1$" if model and not any(s.discrete for s in model) else ""
        page.say("We assume that @@.", voice.words(all_of(*provisos)), certain)


def _state_posterior(voice: Voice) -> None:
    page, problem, objective = voice.page, voice.record.problem, voice.record.objective
    state_model(page, problem.prior, lead="A priori,", capitals=False, name=r"\pi")
    names = frozenset().union(*[statement.names for statement in problem.prior])
    said = {*_obvious(voice), *conjuncts(objective.narrowing)}
    if assumed := [c for c in problem.assume if c.free <= names and c not in said]:
        page.say("We assume that @.", voice.words(all_of(*assumed)))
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
        "By Bayes' rule the posterior is proportional to the likelihood times the prior. "
        "Without the factors that are free of @,",
        unknowns,
    )
    forms = list(dict.fromkeys([page.tex(ordered_product(likelihood, prior)), page.tex(product)]))
    is_merged = len(product.factors) < len(likelihood.factors) + len(prior.factors)
    left = voice.call(voice.letter) + r"\," + voice.call(r"\pi") if objective.likelihood else ""
    page.display("@ @.", left and left + r" \propto", " = ".join(forms if is_merged else forms[:1]))


def is_up_to_a_constant(voice: Voice) -> bool:
    """The terms that are free of the parameters are left out of a posterior, and where there are many of them."""
    return voice.is_map or len(voice.record.objective.constant.terms) > 2


def logarithm_line(voice: Voice) -> str:
    objective, left = voice.record.objective, voice.call(voice.log_letter)
    if is_up_to_a_constant(voice) or voice.record.problem.log_likelihood is not None:
        return voice.page.formula("@ = @", left, objective.height)
    constant = objective.constant
    parts = (constant, objective.height) if constant.op == "log" else (objective.height, constant)
    total = ordered_sum(*parts) if constant is not ZERO else objective.height
    return voice.page.formula(r"@ = \ln @ = @", left, voice.call(voice.letter), total)


def state_logarithm(voice: Voice) -> None:
    if voice.is_map or voice.record.problem.log_likelihood is None:
        voice.page.say("Up to a constant, its logarithm is" if is_up_to_a_constant(voice) else "The log-likelihood is")
        voice.page.display("@.", logarithm_line(voice))
