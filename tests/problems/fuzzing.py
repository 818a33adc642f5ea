"""Random problems, well formed and then damaged. `python -m tests.problems.fuzzing SECONDS` reads them that long."""

import random
import re
import signal
import sys
import time
import tomllib
import traceback

from symlik import InputError
from symlik.models.families import FAMILIES
from symlik.problems.formulas.vocabulary import AGGREGATES, FUNCTIONS
from symlik.problems.keys.problems import read_problem

ATOMS = [*"ppppxxaakneij0122", "x[i]", "t[i]", "t[2]", "t[j]", "x[i-1]", "x[n]", "0.5", "-1", "1/3", "pi", "λ", "oo"]
ATOMS += ["1e300", "99999", "5000", "1e-900", "sigma", "True"]
NOISE = [*"()[]{},:|!^*/+-<>=~&. √²ᵢ½−≤∈∞\n\x00é\\_", "..", " in ", " or ", " not ", "i = 1..n", "sd=", *ATOMS]
NOISE += [*FUNCTIONS, "Censored(", "Table(", "Sum("]
ODD_VALUES = [None, True, 0, -1, 2.5, float("nan"), "", " ", [], [[]], [None], {}, {"x": []}, {1: 2}, b"p", ("p", 1)]


def expression(rng, depth=3):
    if depth <= 0 or rng.random() < 0.25:
        return rng.choice(ATOMS if rng.random() < 0.25 else "pppa12")

    def part():
        return expression(rng, depth - 1)

    kind = rng.randrange(10)
    if kind < 5:
        return f"({part()}{rng.choice(['+', '-', '*', '/', '^', ' '])}{part()})"
    if kind < 7:
        name = rng.choice(list(FUNCTIONS))
        read = (lambda: condition(rng, depth - 1)) if FUNCTIONS[name].takes_conditions else part
        return f"{name}({', '.join(read() for _ in range(FUNCTIONS[name].fewest))})"
    if kind == 7:
        limits = f", ({rng.choice('ijk')}, {rng.choice('1112a')}, {rng.choice(['n', 'n', '3', '40', 'n-1', 'i'])})"
        return f"{rng.choice(list(AGGREGATES))}({part()}{rng.choice([limits, limits, ''])})"
    if kind == 8:
        return f"Piecewise(({part()}, {condition(rng, depth - 1)}), ({part()}, True))"
    return rng.choice(["|{}|", "({})!", "√({})", "-{}", "{}²"]).format(part())


def condition(rng, depth=1):
    text = f"{expression(rng, depth)} {rng.choice(['<', '<=', '>', '>=', '=', '!='])} {expression(rng, depth - 1)}"
    return f"{text} {rng.choice(['and', 'or', '|', '&'])} {condition(rng, depth - 1)}" if rng.random() < 0.2 else text


def distribution(rng):
    def part():
        return expression(rng, rng.randrange(3))

    kind = rng.randrange(8)
    if kind < 4:
        family = rng.choice(FAMILIES)
        return f"{family.name}({', '.join(f'{role}={part()}' for role in family.roles)})"
    if kind == 4:
        return f"Censored({distribution(rng)}, {part()})"
    if kind == 5:
        return f"Table(0: {part()}, {part()}: 1 - p)"
    return f"{rng.choice(['pdf', 'pmf'])}(x*{expression(rng)}, {rng.choice(['0 < x < 1', 'x > 0', condition(rng)])})"


def statement(rng, left=None):
    if left is None and rng.random() < 0.1:
        family = rng.choice(["Multinomial(n, ", "Dirichlet("])
        return f"(x, k) ~ {family}[{expression(rng, 1)}, {expression(rng, 1)}])"
    left = left or rng.choice(["x", "x[i]"])
    return f"{left} ~ {distribution(rng)}{rng.choice(['', '', ', i = 1..m', ', i = 1..3']) * ('[' in left)}"


def damaged(rng, text):
    pieces = re.findall(r"\w+|.", text)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(pieces) + 1)
        pieces[start : start + rng.randrange(3)] = rng.choices(NOISE, k=rng.randrange(3))
    return "".join(pieces)


def problem(rng):
    kind = rng.randrange(4)
    if kind == 0:
        left = rng.choice(["x", "x[i]"])
        keys = {"h1": statement(rng, left), "h0": statement(rng, left)}
        extras = {"region": condition(rng), "pi0": expression(rng, 1), "tau": expression(rng, 2)}
    else:
        keys = {"likelihood": f"p*{expression(rng, 4)}"} if kind == 1 else {"model": statement(rng)}
        keys["estimate"] = "p" if rng.random() < 0.8 else expression(rng, 1)
        extras = {"prior": statement(rng, "p"), "level": expression(rng, 1)}
    extras |= {"assume": condition(rng), "integers": rng.choice(ATOMS), "data": {"x": expression(rng, 1)}}
    keys |= {key: value for key, value in extras.items() if rng.random() < 0.2}
    key = rng.choice(list(keys))
    if rng.random() < 0.3 and isinstance(keys[key], str):
        keys[key] = damaged(rng, keys[key])
    elif rng.random() < 0.05:
        keys[rng.choice([key, "title", "show", "costs", "labels", "rule", "ties", *extras])] = rng.choice(ODD_VALUES)
    return keys


def is_accepted(keys):
    try:
        lines = read_problem(keys).toml
    except InputError:
        return False
    assert len(tomllib.loads("\n".join(lines))) == len(lines)
    return True


def main(seconds):
    def hang(*_):
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, hang)
    seed = first = int(time.time()) * 10**6
    deadline, accepted, seen = time.monotonic() + seconds, 0, set()
    while time.monotonic() < deadline:
        keys = problem(random.Random(seed := seed + 1))
        signal.setitimer(signal.ITIMER_VIRTUAL, 4)
        try:
            accepted += is_accepted(keys)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1 - isinstance(error, TimeoutError)]
            if (place := (type(error), frame.filename, frame.lineno)) not in seen:
                seen.add(place)
                print(f"{error!r:.100} at {frame.filename}:{frame.lineno}: {keys}", flush=True)
    print(f"{seed - first} problems, {accepted} accepted, {len(seen)} kinds of failure")


if __name__ == "__main__":
    main(float(sys.argv[1]))
