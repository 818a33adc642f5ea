"""The write-up of every problem in tests/cases/, at both levels of detail and in every format."""

import tomllib
from functools import cache
from pathlib import Path

import pytest

import symlik
from symlik.writeup.document import Document
from symlik.writeup.formats import to_dict, to_latex, to_markdown, to_text
from tests.writeup.pages import PLAIN_ARTICLE, katex_failures, needs_tex, overfull

FILES = sorted(path for path in (Path(__file__).parents[1] / "cases").glob("*.toml"))
for_each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)


@cache
def write_ups(path):
    cases = tomllib.loads(path.read_text(encoding="utf-8"))["case"]
    results = [symlik.derive(case["problem"]) for case in cases]
    return Document(blocks=tuple(b for r in results for detail in ("brief", "full") for b in r.document(detail).blocks))


@needs_tex
@for_each_file
def test_no_line_passes_the_margin(path):
    assert overfull(to_latex(write_ups(path), standalone=True)) == []
    assert overfull(PLAIN_ARTICLE % to_latex(write_ups(path))) == []


@for_each_file
def test_the_markdown_renders_in_katex(path):
    assert katex_failures(to_markdown(write_ups(path))) == []


@for_each_file
def test_no_latex_is_left_in_the_plain_text(path):
    assert "\\" not in to_text(write_ups(path))
    assert to_dict(write_ups(path))["blocks"]
