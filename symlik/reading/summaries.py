"""Rows that sum up a table, such as its total or mean, and would pass for observations.

A row is known by its label, or by holding a statistic of the rows above it. A small number may be their mean or their
greatest by chance, so the match counts only if the label is unlike the others, or if such a chance is slight.
"""

import math
import re
import statistics
from collections.abc import Iterator, Sequence
from fractions import Fraction

from symlik.algebra.columns import Column
from symlik.errors import InputError
from symlik.reading.cells import is_value, rough_value
from symlik.reading.lookalikes import Row, Table
from symlik.reading.mistakes import quoted

_FOOT = 8  # rows
_TOTAL = r"(grand |sub-? ?|column )?(totals?|totaa?le?|sum|summe|somme|suma|gesamt|insgesamt|σ|∑)"
_STATISTIC = (
    r"(sample |overall )?(mean|average|avg|median|std|st(d|andard)?[. ]*(dev|deviation|error)|variance|count"
    r"|mittelwert|durchschnitt|moyenne|promedio)( value)?"
)
_SUMMARY = re.compile(rf"(?:(?P<total>{_TOTAL})|{_STATISTIC}) ?(\(.*\))?[ .:=]*")
# These are also people, states and countries.
_PERHAPS_SUMMARY = re.compile(r"(s\.?[de]|sem|var|min|max|minimum|maximum|range|n|all|overall|media)[ .:=]*")
_RARE = 20  # a number that is one of so many, and is the sum or the mean, is not so by chance
_SAMPLE = 1000  # values, to show how finely they are measured
# How a label stands out: like those above or absent, a word among words, a gap or a new category, of another kind.
_ALIKE, _FREE, _UNUSUAL, _ODD = range(4)


def check_summaries(table: Table) -> None:
    for rows in (table.head, table.foot):
        _check_words(table, rows)
    for k in range(max(2, len(table.foot) - _FOOT), len(table.foot)):
        _check_row(table, table.foot[k], table.foot[:k], table.foot[k + 1 :])


def _check_row(table: Table, row: Row, above: list[Row], below: list[Row]) -> None:
    labels = {j: row.cells[j] for j in table.spare if _is_label(row, j, above + below)}
    # What stands to the right of the data is a remark, unless nothing stands to the left.
    leading = {j: label for j, label in labels.items() if j < table.named[0] or (label and j == table.spare[0])}
    oddness = max(
        (_oddness(label, [other.cells[j] for other in above]) for j, label in leading.items()), default=_ALIKE
    )
    may_be_mean = all(_is_central(row, j, above) for j in (*table.named, *table.spare))
    label = next(filter(None, labels.values()), "")
    for name, column in table.columns.items():
        position = table.layout.positions[name]
        if row.cells[position] in ("", "NA"):
            continue
        if labels.get(0) and _ends_numbering(above, below):
            raise _refusal(table, row, label, "")
        size = len(column) - sum(other.cells[position] not in ("", "NA") for other in [row, *below])
        statistic = _statistic(column, size, row.cells[position], oddness)
        is_chance = statistic == "mean" and oddness != _ODD and not may_be_mean
        if statistic and not is_chance:
            raise _refusal(table, row, label, f"its `{name}` is the {statistic} of those above it")


def _check_words(table: Table, rows: list[Row]) -> None:
    """A word that recurs, such as the grade `average`, is a category. Subtotals recur too."""
    for position in table.spare:
        words = [row.cells[position].lower() for row in rows]
        for row, word in zip(rows, words, strict=True):
            match = _SUMMARY.fullmatch(word)
            has_value = any(row.cells[k] for k in table.layout.positions.values())
            if match and has_value and (match["total"] or words.count(word) == 1):
                raise _refusal(table, row, row.cells[position], "")


def _refusal(table: Table, row: Row, label: str, reason: str) -> InputError:
    subject = f"the row {quoted(label)}" if label else "this row"
    claim = f"{table.path}:{row.line}: {subject} looks like a summary"
    if reason:
        return InputError(f"{claim}: {reason}. Remove it or, if it is an observation, move it to the top.")
    return InputError(f"{claim}. Remove it or, if it is an observation, label it like the others.")


