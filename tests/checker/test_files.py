"""Macros, \\input, limits, the command and the pytest plugin."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import symlik
from symlik.cli import cli
from tests.checker import marked

RIGHT, WRONG, OPEN = "$A = 1 + 1 = 2$\n", "Text.\n$A = 1 + 1 = 3$\n", "$A = 1 + 1 = 2 = \\unknown$\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
        return name

    return written


def run(*arguments):
    return CliRunner().invoke(cli, ["check", *arguments], catch_exceptions=False)


@pytest.mark.parametrize(
    "preamble",
    [
        r"\newcommand{\half}[1]{\frac{#1}{2}}",
        r"\newcommand*\half[2][2]{\frac{#2}{#1}}",
        r"\def\half#1{{#1 \over 2}}",
        r"\def\twice#1{#1/2} \let\half\twice",
        r"\let\old\frac \renewcommand{\frac}{\old} \def\half#1{\frac{#1}2}",
        r"\input{parts/macros}",
        r"\usepackage{amsmath,course}",
    ],
)
def test_macros(preamble, write):
    write("parts/macros.tex", r"\def\half#1{0.5 \cdot #1}")
    write("course.sty", r"\RequirePackage{amsmath} \def\half#1{#1/2}")
    report = symlik.check(write("a.tex", preamble + "\n$\\half{6} = 3$\n$\\half{6} = 4$"))
    assert [(finding.line, finding.verdict) for finding in report.findings] == [(2, "proved"), (3, "wrong")]


def test_a_finding_names_the_included_file(write):
    write("parts/b.tex", WRONG)
    (finding,) = symlik.check(write("a.tex", "\\input parts/b \n" + RIGHT)).wrong
    assert (Path(finding.file).name, finding.line, finding.source[finding.column - 1]) == ("b.tex", 2, "=")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", "% $1 = 2$\n\\iffalse $1 = 2$ \\fi \\verb|$1 = 2$| \\begin{verbatim}$1 = 2$\\end{verbatim} 5\\$"),
        ("a.md", "---\nx: $1 = 2$\n---\n`$1 = 2$` <!-- $1 = 2$ -->\n```r\n$1 = 2$\n```\nFrom $1 = cheap to $2.\n"),
    ],
)
def test_what_is_not_mathematics(name, text, write):
    assert [finding.verdict for finding in symlik.check(write(name, text + "\n\n$2 + 2 = 4$")).findings] == ["proved"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("in/a.tex", r"\input{../secret}", "a.tex:1: .* outside the document's folder"),
        ("in/a.tex", r"\input{link}", "outside the document's folder"),
        ("in/a.tex", '% symlik: model = "k ~ Poisson(r)"\n% symlik: data = "../secret.tex"', "outside the document's"),
        ("a.tex", r"\input{missing}", "no such file"),
        ("a.tex", r"\input{a}", "includes itself"),
        ("a.tex", "\n" + r"\def\a{\a} $\a$", r"a.tex:2: the macro \\a expands without end"),
        ("a.tex", r"\def\a#1{\a{#1#1}} $\a x$", "expands without end"),
        (
            "a.tex",
            "".join(rf"\def\{'m' * (k + 1)}{{\{'m' * (k + 2)}\{'m' * (k + 2)}}}" for k in range(30)) + r"$\m$",
            "without end",
        ),
        ("a.tex", "\n$x = 1\n\nText.", r"a.tex:2: this \$ is never closed"),
        ("a.tex", r"\begin{align} x = 1", "never ended"),
        ("a.md", "$$x = 1", "never closed"),
        ("a.tex", '% symlik: model = "k ~ Poison(r)"\n% symlik: estimate = "r"', "a.tex:1: .*(?s:.*)Poisson"),
        ("a.tex", " \n", "empty"),
        ("a.tex", RIGHT.encode("utf-16"), "not UTF-8"),
        ("a.pdf", RIGHT, "not a LaTeX or Markdown file"),
        ("a.tex", "x" * 5_000_001, "larger than"),
    ],
    ids=range(16),
)
def test_bad_input(name, text, words, write):
    write("secret.tex", RIGHT)
    Path(write("in/other.tex", "")).with_name("link.tex").symlink_to(Path("secret.tex").resolve())
    result = run(write(name, text))
    assert result.exit_code == 2
    assert re.search(words, result.stderr)


@pytest.mark.parametrize(
    "formula",
    [
        "(" * 20_000 + "1" + ")" * 20_000,
        "{" * 2000 + "1" + "}" * 2000,
        "9^{9^{9^9}}",
        "999999999!",
        "1" * 4000,
        r"\log" * 900 + "2",
        r"\text{}",
        r"\sum_{k=1}^{10^{12}} \sqrt k",
    ],
    ids=range(8),
)
def test_a_formula_beyond_the_limits_is_not_approved(formula, write):
    report = symlik.check(write("a.tex", f"$A = {formula} = 7$"))
    assert report.findings[-1].verdict in ("unchecked", "wrong", "given")


def test_damaged_documents_never_crash(write):
    chance = random.Random(3)
    documents = marked.documents(Path(__file__).parent / "corpus" / "homework.txt")
    for name, text in chance.choices(documents, k=16):
        pieces = re.findall(r"\\[a-zA-Z]+|.", marked.written(text), re.DOTALL)
        for _ in range(4):
            pieces[chance.randrange(len(pieces))] = chance.choice(pieces)
        assert run(write(name, "".join(pieces))).exit_code in range(4)


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (RIGHT, [], 0),
        (WRONG, [], 1),
        (OPEN, [], 0),
        (OPEN, ["--strict"], 3),
        (r"$1 = \unknown$", [], 3),
        ("Text.", [], 3),
    ],
)
def test_exit_status(text, options, status, write):
    assert run(write("a.tex", text), *options).exit_code == status


def test_a_message_points_at_the_sign(write):
    assert run(write("a.tex", WRONG)).stdout.splitlines()[:3] == [
        "a.tex:2:12: wrong: the left side is 2, but the right side is 3",
        "    2 | $A = 1 + 1 = 3$",
        "      |            ^",
    ]


def test_a_folder_is_summarised_and_a_bad_file_stops_nothing(write):
    for name, text in {"ann.tex": RIGHT, "bob.md": WRONG, "cy.tex": "$x", "di.tex": RIGHT}.items():
        write(f"class/{name}", text)
    result = run("class", "--format", "json", "--jobs", "2")
    assert [entry["status"] for entry in json.loads(result.stdout)] == [0, 1, 2, 0]
    assert re.search(r"bob.md +0 +1 +0 +line 2", run("class", "--jobs", "1").stdout)


def test_a_problem_from_outside_overrides_the_comments(write):
    write("a.tex", '% symlik: model = "k ~ Poisson(p)"\n% symlik: estimate = "p"\nSo $\\hat p = 1/k$.')
    write("p.toml", 'model = "k ~ Geometric(p)"\nestimate = "p"')
    assert (run("a.tex").exit_code, run("a.tex", "--problem", "p.toml").exit_code) == (1, 0)


def test_the_pytest_plugin_collects_documents_only_when_asked(write, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    write("right.tex", RIGHT), write("wrong.md", WRONG)
    write("test_cost.py", "import sys\ndef test_cost():\n    assert 'symlik.checker' not in sys.modules\n")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "symlik.pytest_plugin"]
    assert "1 passed" in subprocess.run(command, capture_output=True, text=True).stdout
    asked = subprocess.run([*command, "--symlik", "right.tex", "wrong.md"], capture_output=True, text=True).stdout
    assert "wrong.md:2: wrong" in asked
    assert "1 failed, 1 passed" in asked
