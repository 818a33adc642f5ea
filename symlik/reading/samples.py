"""The samples of one problem. Each size has one index, so that equal sums are the same expression."""

from itertools import chain, count

from symlik.algebra.conditions import all_of, every, ge, whole
from symlik.algebra.expr import BINDERS, ONE, Expr, node, num, sym
from symlik.algebra.rewrite import substitute, transform
from symlik.errors import InputError
from symlik.reading.expressions import DEFAULT_SIZE, free_items
from symlik.reading.mistakes import suggestion


class Samples:
    def __init__(self, taken: frozenset[str] = frozenset()) -> None:
        self.columns: dict[str, tuple[Expr, Expr]] = {}  # the index and size of each
        self.conditions: list[Expr] = []  # what makes each range a range
        self._indices: dict[Expr, Expr] = {}  # by size
        self._taken = taken

    @property
    def indices(self) -> frozenset[str]:
        return frozenset(index.value for index in self._indices.values())

    def index(self, size: Expr, wanted: Expr) -> Expr:
        """The index for 1..size: the wanted one, unless this size has one or that index has a size."""
        if size not in self._indices:
            spare = (name for name in chain("ijl", (f"i{k}" for k in count(1))) if name not in self._taken)
            used = self.indices
            self._indices[size] = sym(next(name for name in chain([wanted.value], spare) if name not in used))
            self.conditions.append(all_of(whole(size), ge(size, 1)))
        return self._indices[size]

    def add_column(self, name: str, index: Expr, size: Expr) -> None:
        if self.columns.setdefault(name, (self.index(size, index), size))[1] is not size:
            raise InputError(f"`{name}` is used in samples of two different sizes")

    def canonical(self, e: Expr) -> Expr:
        """`e` with each sum over 1..n run by the index of that size."""
        return e if BINDERS.isdisjoint(e.ops) else transform(e, self._reindexed)

    def _reindexed(self, e: Expr) -> Expr:
        if e.op not in BINDERS:
            return e
        body, own, low, high = e.args[:4]
        if low is not ONE:
            self.conditions.append(all_of(whole(low), whole(high), ge(high, low)))
            return e
        index = self.index(high, own)
        if index is own or body.has(index):
            return e
        return node(e.op, (substitute(body, {own: index}), index, *e.args[2:]))

    def discover(self, e: Expr) -> None:
        """Note the columns that a bare formula sums over or picks items from. Each is as long as its furthest item."""
        for part in free_items(e):
            if not part.args[0].free.isdisjoint(self.indices | {"i", "j"}):
                raise InputError(f"`{part.value}[...]` stands outside any sum: write `Sum(..., (i, 1, n))`")
        ends: dict[str, set[Expr]] = {}
        _furthest(e, {}, ends)
        starts = frozenset().union(*[part.args[2].free for part in e.walk() if part.op in BINDERS])
        for name, found in sorted(ends.items()):
            if name not in self.columns:
                self.add_column(name, sym("i"), _longest(name, found, starts))

    def quantified(self, condition: Expr) -> Expr:
        """A condition on x[i], for every i."""
        condition = self.canonical(condition)
        sizes: dict[Expr, Expr] = {}
        for part in free_items(condition):
            if part.value not in self.columns:
                raise InputError(f"`{part.value}` is not a sample{suggestion(part.value, self.columns)}")
            index, size = part.args[0], self.columns[part.value][1]
            if index.op != "sym":
                raise InputError(f"write a condition on the sample as one on `{part.value}[i]`")
            if index is not size and sizes.setdefault(index, size) is not size:
                raise InputError(f"`{index.value}` is the index of two samples that differ in size")
        for index, size in sizes.items():
            condition = every(condition, index, size)
        return self.canonical(condition)


def _furthest(e: Expr, highs: dict[Expr, Expr], ends: dict[str, set[Expr]]) -> None:
    if e.op == "item":
        ends.setdefault(e.value, set()).add(substitute(e.args[0], highs))
    elif "item" in e.ops:
        inner = {**highs, e.args[1]: substitute(e.args[3], highs)} if e.op in BINDERS else highs
        for arg in e.args:
            _furthest(arg, inner, ends)


def _longest(name: str, ends: set[Expr], starts: frozenset[str]) -> Expr:
    symbolic = {end for end in ends if end.free}
    if not symbolic:
        return num(max(end.value for end in ends)) if all(end.is_integer for end in ends) else DEFAULT_SIZE
    last = [
        end for end in symbolic if not any((gap := other - end).op == "num" and gap.value > 0 for other in symbolic)
    ]
    last = [end for end in last if starts.isdisjoint(end.free)] or last
    if len(last) > 1:
        raise InputError(f"the sums over `{name}` end in different places, so its length is not clear")
    return last[0]
