"""Runs every example in README.md and docs/, from a copy of the project's root.

A `python` block is executed, or is a doctest if it has prompts; the blocks of a page share their names. In a `console`
block each `$ symlik ...` line is run, and the lines under it must occur in its output, in order; `...` skips any text.
A block whose first line is a comment such as `# coin.toml` is saved under that name first.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from symlik.cli import cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^(`{3,})(\w*)[^\n]*\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|%|<!--) *([\w-]+\.(?:toml|tex|md|csv))(?: *-->)?\n")


def squeezed(text):
    return " ".join(text.split())


def run_python(source, namespace, place):
    if not source.startswith(">>>"):
        exec(compile(source, place, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(source, namespace, place, place, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(test, clear_globs=False).failed == 0, place
    namespace.update(test.globs)


def run_command(command, shown, place):
    words = shlex.split(command, comments=True)
    end = next((k for k, word in enumerate(words) if word in (">", "|", "&&")), len(words))
    result = CliRunner().invoke(cli, words[1:end], catch_exceptions=False)
    if words[end : end + 1] == [">"]:
        Path(words[end + 1]).write_text(result.stdout, encoding="utf-8")
    shows_failure = re.search(r"error|wrong|unproved|unchecked", shown)
    assert result.exit_code == 0 or shows_failure, f"{place}: {command}\n{result.output}"
    output, position = squeezed(result.output), 0
    for piece in map(squeezed, re.split(r"\n|\.\.\.", shown)):
        position = output.find(piece, position)
        assert position >= 0, f"{place}: `{command}` does not print `{piece}`:\n{result.output}"
        position += len(piece)


def run_console(source, place):
    for entry in re.split(r"^\$ ", source, flags=re.MULTILINE)[1:]:
        command, shown = re.fullmatch(r"((?:[^\n]*\\\n)*[^\n]*)\n(.*)", entry, re.DOTALL).groups()
        if command.startswith("symlik "):
            run_command(command.replace("\\\n", " "), shown, place)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    for folder in ("derivations", "examples", "docs"):
        if (ROOT / folder).is_dir():
            shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    text, namespace = page.read_text(encoding="utf-8"), {}
    for block in BLOCK.finditer(text):
        _, language, source = block.groups()
        place = f"{page.name}:{text.count(chr(10), 0, block.start()) + 1}"
        if named := FILE_NAME.match(source):
            Path(named[1]).write_text(source, encoding="utf-8")
        elif language in ("python", "pycon"):
            run_python(source, namespace, place)
        elif language == "console":
            run_console(source, place)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`\n]*`|\$[^$\n]*\$", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
