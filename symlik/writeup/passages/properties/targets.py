"""The names of the functions that are estimated."""

from symlik.inference.estimate.sections import METHODS
from symlik.kernel.algebra.calculus import domain
from symlik.kernel.expr import sym
from symlik.models.problem import EstimationProblem
from symlik.writeup.passages.context import EARLIER, Context


def state_targets(page: Context, problem: EstimationProblem) -> None:
    lines = []
    for name, function in problem.functions:
        if name.isidentifier() and page.is_new(("function", name)):
            asked = [_spelt(name, problem)] if name in problem.questions and page.is_full else []
            lines.append(
                " = ".join([page.tex(sym(name)), *asked, page.tex.inline(page.defines(function, domain(function)))])
            )
    if len(lines) > 1 or any("cases" in function.ops for _, function in problem.functions) and lines:
        page.say(page.in_detail("We want", "Write"))
        page.display("@.", r", \qquad ".join(lines))
    elif lines:
        page.say("@ $@$.", page.in_detail("We want", "Write"), *lines)
    page.explain(*[function for _, function in problem.functions])


def _spelt(name: str, problem: EstimationProblem) -> str:
    from symlik.writeup.passages.questions.page import QuestionPage

    page, question = QuestionPage(problem, "full"), problem.questions[name]
    for quantity in question.quantities:
        page.turn_to(quantity, ())
        page.tex = page.tex.naming(
            {quantity.symbol: page.operator(quantity.kind, *map(page.random.inline, quantity.arguments))}
        )
    return page.tex.inline(question.formula)


def mark_of(page: Context, method: str) -> str:
    """The subscript of an estimate. In an exercise, the first method that is used keeps the plain hat."""
    is_taken = any(("plain hat", other) in EARLIER.get() for other in METHODS if other != method)
    if is_taken or method == "map":
        return METHODS[method].mark or "A"
    page.was_shown("plain hat", method)
    return ""
