"""CSV files to columns, as spreadsheets save them: any usual separator, decimal commas, titles and empty rows.

Only the columns that the problem names are read. What could be read in two ways is refused, with its line.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from symlik.algebra.columns import Column
from symlik.algebra.expr import TooLarge
from symlik.errors import InputError
from symlik.reading.cells import CellError, is_numeric, read_cells
from symlik.reading.description import read_file
from symlik.reading.mistakes import closest, listed, quoted
from symlik.reading.tokens import plain_name

_SEPARATORS = (";", "\t", ",", "|", " ")
_TITLE_ROWS = 50
_SUMMARY_ROWS = 6
_SUMMARY = re.compile(r"\s*(grand |sub)?(totals?|sum|summe|mean|average|median|std|count)\s*:?\s*", re.IGNORECASE)


class _Layout(NamedTuple):
    separator: str
    skipped: int  # rows above the data
    width: int
    positions: dict[str, int]  # of the columns to read


def read_table(path: Path, names: Collection[str], samples: Sequence[str]) -> dict[str, Column]:
    """The columns headed by any of `names`. A file of one column needs no header if there is one sample."""
    text = read_file(path)
    try:
        layout = _layout(text, path, names, samples)
        cells = _cells(text, layout, path)
    except csv.Error as error:
        raise InputError(f"{path}: this is not a CSV file: {error}") from None
    columns = {}
    for name in layout.positions:
        try:
            if column := _without_padding(cells.pop(name)):
                columns[name] = read_cells(column, decimal_comma=layout.separator == ";")
        except CellError as error:
            line = next(islice(_rows(text, layout), error.position, None))[0]
            raise InputError(f"{path}:{line}: column `{name}`: {error}") from None
        except TooLarge as error:
            raise InputError(f"{path}: column `{name}`: {error}") from None
        if name not in columns:
            raise InputError(f"{path}: column `{name}` has no values")
    return columns


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _rows(text: str, layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    """The rows of data that are not empty, each with its line."""
    reader = _reader(text, layout.separator)
    for row in islice(reader, layout.skipped, None):
        if row and (row[0].strip() or "".join(row).strip()):
            yield reader.line_num, row


def _cells(text: str, layout: _Layout, path: Path) -> dict[str, list[str]]:
    cells: dict[str, list[str]] = {name: [] for name in layout.positions}
    wanted = [(cells[name].append, position) for name, position in layout.positions.items()]
    last_rows: deque[tuple[int, list[str]]] = deque(maxlen=_SUMMARY_ROWS)
    for numbered in _rows(text, layout):
        last_rows.append(numbered)
        line, row = numbered
        if len(row) != layout.width:
            if "".join(row[layout.width :]).strip():
                raise InputError(
                    f"{path}:{line}: this row has {len(row)} cells, but the header has {layout.width}. "
                    "With decimal commas, separate the columns by semicolons."
                )
            row += [""] * (layout.width - len(row))
        for append, position in wanted:
            append(row[position])
    for line, row in last_rows:
        if label := next(filter(_SUMMARY.fullmatch, row), None):
            raise InputError(
                f"{path}:{line}: the row {quoted(label)} looks like a summary, not an observation: remove it"
            )
    return cells


def _without_padding(cells: list[str]) -> list[str]:
    """A shorter sample ends in empty cells."""
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _heading(cell: str, names: Collection[str], row: Collection[str]) -> str | None:
    """The name that a header's cell stands for: `x`, `x[i]`, `x (mm)`, or `X`, if no cell is just `x`."""
    word = plain_name(re.sub(r"\s*[(\[].*[)\]]$", "", cell.strip().lstrip("#").strip()))
    alike = [name for name in names if name.lower() == word.lower()]
    name = word if word in names else alike[0] if len(alike) == 1 else None
    return None if name in row and name != cell.strip() else name


def _layout(text: str, path: Path, names: Collection[str], samples: Sequence[str]) -> _Layout:
    top = "\n".join(text[:1_000_000].split("\n")[: _TITLE_ROWS + 1])
    if not top.strip():
        raise InputError(f"{path}: the file is empty")
    found = [layout for separator in _SEPARATORS if (layout := _headed(top, separator, path, names))]
    if found:
        # A single column fits any separator. It is then read as one that cannot cut a number in two.
        best = max(found, key=lambda layout: (len(layout.positions), layout.separator != " ", layout.width))
        return best._replace(separator="\t") if best.width == 1 else best
    return _single_column(top, path, samples, names)


def _headed(top: str, separator: str, path: Path, names: Collection[str]) -> _Layout | None:
    """The header is the last row that names columns and stands above the first number in them."""
    layout = None
    for number, row in enumerate(_reader(top, separator), 1):
        width = len(" ".join(row).split()) if separator == " " else len(row)
        if layout and any(is_numeric(row[k]) for k in layout.positions.values() if k < len(row)):
            return layout if separator != " " or width == layout.width else None  # else it is a title's words
        exact = {cell.strip() for cell in row}
        headings = [_heading(cell, names, exact) for cell in row]
        positions = {name: k for k, name in enumerate(headings) if name is not None}
        if len(positions) >= (len(layout.positions) if layout else 1):
            repeated = [name for name in positions if headings.count(name) > 1]
            if repeated and separator != " ":
                raise InputError(f"{path}:{number}: two columns are headed `{repeated[0]}`")
            layout = None if repeated else _Layout(separator, number, width, positions)
    return layout


def _single_column(top: str, path: Path, samples: Sequence[str], names: Collection[str]) -> _Layout:
    rows = [[cell.strip() for cell in row if cell.strip()] for row in _reader(top, "\t")]
    first = next((k for k, row in enumerate(rows) if row and _looks_like_data(row[0])), None)
    above = [row[0] for row in rows[:first] if row]
    is_alone = all(len(row) <= 1 for row in rows) and not any(map(_is_several, above[-1:]))
    if first is not None and is_alone and len(samples) == 1:
        if any(re.search("[ ;]" if above else "[ ;,]", row[0]) for row in rows[first:] if row):
            raise InputError(f"{path}: this may be one column or several: add a header row that names `{samples[0]}`")
        return _Layout("\t", first, 1, {samples[0]: 0})
    wanted = sorted(samples or names)
    words = [word for word in re.split(r'[,;\t|\n"]+', top) if word.strip() and not is_numeric(word)]
    near = next(((name, match) for name in wanted if (match := closest(name, words))), None)
    hint = f" Is {quoted(near[1].strip())} meant to be `{near[0]}`?" if near else ""
    raise InputError(f"{path}: no column is headed {listed(wanted, 'or')}. The header row gives the names.{hint}")


def _is_several(header: str) -> bool:
    return bool(re.search("[,;|]", header))


def _looks_like_data(cell: str) -> bool:
    """A mistyped or missing first value is not a header."""
    return is_numeric(cell) or bool(
        re.fullmatch(r"[-+−.]?[0-9][-+−0-9.,; ]{0,99}\S{0,9}|na|n/a|nan|null|inf", cell.lower())
    )
