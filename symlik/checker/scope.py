"""What holds at one place in a document: its definitions, values, conditions and the equations being solved.

Whatever can be read in more than one way is kept as a list of versions, the likeliest first. After a slip, both what
the author wrote and what was meant are versions, so that one slip gives one finding.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import islice, product
from typing import TYPE_CHECKING

from symlik.checker.comparing import separated
from symlik.checker.names import Survey
from symlik.checker.sampling import Domain, notation_implies
from symlik.checker.symbols import digits_of, estimated, is_decimal, is_opaque, is_slack
from symlik.kernel.algebra.calculus import domain as defined
from symlik.kernel.algebra.rewrite import outermost, substitute, transform
from symlik.kernel.expr import AGGREGATES, Expr, Undefined, num, sym
from symlik.kernel.expr.conditions import MASKS, conjuncts, every, gt, lt
from symlik.kernel.numeric.columns import Values
from symlik.kernel.prover.cases import attempt
from symlik.kernel.prover.facts import Facts
from symlik.models.statement import Statement

if TYPE_CHECKING:
    from symlik.checker.model import StatedProblem

MAX_VERSIONS = 6
_MAX_CONDITIONS = 40
_MAX_SIZE = 20_000  # characters in the canonical spelling of an expression
_PROBABILITIES = frozenset({"p", "q", "p0", "p1", "pi0", "pi1"})
INDEX = sym("i")
DUMMY = sym("t′")  # a variable that no document has


@dataclass
class Definition:
    """A named quantity. Each slot is a variable of the body, or else a label that a use must repeat."""

    versions: list[Expr]
    shape: str = ""
    slots: tuple[Expr, ...] = ()
    line: int = 0
    passage: int = 0
    passing: bool = False  # a value that holds in one sentence only, as in "if k = 0"
    is_guessed: bool = False  # from `~` statements, which may not be the whole story
    stale: bool = False  # from an earlier problem: it can verify a step, but not refute one


@dataclass
class Premise:
    """An equation or inequality that the lines below work on."""

    versions: list[Expr]
    line: int
    unknown: Expr | None = None
    two_sided: bool = False  # written with \gtrless, which says nothing of ties
    is_ratio: bool = False  # its left side is the likelihood ratio itself
    is_rule: bool = False  # it started as a comparison of a likelihood ratio
    before_the_slip: Premise | None = None  # what it should have followed from
    is_stationary: bool = False  # it started as a derivative set to zero

    @property
    def is_equation(self) -> bool:
        return self.versions[0].op == "eq"


@dataclass
class DocumentScope:
    survey: Survey = field(default_factory=Survey)
    model: StatedProblem | None = None
    functions: dict[str, list[Definition]] = field(default_factory=dict)
    values: dict[Expr, Definition] = field(default_factory=dict)  # of symbols, estimates, statistics and columns
    slips: dict[Expr, list[Expr]] = field(default_factory=dict)  # what the author took an expression to be
    slopes: dict[Expr, Premise] = field(default_factory=dict)  # the derivative last taken in each variable
    growth: Premise | None = None  # the last derivative = 0, or ratio of neighbours = 1
    last_values: list[Expr] = field(default_factory=list)  # the right side of the last display
    premises: list[Premise] = field(default_factory=list)
    conditions: dict[Expr, bool] = field(default_factory=dict)  # each with whether it is only a case, as in "for p < 1"
    cases_at_hand: list[list[Expr]] = field(default_factory=list)  # of the present sentence: any one list holds
    implied: dict[Expr, None] = field(default_factory=dict)
    laws: dict[str, list[Statement]] = field(default_factory=dict)  # from `~`, under each convention for the family
    posteriors: dict[str, list[Statement]] = field(default_factory=dict)
    scalars: set[str] = field(default_factory=set)  # the names that have been used as numbers
    tied: set[str] = field(default_factory=set)  # the names in equations that were posed, or not read
    moments: dict[str, Expr] = field(default_factory=dict)  # a mean and a variance that are stated without a law
    noise: dict[Expr, tuple[Expr, Expr]] = field(default_factory=dict)  # y and its mean, for each e in y = mean + e
    real: set[str] = field(default_factory=set)
    opaque: dict[str, tuple[str, frozenset[str]]] = field(default_factory=dict)  # its text, and what it depends on
    sizes: dict[str, Expr] = field(default_factory=dict)
    data: Values = field(default_factory=dict)
    exact_decimals: set[str] = field(default_factory=set)
    rounded_decimals: set[str] = field(default_factory=set)
    passage: int = 0  # counts the headings
    rule_is_confirmed: bool = False  # whether the rule last stated is the engine's
    has_slipped: bool = False
    cases_mentioned: bool = False  # whether the prose has set a case apart
    counts_mentioned: bool = False  # whether the prose speaks of integers

    def successor(self, survey: Survey, model: StatedProblem | None) -> DocumentScope:
        """The scope of the next problem."""
        functions = {
            head: [replace(d, stale=True) for d in found] for head, found in list(self.functions.items())[-20:]
        }
        values = {
            key: replace(d, stale=True)
            for key, d in list(self.values.items())[-20:]
            if key.op == "sym" and symbols_of(d.versions[0])
        }
        keeps = model is None and self.model is None
        return DocumentScope(
            survey,
            model,
            functions if keeps else {},
            values if keeps else {},
            opaque=self.opaque if keeps else {},
            passage=self.passage + 1,
        )

    def without_formula(self, names: Iterable[str]) -> str:
        """The complaint, if some of the names are of quantities that have none."""
        unknown = sorted({self.opaque.get(name, ("a quantity",))[0] for name in names if is_opaque(name)})
        return f"there is no formula for {', '.join(unknown)}" if unknown else ""

    def forget_working(self, heads: Iterable[str]) -> None:
        """A new likelihood starts a new argument, without these functions."""
        self.functions = {head: found for head, found in self.functions.items() if head not in heads}
        self.slopes, self.premises, self.implied, self.slips = {}, [], {}, {}

    def end_sentence(self) -> None:
        self.values = {key: d for key, d in self.values.items() if not d.passing}
        self.cases_at_hand = []

    @property
    def is_in_some_case(self) -> bool:
        """Whether the rule differs by case and the words take cases up, so that a formula may be meant for one only."""
        records = self.model.decisions if self.model and self.cases_mentioned else []
        return any(len(record.cases) > 1 for record in records[:1])

    def size_of(self, column: str) -> Expr:
        return self.sizes.get(column) or next(iter(self.sizes.values()), sym("n"))

    def for_each(self, condition: Expr) -> Expr:
        """A condition on x[i] is about every observation."""
        items = [found for found in outermost(condition, frozenset({"item"})) if found.args[0].op == "sym"]
        if not items:
            return condition
        return every(substitute(condition, {items[0].args[0]: INDEX}), INDEX, self.size_of(items[0].value))

    def assume(self, condition: Expr, is_case: bool) -> None:
        """A condition displaces the earlier ones that it contradicts."""
        for new in conjuncts(self.for_each(condition)):
            if not new.free or any(part.op == "eq" for part in (new, *new.args[:1])) and new.op != "or":
                continue
            kept = [new]
            for old in reversed([c for c in self.conditions if c.free & new.free and c is not new]):
                if are_inconsistent(*kept, old):
                    del self.conditions[old]
                else:
                    kept.append(old)
            self.conditions[new] = is_case and self.conditions.pop(new, True)
        self.conditions = dict(list(self.conditions.items())[-_MAX_CONDITIONS:])

    def suppose(self, condition: Expr) -> None:
        self.cases_at_hand = self.cases_at_hand or [[]]
        self.cases_at_hand[-1].append(self.for_each(condition))
        if len(self.cases_at_hand) == 1 and condition.op != "not":
            self.assume(condition, True)

    def suppose_otherwise(self) -> None:
        """After an "or", what came before it need not hold."""
        for condition in self.cases_at_hand[0] if self.cases_at_hand else ():
            self.withdraw(condition)
        self.values = {key: d for key, d in self.values.items() if not d.passing}
        self.cases_at_hand.append([])

    def withdraw(self, condition: Expr) -> None:
        for part in conjuncts(self.for_each(condition)):
            self.conditions.pop(part, None)

    def imply(self, e: Expr) -> None:
        """A function is considered where it has a value, and off the ends of that range."""
        for condition in (*conjuncts(defined(e)), *conjuncts(notation_implies(e))):
            if condition.op == "ge" and condition.args[1] is num(0) and condition not in conjuncts(notation_implies(e)):
                condition = gt(*condition.args)
            if condition.free and condition.op not in ("or", "ne") and not any(map(is_special, condition.free)):
                self.implied[self.for_each(condition)] = None
        self.implied = dict(list(self.implied.items())[-_MAX_CONDITIONS:])

    def domain(
        self, *expressions: Expr, stage: int = 0, keep: Iterable[Expr] = (), loose: Iterable[str] = ()
    ) -> Domain:
        """The conditions, in the terms of a stage of `expanded`."""
        names = frozenset().union(*[e.free for e in expressions])
        stated = [*(self.model.conditions if self.model else ()), *self.conditions]
        if self.model and are_inconsistent(*stated):
            stated = list(self.conditions)
        mentioned = frozenset().union(*[c.free for c in stated])
        implied = [
            *self.implied,
            *(
                c
                for p in _PROBABILITIES - mentioned
                for c in (gt(sym(p), 0), lt(sym(p), 1))
                if p not in self.survey.sizes
            ),
        ]
        hats = {sym(parameter): sym(name) for name in sorted(names) if (parameter := estimated(name))}
        stated, implied = (self._in_stage(conditions, hats, stage, tuple(keep)) for conditions in (stated, implied))
        rounded = {sym(name): _range_of(name) for name in loose if name in names}
        complete = (
            self.model is not None
            and self.model.is_regular
            and {n for n in names if not is_decimal(n)} <= self.model.names | {e.value for e in hats.values()}
        )
        real = self.real | (self.model.real if self.model else set())
        real |= {hat.value for parameter, hat in hats.items() if parameter.value in real}
        return Domain(
            tuple(stated), tuple(implied), frozenset(real), self.data if stage == 2 else {}, rounded, complete
        )

    def _in_stage(
        self, conditions: list[Expr], hats: dict[Expr, Expr], stage: int, keep: tuple[Expr, ...]
    ) -> list[Expr]:
        done: list[Expr] = []
        for condition in conditions:
            try:
                for version in dict.fromkeys((condition, substitute(condition, hats))):
                    done += conjuncts(at_face_value(self.resolved(version, stage, keep)))
            except Undefined:
                continue
        return [c for c in done if c.free]

    def expanded(self, expressions: list[Expr], stage: int, keep: tuple[Expr, ...] = ()) -> Iterator[list[Expr]]:
        """Each version, with named values put in: none at stage 0, formulas at 1, numbers too at 2."""
        active = {key: d for key, d in self.values.items() if stage > _is_numeric(d) and key not in keep}
        reached = frozenset().union(*[e.free for e in expressions])
        for _ in range(4):
            reached = reached.union(*[v.free for key, d in active.items() if key.free & reached for v in d.versions])
        active = {key: d for key, d in active.items() if key.free & reached}
        choices = product(*[range(len(d.versions)) for d in active.values()])
        for choice in islice(sorted(islice(choices, 64), key=sum), MAX_VERSIONS):
            chosen = {key: d.versions[k] for (key, d), k in zip(active.items(), choice, strict=True)}
            try:
                yield [_put_in(e, chosen) for e in expressions]
            except Undefined:
                continue

    def resolved(self, e: Expr, stage: int, keep: tuple[Expr, ...] = ()) -> Expr:
        """The likeliest version of `expanded`."""
        return next(self.expanded([e], stage, keep), [e])[0]

    def is_stale(self, *expressions: Expr) -> bool:
        return any(d.stale and any(e.free & key.free for e in expressions) for key, d in self.values.items())


def are_inconsistent(*conditions: Expr) -> bool:
    return bool(attempt(lambda: not Facts.of(*conditions).possible()))


def _is_numeric(definition: Definition) -> bool:
    return all(map(is_decimal, definition.versions[0].free))


def _put_in(e: Expr, values: dict[Expr, Expr]) -> Expr:
    columns = {
        key.value: (key.args[0], value) for key, value in values.items() if key.op == "item" and key.args[0].free
    }
    statistics = {key: value for key, value in values.items() if key.op in AGGREGATES}
    plain = {
        key: value for key, value in values.items() if key.op == "sym" or (key.op == "item" and not key.args[0].free)
    }

    def by_column(part: Expr) -> Expr:
        if part.op == "item" and part.value in columns:
            return substitute(columns[part.value][1], {columns[part.value][0]: part.args[0]})
        return part

    for _ in range(8):
        before = e
        e = transform(e, by_column) if not e.free.isdisjoint(columns) else e
        if any(key.free <= e.free for key in statistics):
            e = substitute(e, statistics)
            if any(key.free <= e.free for key in statistics) and e.op not in (*MASKS, "every", "and", "or", "whole"):
                e = substitute(attempt(partial(separated, e, Facts.of())) or e, statistics)
        e = substitute(e, plain)
        if e is before or len(e.key) > _MAX_SIZE:
            break
    return e


def is_special(name: str) -> bool:
    return is_decimal(name) or is_opaque(name) or is_slack(name)


def symbols_of(*expressions: Expr) -> frozenset[str]:
    return frozenset(name for e in expressions for name in e.free if not is_decimal(name))


def at_face_value(e: Expr, loose: Iterable[str] = ()) -> Expr:
    """A decimal is a symbol until it is known whether it was rounded. Here all but the loose ones become numbers."""
    return substitute(
        e, {sym(name): num(Fraction(digits_of(name))) for name in e.free - set(loose) if is_decimal(name)}
    )


def _range_of(decimal: str) -> tuple[Expr, Expr, Expr]:
    """Its value, and the least and greatest numbers that give it when they are rounded or cut."""
    digits = digits_of(decimal)
    value, unit = Fraction(digits), Fraction(1, 10 ** len(digits.partition(".")[2]))
    if "." not in digits and value:
        unit = Fraction(10) ** min(len(digits) - len(digits.rstrip("0")), max(len(digits) - 2, 0))
    return num(value), num(value - unit / 2), num(value + unit * Fraction(999, 1000))
