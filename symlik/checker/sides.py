"""One side of a step, and the search through its readings for one in which the step holds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import NamedTuple

from symlik.checker import prose
from symlik.checker.comparing import Comparison
from symlik.checker.lowering import readings
from symlik.checker.names import name_of
from symlik.checker.prose import Surroundings
from symlik.checker.report import Ruling
from symlik.checker.sampling import Domain
from symlik.checker.scope import DocumentScope, at_face_value
from symlik.checker.symbols import decimal, digits_of, is_decimal, is_scalar
from symlik.checker.terms import UnreadArgMax
from symlik.kernel.expr import Expr, Undefined
from symlik.kernel.numeric.columns import Values
from symlik.latex.reading.clauses import Operand
from symlik.latex.reading.syntax import EMPTY, Node, Unread

_MAX_PAIRS = 30


@dataclass
class Side:
    tree: Node
    versions: list[Expr] = field(default_factory=list)
    trouble: str = ""  # why there is no version
    is_stale: bool = False
    functions: set[str] = field(default_factory=set)  # the author's functions that it uses
    text: str = ""
    is_distant: bool = False
    is_arg_max: bool = False  # which is why there is no version

    @staticmethod
    def read(operand: Operand, scope: DocumentScope) -> Side:
        if operand.tree is None:
            return Side(EMPTY, trouble=operand.trouble, text=operand.text)
        tree = operand.tree
        try:
            found = readings(scope, lambda lowering: lowering.end(tree))
        except Unread as trouble:
            return Side(tree, trouble=str(trouble), text=operand.text, is_arg_max=isinstance(trouble, UnreadArgMax))
        return Side(tree, found.versions, "", found.is_stale, found.names, operand.text, found.is_distant)

    @property
    def numerals(self) -> set[str]:
        return {node.text for node in self.tree.walk() if node.kind == "number"}

    @property
    def decimals(self) -> set[str]:
        return {decimal(digits) for digits in self.numerals if "." in digits}

    @property
    def is_number(self) -> bool:
        """Whether it is one number as written: 0.36, -2, 5% or 1.2 x 10^-3."""
        tree = self.tree.args[0] if self.tree.kind in ("terms", "percent") and len(self.tree.args) == 1 else self.tree
        first, *rest = tree.factors
        return first.kind == "number" and [node.label[:2] for node in rest] in ([], ["", "10"])

    @property
    def is_zero(self) -> bool:
        return self.tree == Node("number", "0")

    @property
    def is_name(self) -> bool:
        return name_of(self.tree) is not None

    @property
    def is_derivative(self) -> bool:
        return self.contains("derivative", "prime") or any(
            node.text in ("nabla", "partial") for node in self.tree.walk()
        )

    @property
    def is_worked(self) -> bool:
        """Whether it asks for something to be worked out, so that what follows it is the result."""
        return bool(self.functions) or self.is_derivative or self.contains("integral", "at")

    def contains(self, *kinds: str) -> bool:
        return any(node.kind in kinds for node in self.tree.walk())


@dataclass
class WrittenStep:
    """Two sides, and what is known of the chain that they are part of."""

    scope: DocumentScope
    context: Surroundings
    left: Side
    sign: str
    right: Side
    seen: frozenset[str] = frozenset()  # the names that occur earlier in the chain
    variables: list[frozenset[str]] = field(default_factory=list)  # what a proportionality may be in

    @property
    def is_said_to_be_stationary(self) -> bool:
        """Whether the words before it announce a derivative that is set to zero."""
        lead = self.context.lead
        return bool(prose.STATIONARY.search(lead) or (self.right.is_zero and prose.DIFFERENTIATES.search(lead)))

    @property
    def unread(self) -> Ruling | None:
        for side, which in ((self.right, "right"), (self.left, "left")):
            if not side.versions:
                return Ruling("unchecked", f"the {which} side is not read: {side.trouble}")
        return None


def loose_decimals(scope: DocumentScope, right: Side, is_approximate: bool) -> set[str]:
    """The decimals that may have been rounded: earlier results, and those that this step brings in."""
    new = right.decimals
    if not right.is_number:
        new = {
            name
            for name in new - scope.exact_decimals
            if is_approximate or len(digits_of(name).replace(".", "").strip("0")) > 1
        }
    return scope.rounded_decimals | new


class Trial(NamedTuple):
    outcome: Comparison
    chosen: tuple[Expr, ...] = ()  # the version of each side
    expanded: tuple[Expr, ...] = ()  # the same, with named values put in
    domain: Domain = Domain()
    stage: int = 0


def search(
    scope: DocumentScope,
    sides: Sequence[Sequence[Expr]],
    test: Callable[..., Comparison],
    loose: Iterable[str] = (),
    keep: tuple[Expr, ...] = (),
    stages: Iterable[int] = (0, 1, 2),
) -> Trial:
    """The first reading that holds. Failing that, one that is in doubt, or else the usual one with its values in."""
    tried: set[tuple[object, ...]] = set()
    usual, doubtful = Trial(Comparison("unknown", reason="it has no value")), None
    combinations = sorted(
        islice(product(*sides), _MAX_PAIRS),
        key=lambda pair: len({n for n in pair[0].free ^ pair[-1].free if is_scalar(n)}),
    )
    for stage in stages:
        for rank, chosen in enumerate(combinations):
            for variant, expanded in enumerate(scope.expanded(list(chosen), stage, keep)):
                try:
                    exact = tuple(at_face_value(e, loose) for e in expanded)
                except Undefined:
                    continue
                domain = scope.domain(*exact, stage=stage, keep=keep, loose=loose)
                domain = replace(domain, data=data_for(scope, domain.data, exact[0].free & exact[-1].free))
                key = (*exact, *domain.near(*exact).stated, any(e.free & domain.data.keys() for e in exact))
                if key in tried:
                    continue
                tried.add(key)
                trial = Trial(test(*exact, domain), chosen, exact, domain, stage)
                if trial.outcome.holds:
                    return trial
                if rank == variant == 0 and (
                    trial.outcome.status != "unknown"
                    or not usual.chosen
                    or (not keep and usual.expanded[0].free != usual.expanded[-1].free)
                ):
                    usual, doubtful = trial, None
                elif trial.outcome.status == "mixed":
                    doubtful = doubtful or trial
    return doubtful or usual


def data_for(scope: DocumentScope, data: Values, general: frozenset[str]) -> Values:
    """A name that a step keeps as a letter is general. The data of an example must not make such a step true."""
    if general & scope.sizes.keys() & data.keys():
        general |= scope.sizes.keys()
    kept = {name: value for name, value in data.items() if name not in general}
    sizes = [scope.size_of(name).value for name in kept if name in scope.sizes]
    return kept | {name: data[name] for name in sizes if name in data and not general & scope.sizes.keys()}


def record_decimals(scope: DocumentScope, side: Side, trial: Trial) -> None:
    names = {
        name for e in side.versions[:1] for name in e.free if is_decimal(name) and digits_of(name) in side.numerals
    }
    if trial.outcome.status == "rounded":
        scope.rounded_decimals |= names - (set() if side.is_number else scope.exact_decimals)
    elif trial.outcome.holds:
        scope.exact_decimals |= names - scope.rounded_decimals
