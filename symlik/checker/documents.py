"""Checking a file: it is cut into problems, and the argument of each is followed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from symlik.checker import prose
from symlik.checker.model import StatedProblem
from symlik.checker.reasoning import Reasoning
from symlik.checker.report import Finding, Report
from symlik.kernel.errors import InputError
from symlik.kernel.exclusive import exclusive
from symlik.latex.reading.clauses import MathClause, Prose
from symlik.latex.reading.documents import Part, SectionTitle, Setup, read_document
from symlik.problems.description import describe, parse_toml
from symlik.problems.keys.problems import read_problem
from symlik.problems.mistakes import placed

ProblemSource = Mapping[str, Any] | str | os.PathLike[str]
_NEW_PROBLEM = re.compile(
    r"\W*(problem|exercise|question|task|example|theorem|proposition|q\d|(?!step|part)[a-z]+ \d+\W*$)(?![a-z])",
    re.IGNORECASE,
)
_NUMBERED_PROBLEM = re.compile(r"(?:^|\n\n)\s*(?:Problem|Exercise|Question|Task|Example|Q) ?\d")
_LONG_OPENING = 40  # words
_LONGEST_STRETCH = 400  # parts; after that many, any heading starts a new problem


@exclusive
def check(path: str | os.PathLike[str], problem: ProblemSource | None = None) -> Report:
    """Check the derivation in a LaTeX or Markdown file.

    `problem` is a problem file or a mapping of its keys. It overrides the document's `symlik:` comments.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError("a document is given by its path")
    return check_parts(
        str(path), read_document(Path(path)), None if problem is None else StatedProblem(read_problem(problem))
    )


def check_parts(name: str, parts: Sequence[Part], stated: StatedProblem | None) -> Report:
    findings: list[Finding] = []
    notes: list[str] = []
    scope, model = None, stated
    for stretch in _stretches(parts):
        if isinstance(stretch[0], Setup) and stated is None:
            model = _model_of(stretch[0])
        argument = Reasoning(stretch, scope, model)
        findings += argument.follow()
        notes += argument.conclusions.notes
        scope = argument.scope
    return Report(name, tuple(findings), tuple(dict.fromkeys(notes)))


def _stretches(parts: Sequence[Part]) -> Iterator[Sequence[Part]]:
    """A stated problem holds until the next one is stated."""
    start, is_stated = 0, False
    for position, part in enumerate(parts):
        is_long = position - start > _LONGEST_STRETCH
        is_new = (isinstance(part, SectionTitle) and is_long) or (not is_stated and _starts_a_problem(parts, position))
        if position > start and (is_new or isinstance(part, Setup)):
            yield parts[start:position]
            start = position
        is_stated |= isinstance(part, Setup)
    if parts:
        yield parts[start:]


def _starts_a_problem(parts: Sequence[Part], position: int) -> bool:
    """A heading does if it says so, or if the text under it sets up a model before it displays a formula."""
    part = parts[position]
    if not isinstance(part, SectionTitle):
        return isinstance(part, Prose) and _NUMBERED_PROBLEM.search(part.text) is not None
    opening = takewhile(lambda p: not (isinstance(p, MathClause) and p.display), parts[position + 1 : position + 30])
    words = " ".join(p.text for p in opening if isinstance(p, Prose))
    return bool(_NEW_PROBLEM.match(part.text) or prose.SETS_UP.search(words) or len(words.split()) > _LONG_OPENING)


def _model_of(setup: Setup) -> StatedProblem:
    first = setup.lines[0]
    keys = parse_toml("\n" * (first.line - 1) + setup.toml, first.source.path)
    with placed(f"{first.source.path}:{first.line}"):
        if isinstance(keys.get("data"), str):
            keys["data"] = str(_beside(first.source.path, keys["data"]))
        return StatedProblem(read_problem(describe(keys)))


def _beside(document: Path, name: str) -> Path:
    path = (document.parent / name).resolve()
    if not path.is_relative_to(document.parent.resolve()):
        raise InputError(f"the data file {name} lies outside the document's folder, and is not read")
    return path
