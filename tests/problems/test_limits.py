"""Oversized input is refused, in a process whose memory and processor time are capped."""

import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")

SCRIPT = r"""
import resource
import symlik
from symlik.problems.keys.problems import read_problem

resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
formulas = [
    "9^9^9^9", "999999999!", "1e999999999", "(p + 1)^100000", "9" * 5000,
    "(" * 20000 + "p" + ")" * 20000, "-" * 20000 + "p", "p^" * 20000 + "p", "|" * 20000 + "p", "not " * 20000,
    "√" * 20000 + "p", "p+" * 1000000, "tanh(" * 35 + "p" + ")" * 35, "*".join(["9^30000"] * 20000),
    "Sum(p^k, (k, 1, 10^9))", "Sum(" * 9 + "p^(a+b+c)" + ", (a, 1, 900), (b, 1, 900), (c, 1, 900))" * 9,
    "Product(k^k^2, (k, 1, 900))", "Product(9^30000*k, (k, 1, 3))",
]
problems = [{"likelihood": text, "estimate": "p"} for text in formulas]
problems += [
    {"model": "x ~ Gamma(10^12, rate=3*p)", "estimate": "p", "data": {"x": "9^9^9"}},
    {"model": "x ~ Gamma(10^12, rate=3)", "estimate": "p"},
    {"model": "x[i] ~ Poisson(p)", "estimate": "p", "data": {"x": ["1e999999999"]}},
    {"model": "x[i] ~ Poisson(p)", "estimate": "p", "level": 10**100000},
    {"model": "x ~ " + "Censored(" * 5000, "estimate": "p"},
]
for problem in problems:
    try:
        read_problem(problem)
    except symlik.InputError as error:
        assert len(str(error)) < 500
    else:
        raise SystemExit(f"accepted {str(problem)[:200]}")
print(len(problems), "refused")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_oversized_input_is_refused():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("23 refused\n", "")
