"""The public functions of a program: which arguments each takes, in which order, and how it checks them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from symlik.export.baking import Baker
from symlik.export.description import text_of
from symlik.export.doubles import Doubles
from symlik.export.lowering import Block, Module
from symlik.export.program import (
    RELATIONS,
    Assign,
    Fail,
    Failure,
    If,
    Parameter,
    Procedure,
    Statement,
    Term,
    call,
    name,
    names_read,
    number,
    operation,
    statements_in,
    terms_in,
    without,
)
from symlik.inference.estimate.record import Requirement
from symlik.kernel.algebra.calculus import domain
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import BINDERS, Expr, Undefined, node, sym
from symlik.kernel.expr.conditions import FALSE, TRUE, all_of, conjuncts, ge, whole
from symlik.kernel.numeric.columns import Values
from symlik.kernel.prover.facts import Facts
from symlik.models import statement as models
from symlik.models.problem import Problem, solved_size

_OPPOSITES = dict(zip(RELATIONS, (">=", ">", "!=", "==", "<", "<="), strict=True))
_DECADES = 280  # of the range of doubles, with room for a long sum and for small differences
_MESSAGES: dict[str, tuple[Failure, str]] = {
    "assumed": ("invalid", "required: {}"),
    "possible": ("invalid", "the data are impossible unless {}"),
    "proviso": ("not_covered", "the derivation covers only data with {}"),
}


def refuse_unproved(claims: Iterable[str | None]) -> None:
    if claim := next(filter(None, claims), None):
        raise Unsolved(f"an unproved result is not exported: {claim}")


def described(checks: Iterable[Requirement]) -> list[str]:
    return [text_of(group.condition) for group in grouped(checks, Doubles(Facts.of()))]


def observed(statements: Iterable[models.Statement]) -> list[str]:
    """The names of the observations, and of their marks of censoring, as the model lists them."""
    parts = [part for statement in statements for part in (*statement.variables, statement.event) if part is not None]
    return list(dict.fromkeys(part.value for part in parts if part.op in ("sym", "item")))


class Interface:
    for_readers = False

    def __init__(self, problem: Problem, observations: Sequence[str], values: Values) -> None:
        if fixed := [text for text in observations if text in values]:
            raise InputError(f"`{fixed[0]}` is observed, so it stays an argument. Only known constants can be set.")
        self.observations, self.bake = observations, Baker(values)
        self.names = problem.names - values.keys()
        self.module = Module(
            {}, {part.value for e in problem.formulas for part in e.walk() if part.op in ("sym", "item")}
        )
        variables = {size: size.value if size.op == "sym" else "" for _, size in problem.samples.values()}
        variables = {size: text or self.module.fresh("count") for size, text in variables.items()}
        sizes = {key: size for key, (_, size) in problem.samples.items() if key not in values}
        self.module.sizes = {key: (variables[size], self.bake(size)) for key, size in sizes.items()}
        self.module.starts = problem.starts
        self.taken = frozenset(self.module.taken)

    def checks(self, checks: Iterable[Requirement]) -> list[Requirement]:
        """One check for each conjunct that the fixed values leave open. Raises InputError if they break one."""
        found: dict[Expr, Requirement] = {}
        for check in checks:
            for part in conjuncts(check.condition):
                try:
                    condition = self.bake(part)
                except Undefined:
                    condition = FALSE
                if condition is FALSE:
                    raise InputError(f"the values that are set break the condition {text_of(part)}")
                found |= {c: replace(check, condition=c) for c in conjuncts(condition) if c not in found}
        return list(found.values())

    def function(
        self,
        shell: Procedure,
        checks: Sequence[Requirement],
        write: Callable[[Block], None],
        always: Iterable[str] = (),
    ) -> None:
        """Add a public function. Its arguments are the names that its body reads, and those in `always`."""
        self.module.start_function(self.taken)
        doubles = Doubles(Facts.of(), keeps_terms=self.for_readers).given(*[check.condition for check in checks])
        write(Block(self.module.rehearsal(), doubles))
        write(block := Block(self.module, doubles))
        self.module.repeated.clear()
        assigned = {s.target for s in statements_in(block.statements) if isinstance(s, Assign)}
        read = {*names_read(terms_in(block.statements)), *always} - assigned
        samples = [text for text in self.ordered(read) if text in self.module.sizes]
        read = read.union(*[self.module.sizes[sample][1].free for sample in samples])
        sizes: dict[str, tuple[str, ...]] = {}
        for sample in samples:
            size = self.module.sizes[sample][0]
            sizes[size] = (*sizes.get(size, ()), sample)
        counted = self._counted(sizes)
        parameters = [
            Parameter(text, "sample" if text in samples else "real") for text in self.ordered(read - {*sizes, *counted})
        ]
        function = replace(shell, parameters=tuple(parameters), sizes=tuple(sizes.items()), is_public=True)
        own = [check for check in checks if check.condition.free <= read | {*sizes}]
        opening = self._checks(function, own, self._range_checks(block.statements) if shell.name == "estimate" else [])
        self.module.functions.append(replace(function, body=(*opening, *without(opening, block.statements))))

    def _counted(self, sizes: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, Expr]]:
        """Each name that a sample's length gives, such as the n of x[0], ..., x[n]: that length, and the formula."""
        found = {}
        for size, samples in sizes.items():
            solved = solved_size(self.module.sizes[samples[0]][1], sym(size))
            if solved is not None and solved[0].value not in sizes:
                found[solved[0].value] = size, solved[1]
        return found

    def formulas(
        self, shell: Procedure, checks: Sequence[Requirement], branches: Sequence[tuple[Expr, tuple[Expr, ...] | Fail]]
    ) -> None:
        """Add a public function that, under each guard, returns these values or fails."""

        def write(block: Block, outcome: tuple[Expr, ...] | Fail) -> None:
            if isinstance(outcome, Fail):
                block.statements.append(outcome)
            else:
                block.give(dict(zip(shell.keys or [shell.name], outcome, strict=True)))

        self.function(shell, checks, lambda block: block.by_case(branches, write))

    def ordered(self, names: Iterable[str]) -> list[str]:
        """The observations as the model lists them, other samples, then the constants alphabetically."""
        given = self.names & set(names)
        rest = sorted(given - set(self.observations), key=lambda t: (t not in self.module.sizes, t.lower(), t))
        return [text for text in self.observations if text in given] + rest

    def called(self, text: str) -> Term:
        """A call of a public function, from one that has all of its arguments."""
        function = next(function for function in self.module.functions if function.name == text)
        return call(text, *[name(parameter.name) for parameter in function.parameters])

    def _checks(self, function: Procedure, checks: Sequence[Requirement], ranges: list[Statement]) -> list[Statement]:
        block = Block(self.module, Doubles(Facts.of()))
        counted = self._counted(dict(function.sizes))
        for text, (_, value) in counted.items():
            block.assign(text, block.term(value))
        for size, samples in function.sizes:
            if any(size == source for source, _ in counted.values()):
                continue
            formula = self.module.sizes[samples[0]][1]
            if formula.value == size:
                test, words = operation(">=", name(size), number(1)), "not be empty"
                block.assume(ge(formula, 1), whole(formula))
            else:
                test, words = operation("==", name(size), block.value(formula)), f"have {text_of(formula)} values"
            _require(block, test, Fail("invalid", f"{samples[0]} must {words}"))
        if finite := [self._is_finite(parameter) for parameter in function.parameters]:
            _require(block, operation("and", *finite), Fail("invalid", "the arguments must be finite numbers"))
        block.statements += ranges
        for group in grouped(checks, block.doubles):
            tests = [replace(block.doubles, has_ties=not _is_strict(c)).value(c) for c in conjuncts(group.condition)]
            failure, message = _MESSAGES[group.kind]
            _require(block, block.term(all_of(*tests)), Fail(failure, message.format(text_of(group.condition))))
            block.assume(group.condition)
        return block.statements

    def _range_checks(self, body: Sequence[Statement]) -> list[Statement]:
        """A sample whose powers overflow, or all underflow, would give a false estimate such as 0."""
        degrees: dict[str, float] = {}
        for power in terms_in(body):
            if power.op == "^" and power.args[1].op == "number" and "call" not in [t.op for t in power.args[0].walk()]:
                for sample in [t.value for t in power.args[0].walk() if t.op == "entry"]:
                    degrees[sample] = max(degrees.get(sample, 1), power.args[1].value)
        checks: list[Statement] = []
        for sample, degree in degrees.items():
            largest, limit = name(self.module.fresh(f"largest_{sample}")), float(f"1e{int(_DECADES / degree)}")
            entries = (call("abs", Term("entry", (), sample)), name(self.module.sizes[sample][0]))
            is_tiny = operation("and", operation(">", largest, number(0)), operation("<", largest, number(1 / limit)))
            failure = Fail("not_covered", f"the powers of {sample} are beyond the range of doubles")
            checks.append(Assign(largest.value, Term("over", entries, ("max", (sample,)))))
            checks.append(If(operation("or", operation(">", largest, number(limit)), is_tiny), (failure,)))
        return checks

    def _is_finite(self, parameter: Parameter) -> Term:
        if parameter.kind == "real":
            return call("isfinite", name(parameter.name))
        size = name(self.module.sizes[parameter.name][0])
        return Term("over", (call("isfinite", Term("entry", (), parameter.name)), size), ("all", (parameter.name,)))