def _is_label(row: Row, position: int, others: list[Row]) -> bool:
    """A word that no other row has, or a gap where the rows before have none."""
    cell = row.cells[position]
    if not cell:
        return all(other.cells[position] for other in others if other.line < row.line)
    return not is_value(cell) and all(other.cells[position] != cell for other in others)


def _is_central(row: Row, position: int, above: list[Row]) -> bool:
    """A row of means has the mean in each column where it has a number."""
    value = rough_value(row.cells[position])
    numbers = [number for other in above if (number := rough_value(other.cells[position])) is not None]
    if value is None or not numbers:
        return True
    return abs(value - sum(numbers) / len(numbers)) <= (max(numbers) - min(numbers)) / 10


def _ends_numbering(above: list[Row], below: list[Row]) -> bool:
    """The first column holds numbers or dates down to this row, and none below it."""
    has_numbers = all(re.fullmatch(r"\d[-\d/.:T ]*", row.cells[0]) for row in above)
    return has_numbers and not any(row.cells[0][:1].isdigit() for row in below)


def _shape(label: str) -> str:
    """`A12` and `b7` are alike, and so are any two words or names."""
    if re.search(r"\d", label):
        return "code"
    return "words" if len(label) > 2 else f"{len(label)} letters"


def _oddness(label: str, others: list[str]) -> int:
    shape, shapes = _shape(label), set(map(_shape, others))
    if label.endswith((":", "=")) or (_PERHAPS_SUMMARY.fullmatch(label.lower()) and shape not in shapes):
        return _ODD
    if shape not in shapes and len(shapes) == 1:
        return _ODD if label else _UNUSUAL
    are_categories = len(others) >= max(4, 2 * len(set(others)))
    if shape == "words" and (are_categories or _PERHAPS_SUMMARY.fullmatch(label.lower())):
        return _UNUSUAL
    return _FREE if shape == "words" else _ALIKE


def _statistic(column: Column, size: int, cell: str, oddness: int) -> str | None:
    """The statistic of the first `size` values that the next one equals, to the decimals of its cell."""
    above, value = column.numerators[:size], column.numerators[size]
    decimals = re.search(r"[.,](\d+)$", cell)
    unit = Fraction(column.denominator, 10 ** len(decimals[1]) if decimals else 1)  # of its last digit

    def matches(statistic: Fraction | int) -> bool:
        return 2 * abs(statistic - value) <= unit

    if oddness == _ODD:
        return next((name for name, exact in _statistics(above, column.denominator) if matches(exact)), None)
    total, terms = sum(above), size - above.count(0)
    if matches(total) and terms >= 2:
        is_large = value >= _RARE * unit and terms >= (3 if oddness == _FREE else 4)
        return "sum" if is_large or oddness == _UNUSUAL else None
    if not matches(Fraction(total, size)):
        return None
    last = above[-_SAMPLE:]
    step = math.gcd(*last)  # 10, 30 and 20 are no finer than 1, 3 and 2
    is_finer = step > 0 and value % step != 0 and step % (10 * unit) == 0 and decimals is not None
    if oddness == _ALIKE:
        return "mean" if is_finer and size >= 4 else None
    choices = (max(last) - min(last)) / max(unit, math.gcd(step, value))
    is_exact = total == value * size and choices > 0
    is_rare = size >= 3 and choices >= (_RARE if is_exact else 10 * _RARE)
    return "mean" if is_finer or is_rare or (is_exact and oddness == _UNUSUAL) else None


def _statistics(numbers: Sequence[int], scale: int) -> Iterator[tuple[str, Fraction | int]]:
    """Each in units of 1/scale, as the numbers are."""
    size, total = len(numbers), sum(numbers)
    yield "sum", total
    yield "mean", Fraction(total, size)
    yield "number", size * scale
    yield "least", min(numbers)
    yield "greatest", max(numbers)
    yield "median", Fraction(statistics.median_low(numbers) + statistics.median_high(numbers), 2)
    squares = sum(number * number for number in numbers) - Fraction(total * total, size)
    for variance in (squares / (size - 1), squares / size):
        yield "variance", variance / scale
        yield "standard deviation", _root(variance)
        yield "standard error", _root(variance / size)


def _root(square: Fraction) -> Fraction:
    return Fraction(math.isqrt(int(square * 10**12)), 10**6)
