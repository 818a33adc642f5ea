"""The checker and the layout share their tokens, their grouping and their table of commands."""

import pytest

from symlik.latex import commands
from symlik.latex.layout.plain import plain
from symlik.latex.layout.tree import Unreadable, parse, source
from symlik.latex.reading.spelling import standardise
from symlik.latex.tokens import as_typed, cells, joined


def read(formula):
    return [token.text for token in standardise(as_typed(formula))]


@pytest.mark.parametrize("name", sorted(commands.NAMED_LETTERS))
def test_a_letter_that_is_shown_is_read_back(name):
    assert read(plain(f"\\{name}")) == [f"\\{name}"]


@pytest.mark.parametrize(
    ("formula", "shown", "usual"),
    [
        (r"a \leqslant b", "a ≤ b", r"a \le b"),
        (r"\dfrac{1}{n} \times \widehat{p}", "(1/n) × p̂", r"\frac{1}{n} \cdot \hat{p}"),
        (r"\textbf{if } \ln\varphi", "if ln φ", r"\text{if } \log\phi"),
    ],
)
def test_a_synonym_keeps_its_look_and_is_read_as_the_usual_command(formula, shown, usual):
    assert plain(formula) == shown
    assert read(formula) == read(usual)


def test_cells_are_parted_only_outside_groups_and_environments():
    body = r"a & {b & c} \\ \begin{cases} d \\ e \end{cases} & f"
    found = [[joined(cell).strip() for cell in row] for row in cells(as_typed(body))]
    assert found == [["a", "{b & c}"], [r"\begin{cases} d \\ e \end{cases}", "f"]]


def test_a_tree_keeps_the_formula_as_it_was_typed():
    formula = "\\frac{ a }{b}  +\n\\text{ and } x_i^2"
    assert source(parse(formula)) == formula


@pytest.mark.parametrize(
    "formula",
    [
        "{a",
        "a}",
        "a % b",
        r"\text{50%}",
        r"\text{a {b}}",
        r"\input{a}",
        r"\verb|a|",
        r"\cfrac{1}{2}",
        r"\begin{ cases } a \end{ cases }",
        r"\begin{cases} a \end{matrix}",
        r"\begin{cases} a",
        "{" * 200 + "}" * 200,
    ],
)
def test_what_is_malformed_or_only_read_is_not_laid_out(formula):
    with pytest.raises(Unreadable):
        parse(formula)