def grouped(checks: Iterable[Requirement], known: Doubles) -> list[Requirement]:
    """Without those that follow from earlier ones, and with short neighbours about one name joined."""
    groups: list[Requirement] = []
    for check in checks:
        if not known.proves(check.condition):
            last = groups[-1] if groups and groups[-1].kind == check.kind else None
            both = last and _joined(last.condition, check.condition)
            groups[len(groups) - bool(both) :] = [replace(check, condition=both or check.condition)]
        known = known.given(check.condition)
    return groups


def _joined(first: Expr, second: Expr) -> Expr | None:
    if first.op == second.op == "every" and first.args[1:] == second.args[1:]:
        both = _joined(first.args[0], second.args[0])
        return both and node("every", (both, *first.args[1:]))
    both = all_of(first, second)
    is_simple = BINDERS.isdisjoint(both.ops) and "or" not in both.ops and domain(both) is TRUE
    return both if is_simple and first.free <= second.free and len(text_of(both)) < 50 else None


def _is_strict(condition: Expr) -> bool:
    """A tolerance would turn away values that meet it."""
    return condition.ops.isdisjoint({"le", "ge", "eq"})


def _require(block: Block, test: Term, failure: Fail) -> None:
    opposite = _OPPOSITES.get(test.op)
    block.statements.append(If(test._replace(op=opposite) if opposite else operation("not", test), (failure,)))
