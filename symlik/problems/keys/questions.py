"""The key `find`, which any problem may have."""

from dataclasses import replace

from symlik.kernel.errors import InputError
from symlik.kernel.expr import Expr, sym
from symlik.kernel.expr.conditions import all_of, conjuncts
from symlik.kernel.prover.aggregates import counts_in
from symlik.models.graph import ModelGraph
from symlik.models.problem import Problem, QuestionsProblem
from symlik.models.questions import OF_AN_ANSWER, PROPERTIES, Question, Sheet
from symlik.problems.description import Description
from symlik.problems.formulas.questions import read_question
from symlik.problems.formulas.reader import Formulas, name_of, separated
from symlik.problems.keys.models import read_model
from symlik.problems.mistakes import listed, quoted, suggestion


def read_questions(description: Description, formulas: Formulas) -> QuestionsProblem:
    """A model that is only asked about."""
    if "model" not in description:
        raise description.mistake("find", "a question needs a `model`")
    graph = read_model(description, formulas, "model")
    constants = frozenset[str]().union(*[s.names for s in graph.statements]) - graph.variables
    constants -= {key for name, (_, size) in formulas.samples.columns.items() for key in (name, *size.free)}
    with description.at("unknown"):
        unknown = dict.fromkeys(name_of(value) for value in separated(description.items("unknown")))
        for name in (name for name in unknown if name not in constants):
            raise InputError(f"{quoted(name)} is not a parameter of the model{suggestion(name, constants)}")
    prior = tuple(description.each("prior", formulas.statement))
    return QuestionsProblem(model=graph.statements, prior=prior, parameters=tuple(map(sym, unknown)))


def question_in(value: object, formulas: Formulas) -> Question:
    if not isinstance(value, str):
        raise InputError(f"expected a question, such as `E[x]`, not {quoted(value)}")
    hypotheses = [name for name in formulas.graphs if name]
    question = read_question(
        value, replace(formulas.scope, varying=_varying(formulas)), formulas.samples.canonical, hypotheses
    )
    renumber = formulas.samples.counted_from_one
    asked = [
        replace(q, arguments=tuple(map(renumber, q.arguments)), given=tuple(map(renumber, q.given)))
        for q in question.quantities
    ]
    question = replace(question, formula=renumber(question.formula), quantities=tuple(asked))
    for quantity in question.quantities:
        if quantity.hypothesis not in formulas.graphs and quantity.kind not in OF_AN_ANSWER:
            raise InputError(
                f"say under which hypothesis, {listed(hypotheses, 'or')}, as in `P(k > 3 | {hypotheses[-1]})`"
            )
    for e in question.formulas:
        if strays := [
            part.value for part in e.walk() if part.op == "item" and part.value not in formulas.samples.columns
        ]:
            raise InputError(f"`{strays[0]}` is not a sample, so it cannot have an index")
    return replace(question, where=tuple(formulas.samples.bounds(question.formulas)))


def _varying(formulas: Formulas) -> frozenset[str]:
    """The samples that depend on a covariate, or on their index."""
    found: set[str] = set()
    for graph in formulas.graphs.values():
        covariates = formulas.samples.columns.keys() - graph.variables
        for x, formula in [*[(s.variables[0], s.density) for s in graph.statements if s.index], *graph.definitions]:
            if x.op == "item" and (formula.free & (covariates | found) or counts_in(formula, x.position)):
                found.add(x.value)
    return frozenset(found)


def read_sheet(problem: Problem, description: Description, formulas: Formulas) -> Sheet:
    parameters: tuple[Expr, ...] = getattr(problem, "parameters", ())

    def read(value: object) -> Question:
        question = question_in(value, formulas)
        if not question.quantities:
            raise InputError("this asks nothing: a question has `E[...]`, `Var(...)`, `P(...)` or the like in it")
        for quantity in (quantity for quantity in question.quantities if quantity.kind in PROPERTIES):
            if not parameters:
                raise InputError(f"`{quantity.kind}` needs `unknown` or `estimate`, to name the parameters")
            if held := [x.value for x in parameters if any(e.has(x) for e in quantity.arguments)]:
                raise InputError(f"a statistic cannot depend on the parameter `{held[0]}`")
        return question

    if statements := getattr(problem, "model", ()):
        formulas.graphs.setdefault("", ModelGraph(statements, statements))
    if "find" in description and not formulas.graphs:
        raise description.mistake("find", "a question needs a `model`, and not a bare likelihood")
    questions = tuple(description.each("find", read))
    stated = description.each("assume", lambda value: formulas.condition(value).value) if questions else []
    prior = getattr(problem, "prior", ())
    return Sheet(questions, formulas.graphs, prior, parameters, formulas.lets, conjuncts(all_of(*stated)))
