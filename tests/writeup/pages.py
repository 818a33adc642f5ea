"""The two outside judges of our output: pdflatex and KaTeX."""

import json
import re
import shutil
import subprocess

import pytest

from symlik.notes.typesetting import has_pdflatex, typeset

_KATEX = """
const katex = require("katex"), failures = [];
for (const [formula, displayMode] of JSON.parse(require("fs").readFileSync(0, "utf8")))
  try { katex.renderToString(formula, {displayMode, strict: "ignore"}) } catch (error) { failures.push(error.message) }
console.log(JSON.stringify(failures));
"""
_FORMULA = re.compile(r"\\.|`[^`\n]*`|\$\$(.+?)\$\$|\$((?:\\.|[^\\$])+)\$", re.DOTALL)
PLAIN_ARTICLE = "\\documentclass{article}\n\\usepackage{amsmath,amssymb}\n\\begin{document}\n%s\n\\end{document}\n"

needs_tex = pytest.mark.skipif(not has_pdflatex(), reason="pdflatex is not installed")


def overfull(source, files=None, tolerance=10):
    """The lines of a compiled document that pass the margin, and the boxes that pass the foot of the page."""
    _, log = typeset(source, files or {}, runs=1)
    lines = source.splitlines()
    found = re.findall(r"Overfull \\[hv]box \(([\d.]+)pt too \w+\)(?:.*lines? (\d+))?", log)
    return [(size, lines[max(int(at or 0) - 4, 0) : int(at or 0)]) for size, at in found if float(size) > tolerance]


def katex_failures(markdown):
    if not shutil.which("node") or subprocess.run(["node", "-e", "require('katex')"], capture_output=True).returncode:
        pytest.skip("KaTeX is not installed")
    formulas = [
        (display or inline, bool(display)) for display, inline in _FORMULA.findall(markdown) if display or inline
    ]
    assert formulas
    done = subprocess.run(
        ["node", "-e", _KATEX], input=json.dumps(formulas), capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout)
