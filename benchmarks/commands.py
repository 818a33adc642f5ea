"""Whole processes: start-up, and long samples read from CSV files."""

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import SYMLIK, process, table

_ON_DATA = {
    "mean and variance": ["estimate", "x[i] ~ Normal(mu, variance=v)", "--for", "mu,v"],
    "sum of log x, and a root": ["estimate", "x[i] ~ Gamma(a, rate=r)", "--for", "a,r"],
    "sums of log x and its square": ["estimate", "x[i] ~ LogNormal(mu, sigma)", "--for", "mu,sigma"],
    "sum of 1/x": ["estimate", "x[i] ~ InverseGaussian(mu, lambda)", "--for", "mu,lambda"],
    "median": ["estimate", "x[i] ~ Laplace(mu, b)", "--for", "mu,b"],
    "decision": ["decide", "--h1", "x[i] ~ Gamma(3, rate=1)", "--h0", "x[i] ~ Gamma(2, rate=1)"],
}


def start() -> None:
    commands = {
        "import sympy": [sys.executable, "-c", "import sympy"],
        "symlik --help": [*SYMLIK, "--help"],
        "symlik estimate": [*SYMLIK, "estimate", "k ~ Geometric(p)", "--for", "p"],
        "symlik decide": [*SYMLIK, "decide", "--h1", "k ~ Poisson(6)", "--h0", "k ~ Poisson(2)"],
    }
    table(["command", "s", "MB"], ([name, *process(command, runs=7)] for name, command in commands.items()))


def data() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rng = random.Random(0)
        files = [Path(folder, f"{size}.csv") for size in (100_000, 1_000_000)]
        for path in files:
            with path.open("w") as file:
                file.write("x\n")
                file.writelines(f"{rng.gammavariate(2.5, 1) + 1e-6:.6f}\n" for _ in range(int(path.stem)))

        def rows() -> Iterator[list[object]]:
            for name, words in _ON_DATA.items():
                yield [name, *[figure for path in files for figure in process([*SYMLIK, *words, "--data", path])]]

        table(["statistics", "100,000 rows: s", "MB", "1,000,000 rows: s", "MB"], rows())
