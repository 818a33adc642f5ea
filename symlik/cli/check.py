"""`symlik check`: compiler-style messages on hand derivations, and a summary for a marker."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from symlik.cli import BAD_INPUT, FINE, UNPROVED, WRONG
from symlik.kernel.errors import InputError

if TYPE_CHECKING:
    from symlik.checker import Finding, Report

_COLOURS = {"proved": "green", "tested": "green", "wrong": "red", "given": "blue", "unchecked": "yellow"}
_SHOWN = 110  # characters of a source line
_FILES_FOR_WORKERS = 4  # fewer are checked sooner than a process starts


@click.command("check")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE_OR_FOLDER...")
@click.option(
    "--problem", type=click.Path(path_type=Path), help="The problem that the documents solve, as a TOML file."
)
@click.option("--strict", is_flag=True, help="Exit with status 3 if any step is unchecked.")
@click.option("--all", "-a", "everything", is_flag=True, help="Show every step, not only the wrong and the unchecked.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", help="Default: text.")
@click.option("--jobs", "-j", type=click.IntRange(min=1), help="How many files to check at once. Default: one a core.")
def command(
    paths: tuple[Path, ...], problem: Path | None, strict: bool, everything: bool, form: str, jobs: int | None
) -> None:
    """Find the slip in a hand derivation, written in LaTeX or Markdown.

    \b
    Examples:
      symlik check homework.tex
      symlik check submissions/ --problem exercise.toml
    """
    from symlik.problems.keys.problems import read_problem

    files = _files(paths)
    if problem is not None:
        read_problem(problem)  # a mistake in it is reported once, not once a file
    outcomes = []
    for outcome in _checked(files, problem, jobs or os.cpu_count() or 1):
        outcomes.append(outcome)
        if isinstance(outcome, InputError):
            click.echo(f"error: {outcome}", err=True)
        elif form == "text":
            _show(outcome, everything, len(files) == 1)
    if form == "json":
        entries = [_entry(file, outcome, strict) for file, outcome in zip(files, outcomes, strict=True)]
        is_single = len(paths) == 1 and not paths[0].is_dir()
        click.echo(json.dumps(entries[0] if is_single else entries, indent=2, ensure_ascii=False))
    elif len(files) > 1:
        _summarise(files, outcomes, strict)
    statuses = {BAD_INPUT if isinstance(outcome, InputError) else outcome.status(strict) for outcome in outcomes}
    raise click.exceptions.Exit(next((status for status in (BAD_INPUT, WRONG, UNPROVED) if status in statuses), FINE))


def _files(paths: Sequence[Path]) -> list[Path]:
    from symlik.latex.reading.documents import SUFFIXES

    files: list[Path] = []
    for path in paths:
        found = (
            sorted(p for p in path.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file())
            if path.is_dir()
            else [path]
        )
        if not found:
            raise InputError(f"{path} holds no LaTeX or Markdown file")
        files += found
    return list(dict.fromkeys(files))


def _one(file: Path, problem: Path | None) -> Report | InputError:
    from symlik.checker import check

    try:
        return check(file, problem)
    except InputError as error:
        return error


def _checked(files: list[Path], problem: Path | None, jobs: int) -> Iterator[Report | InputError]:
    """In the order of the files."""
    if jobs == 1 or len(files) < _FILES_FOR_WORKERS:
        yield from (_one(file, problem) for file in files)
        return
    import signal
    from concurrent.futures import ProcessPoolExecutor

    import symlik.checker  # noqa: F401  (so that a forked worker does not import it again)

    with ProcessPoolExecutor(
        min(jobs, len(files)), initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL)
    ) as pool:
        yield from pool.map(_one, files, [problem] * len(files))


def _entry(file: Path, outcome: Report | InputError, strict: bool) -> dict[str, object]:
    if isinstance(outcome, InputError):
        return {"file": str(file), "status": BAD_INPUT, "error": str(outcome)}
    return {"file": str(file), "status": outcome.status(strict), **outcome.to_dict()}


def _printable(text: str) -> str:
    """A document's text must not drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _show(report: Report, everything: bool, with_counts: bool) -> None:
    for finding in report.findings:
        if everything or finding.verdict in ("wrong", "unchecked"):
            _show_finding(finding)
    for note in report.notes:
        click.echo(f"{_printable(report.file)}: {click.style('note', fg='cyan', bold=True)}: {_printable(note)}")
    if with_counts:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in report.counts.items() if count)
        click.echo(f"{_printable(report.file)}: {counts or 'no steps were found'}")


def _show_finding(finding: Finding) -> None:
    colour = _COLOURS[finding.verdict]
    place = click.style(f"{_printable(finding.file)}:{finding.line}:{finding.column}:", bold=True)
    click.echo(f"{place} {click.style(finding.verdict, fg=colour, bold=True)}: {_printable(finding.message)}")
    if finding.verdict in ("wrong", "unchecked"):
        start = max(0, min(finding.column - _SHOWN // 2, len(finding.source) - _SHOWN))
        line = "…" * (start > 0) + finding.source[start : start + _SHOWN] + "…" * (len(finding.source) > start + _SHOWN)
        click.echo(f"{finding.line:>5} | {_printable(line)}")
        click.echo(
            f"      | {' ' * (finding.column - 1 - start + (start > 0))}{click.style('^', fg=colour, bold=True)}"
        )


def _summarise(files: list[Path], outcomes: list[Report | InputError], strict: bool) -> None:
    width = max(len(str(file)) for file in files)
    click.echo(click.style(f"\n{'file':<{width}}  verified  wrong  unchecked  result", bold=True))
    for file, outcome in zip(files, outcomes, strict=True):
        name = f"{_printable(str(file)):<{width}}"
        if isinstance(outcome, InputError):
            click.echo(f"{name}  {'':>26}  {click.style('not read', fg='red')}")
            continue
        counts, status = outcome.counts, outcome.status(strict)
        verified = counts["proved"] + counts["tested"]
        slips = ", ".join(f"line {f.line}" + f" ({f.slip})" * bool(f.slip) for f in outcome.wrong[:3])
        result = click.style(
            slips or ("fine" if status == FINE else "needs reading"),
            fg={FINE: "green", WRONG: "red"}.get(status, "yellow"),
        )
        click.echo(f"{name}  {verified:>8}  {counts['wrong']:>5}  {counts['unchecked']:>9}  {result}")
