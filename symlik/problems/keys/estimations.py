"""The keys of an estimation problem."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from symlik.inference.estimate.sections import SECTIONS
from symlik.kernel.errors import InputError
from symlik.kernel.expr import Expr, add, sym
from symlik.kernel.expr.conditions import conjuncts
from symlik.models.distributions import allowing_no_trials
from symlik.models.problem import EstimationProblem
from symlik.models.questions import Question, Sheet
from symlik.models.statement import IMPROPER, Statement
from symlik.problems.description import Description
from symlik.problems.formulas.reader import Formulas, separated
from symlik.problems.keys.lets import read_lets
from symlik.problems.keys.methods import named, read_method
from symlik.problems.keys.models import read_model
from symlik.problems.keys.questions import question_in
from symlik.problems.keys.ranges import OPEN_UNIT, read_bounded
from symlik.problems.mistakes import listed, quoted, suggestion

INTERVALS = ("exact", "likelihood", "wald", "score", "lower", "upper")


def read_estimation(description: Description, formulas: Formulas) -> EstimationProblem:
    problem = _likelihood(description, formulas)
    read_lets(description, formulas, are_samples_known=True)
    prior = tuple(description.each("prior", formulas.statement))
    observed = frozenset(variable.value for statement in problem.model for variable in statement.variables)
    if "estimate" not in description:
        unknown = sorted(problem.names - observed - {size.value for _, size in formulas.samples.columns.values()})
        hint = f", such as {listed(unknown, 'or')}" if unknown else ""
        raise description.mistake(None, f"`estimate` is missing: name the parameters to estimate{hint}")
    with description.at("estimate"):
        problem = _targets(replace(problem, prior=prior), description, formulas, observed)
    with description.at("prior"):
        _check_prior(prior, problem.parameters, observed)
    random = frozenset(variable.value for statement in prior for variable in statement.variables)
    model, prior = (tuple(allowing_no_trials(s, random) for s in own) for own in (problem.model, prior))
    problem = replace(problem, model=model, prior=prior)
    with description.at("show"):
        show = frozenset(_section(value, bool(prior)) for value in separated(description.items("show")))
    problem = read_method(replace(problem, show=show), description, formulas)
    level, assume = read_bounded(description, formulas, "level", OPEN_UNIT)
    with description.at("interval"):
        interval = _interval(description.keys.get("interval"), level is not None, bool(prior))
    return replace(problem, level=level, interval=interval, assume=assume)


def _likelihood(description: Description, formulas: Formulas) -> EstimationProblem:
    given = [key for key in ("model", "likelihood", "log_likelihood") if key in description]
    if not given:
        raise description.mistake(None, "give `model`, `likelihood` or `log_likelihood`, or else `h1` and `h0`")
    if len(given) > 1:
        raise description.mistake(given[1], f"give only one of {listed(given)}")
    key = given[0]
    if key == "model":
        return EstimationProblem(parameters=(), model=read_model(description, formulas, key).seen)
    with description.at(key):
        if isinstance(description.keys[key], str) and "~" in description.keys[key]:
            raise InputError("a `~` statement goes under `model`")
        value, written = formulas.bare(description.keys[key])
    if key == "likelihood":
        return EstimationProblem(parameters=(), likelihood=value, written=conjuncts(written))
    return EstimationProblem(parameters=(), log_likelihood=value, written=conjuncts(written))


def _targets(
    problem: EstimationProblem, description: Description, formulas: Formulas, observed: frozenset[str]
) -> EstimationProblem:
    """Names are parameters. So are those in a function that holds no parameter, but for a number of trials."""
    given = [_item(value, problem, formulas) for value in separated(description.items("estimate"))]
    sizes = frozenset().union(*[size.free for _, size in formulas.samples.columns.values()])
    candidates = problem.names - observed - sizes - set(formulas.samples.columns)
    questions = {name: own for name, own in given if isinstance(own, Question)}
    unworked = add(*map(sym, sorted(candidates)))  # until a question is worked out, it may depend on any of these
    items = [(name, unworked if isinstance(own, Question) else own) for name, own in given]
    listed_names = {name for name, e in items if e.value == name}
    parameters: list[str] = []
    for text, e in items:
        if e.free & observed or "item" in e.ops:
            raise InputError(f"{quoted(text)} is data, or depends on it, so it cannot be estimated")
        if e.op == "sym" and e.value in sizes:
            raise InputError(f"`{e.value}` is the size of a sample, so it cannot be estimated")
        if picked := [part.value for f in problem.formulas for part in _items_picked_by(e, f)]:
            raise InputError(f"{quoted(text)} is in an index of `{picked[0]}`, so it cannot be estimated")
        own = e.free & candidates
        if not own:
            name = min(e.free, default=text)
            raise InputError(f"{quoted(name)} is not a parameter of the model{suggestion(name, candidates)}")
        if len(own) == 1:
            parameters += own
        elif own.isdisjoint(listed_names | set(parameters)):
            counts = {c.argument.value for s in problem.model for c in conjuncts(s.space) if c.op == "whole"}
            parameters += sorted(own - counts or own)
    if twice := [name for name, e in items if dict(items)[name] is not e]:
        raise InputError(f"`{twice[0]}` stands for two things")
    names = frozenset().union(*[e.free for _, e in items], Sheet(tuple(questions.values()), formulas.graphs).names)
    return replace(
        problem,
        parameters=tuple(map(sym, dict.fromkeys(parameters))),
        functions=tuple({text: e for text, e in items if text != e.value}.items()),
        asked=tuple(dict(items)),
        questions=questions,
        known=tuple(map(sym, sorted(names - problem.names))),
    )


def _item(value: object, problem: EstimationProblem, formulas: Formulas) -> tuple[str, Expr | Question]:
    name, text = named(value)
    if name in problem.names or name in formulas.lets:
        raise InputError(f"`{name}` is already a name in this problem")
    if isinstance(text, str) and problem.model and (question := question_in(text, formulas)).quantities:
        if any(quantity.kind not in ("E", "Var", "Cov", "P", "quantile") for quantity in question.quantities):
            raise InputError(f"{quoted(text)} is not a number, so it cannot be estimated")
        if not name:
            raise InputError(f"give it a name, as in `g = {text}`")
        return name, question
    e = formulas.expression(text).value
    return name or (e.value if e.op == "sym" else str(value)), e


def worked_out(problem: EstimationProblem, description: Description) -> EstimationProblem:
    """With what had to wait for the assumptions: the functions that are given as questions, and the priors."""
    if problem.questions:
        from symlik.inference.estimate.properties.targets import with_functions

        with description.at("estimate"):
            problem = with_functions(problem)
    if any(statement.family in IMPROPER for statement in problem.prior):
        from symlik.inference.estimate.properties.priors import with_priors

        with description.at("prior"):
            problem = with_priors(problem)
    return problem


def _items_picked_by(target: Expr, formula: Expr) -> list[Expr]:
    return [part for part in formula.walk() if part.op == "item" and not part.position.free.isdisjoint(target.free)]


def _check_prior(prior: tuple[Statement, ...], parameters: tuple[Expr, ...], observed: frozenset[str]) -> None:
    names = [parameter.value for parameter in parameters]
    seen: set[str] = set()
    for statement in prior:
        if statement.index is not None or statement.event is not None:
            raise InputError("a prior is on parameters: it cannot be a sample, or censored")
        for name in (variable.value for variable in statement.variables):
            if name not in names:
                raise InputError(f"`{name}` is not estimated{suggestion(name, names)}")
            if name in seen:
                raise InputError(f"`{name}` has two priors")
            seen.add(name)
        if data := statement.names & observed:
            raise InputError(f"a prior cannot depend on the observation {listed(sorted(data))}")
    try:
        TopologicalSorter(
            {v.value: s.names - {w.value for w in s.variables} for s in prior for v in s.variables}
        ).prepare()
    except CycleError:
        raise InputError("these priors depend on each other in a circle") from None


def _interval(value: object, has_level: bool, has_prior: bool) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str) or value not in INTERVALS:
        raise InputError(f"unknown kind of interval {quoted(value)}: use {listed(INTERVALS, 'or')}")
    if has_prior:
        raise InputError("with a `prior` the interval is the credible one, so there is no kind to choose")
    if not has_level:
        raise InputError("an interval needs a `level`, such as 0.95")
    return value


def _section(value: object, has_prior: bool) -> str:
    if not isinstance(value, str) or value not in SECTIONS:
        raise InputError(f"unknown section {quoted(value)}{suggestion(str(value), SECTIONS)}")
    if SECTIONS[value].needs_prior and not has_prior:
        raise InputError(f"a {value} needs a `prior`")
    return value
