"""The cells of one column to numbers. A comma or a point is taken as the decimal mark only where it must be one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from symlik.algebra.columns import Column
from symlik.algebra.expr import TooLarge
from symlik.reading.decimals import DECIMAL, decimal_column
from symlik.reading.limits import exact_decimal
from symlik.reading.mistakes import quoted

_SPELLING = str.maketrans({"−": "-", "–": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "’": " ", "'": " "})
_SPELLING |= {ord(wide): plain for wide, plain in zip("０１２３４５６７８９．，－", "0123456789.,-", strict=True)}
_TRUTHS = {"true": "1", "false": "0"}
_FRACTION = re.compile(r"[-+]?[0-9]{1,30}/(?!0+$)[0-9]{1,30}")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}(?:[ {other}][0-9]{{3}})+(?:[{mark}][0-9]*)?")
    for mark, other in (".,", ",.")
}
_PLAIN = {".": re.compile(DECIMAL), ",": re.compile(DECIMAL.replace(r"\.", ","))}
_MAX_FRACTIONS = 2000  # distinct denominators, whose common multiple is every number's


class CellError(ValueError):
    def __init__(self, position: int, message: str) -> None:
        super().__init__(message)
        self.position = position


def _tidy(cell: str) -> str:
    cell = cell.strip() if cell.isascii() and "'" not in cell else cell.translate(_SPELLING).strip()
    return _TRUTHS.get(cell.lower(), cell) if cell[:1] in "tTfF" else cell


def _fits(cell: str, mark: str) -> bool:
    return bool(_PLAIN[mark].fullmatch(cell) or _GROUPED[mark].fullmatch(cell) or _FRACTION.fullmatch(cell))


def is_numeric(cell: str) -> bool:
    return any(_fits(_tidy(cell), mark) for mark in ".,")


def read_cells(cells: Sequence[str], decimal_comma: bool) -> Column:
    """`decimal_comma` says that the file is of a kind that often has them, so that 1.234 may be a whole number."""
    if not (decimal_comma and _could_be_thousands(cells)):
        with suppress(ValueError):
            return decimal_column(cells)
    cells = list(map(_tidy, cells))
    mark = _decimal_mark(cells, decimal_comma)
    plain = [cell.replace(" ", "").replace("," if mark == "." else ".", "").replace(",", ".") for cell in cells]
    with suppress(ValueError):
        return decimal_column(plain)
    numbers = [Fraction(cell) if "/" in cell else exact_decimal(Decimal(cell)) for cell in plain]
    if len({number.denominator for number in numbers}) > _MAX_FRACTIONS:
        raise TooLarge(f"it has fractions with over {_MAX_FRACTIONS} different denominators")
    return Column.of(numbers)


def _could_be_thousands(cells: Sequence[str]) -> bool:
    return all("." not in cell or _GROUPED[","].fullmatch(cell.strip()) for cell in cells) and "." in "".join(cells)


def _decimal_mark(cells: Sequence[str], decimal_comma: bool) -> str:
    misfits = {mark: next((k for k, cell in enumerate(cells) if not _fits(cell, mark)), None) for mark in ".,"}
    if None not in misfits.values():
        position = max(k for k in misfits.values() if k is not None)
        cell = cells[position]
        if is_numeric(cell):
            raise CellError(position, f"{quoted(cell)} has another decimal mark than the rows above it")
        raise CellError(position, f"{quoted(cell)} is not a number" if cell else "the value is missing")
    if misfits["."] is not None or misfits[","] is not None:
        return "." if misfits["."] is None else ","
    doubtful = "." if decimal_comma else ","
    for position, cell in enumerate(cells):
        if doubtful in cell:
            whole, decimal = cell.replace(doubtful, ""), cell.replace(doubtful, ".") + "0"
            raise CellError(position, f"{quoted(cell)} may be {whole} or a decimal: write {whole} or {decimal}")
    return "," if decimal_comma else "."
