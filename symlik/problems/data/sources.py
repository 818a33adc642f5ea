"""How a file of data is named, and who is told what was read from it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
_LISTENER: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def file_and_omissions(source: str | os.PathLike[str]) -> tuple[Path, list[str]]:
    """`pots.csv without count, n` is a file, and the headings of the columns to leave out."""
    file, word, headings = os.fspath(source).rpartition(" without ")
    if not word or os.path.lexists(source) or not (Path(file).suffix or os.path.isfile(file)):
        return Path(source), []
    return Path(file), [heading.strip() for heading in headings.split(",")]


def is_table(text: str) -> bool:
    return file_and_omissions(text)[0].name.lower().endswith(_SUFFIXES)


def report(message: str) -> None:
    import logging

    listener = _LISTENER.get() or logging.getLogger("symlik").info
    listener(message)


@contextmanager
def reporting(listener: Callable[[str], None]) -> Iterator[None]:
    """Within the block, reports go to the listener in place of the log."""
    token = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(token)
