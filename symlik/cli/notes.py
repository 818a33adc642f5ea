"""`symlik notes`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from symlik.cli import BAD_INPUT, UNPROVED


@click.command("notes", no_args_is_help=True)
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("-o", "--out", type=click.Path(path_type=Path), default="build/notes", help="Default: build/notes.")
@click.option("--title", help="In place of the title in contents.txt.")
@click.option("--detail", type=click.Choice(["brief", "full"]), default="full", help="Default: full.")
@click.option("--no-figures", is_flag=True, help="Draw no figures.")
@click.option("--no-pdf", is_flag=True, help="Write only LaTeX and Markdown.")
@click.option("-j", "--jobs", type=click.IntRange(min=1), help="How many processes to use. Default: one a core.")
def command(
    folder: Path, out: Path, title: str | None, detail: Any, no_figures: bool, no_pdf: bool, jobs: int | None
) -> None:
    """Build the problems (.toml) and sections (.md, .tex) in a folder into notes.tex, notes.md and notes.pdf.

    Files come in the order of the folder's contents.txt, and otherwise by name. A bad file is named and left out.
    A file that symlik did not write, or that you have edited, is never replaced.

    \b
    Examples:
      symlik notes derivations
      symlik notes week-3 --out handouts --detail brief --title "Week 3"
    """
    from symlik.notes.building import build
    from symlik.notes.contents import read_contents
    from symlik.notes.output import Output
    from symlik.notes.typesetting import has_pdflatex

    output = Output(out)
    contents = read_contents(folder, detail, skip={(out / name).resolve() for name in output.written})
    entries = tuple(replace(entry, figures=entry.figures and not no_figures) for entry in contents.entries)
    contents = replace(contents, title=title or contents.title, entries=entries)
    with_pdf = not no_pdf and has_pdflatex()
    finished: list[Path] = []

    def report(piece: Any) -> None:
        finished.append(piece.path)
        state = " failed" if piece.error else "" if piece.is_proved else " unproved"
        click.echo(f"[{len(finished):{len(str(len(entries)))}}/{len(entries)}] {piece.path.name}{state}", err=True)
        if with_pdf and len(finished) == len(entries):
            click.echo("typesetting", err=True)

    outcome = build(contents, output, with_pdf, jobs, report)
    unproved = [piece.path for piece in outcome.pieces if not piece.is_proved]
    messages = [f"note: {report}" for piece in outcome.pieces for report in piece.reports]
    messages += [f"warning: {warning}" for piece in outcome.pieces for warning in piece.warnings]
    messages += [f"unproved: {path}: its write-up ends at the claim that could not be shown" for path in unproved]
    messages += [f"error: {error}" for error in outcome.errors]
    messages += ["There is no PDF, since pdflatex is not installed."] * (not no_pdf and not with_pdf)
    for message in messages:
        click.echo(message, err=True)
    for path in outcome.written:
        click.echo(f"wrote {path}")
    if outcome.errors or unproved:
        raise click.exceptions.Exit(BAD_INPUT if outcome.errors else UNPROVED)
