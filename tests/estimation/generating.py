"""Random one-parameter models, judged by brute force on a log-likelihood that is written out here a second time.

python -m tests.estimation.generating 2000    runs that many, and prints the disagreements and the share unproved.
"""

import math
import random
import sys
from collections import Counter
from dataclasses import dataclass
from functools import partial
from math import exp, inf, lgamma, log, sqrt

import symlik


def xlog(c, u):
    """log u^c, with 0^0 = 1."""
    return 0.0 if c == 0 else c * log(u) if u > 0 else -inf if c > 0 else math.nan


def within(holds, value):
    return value() if holds else -inf


COUNTS, POSITIVE, REAL, UNIT = (
    [0, 0, 1, 1, 2, 3, 5],
    [0.25, 0.5, 1, 1, 2, 3.5],
    [-2, -0.5, 0, 0, 1, 1, 3],
    [0.1, 0.5, 0.8],
)
CLOSED_UNIT, OPEN_UNIT = (lambda u: 0 <= u <= 1), (lambda u: 0 < u <= 1)
ANYWHERE, ABOVE_0, FROM_0 = (lambda u: True), (lambda u: u > 0), (lambda u: u >= 0)

# The statement with {} for its argument u, u's range, the log-density up to a constant, and values to observe.
FAMILIES = [
    ("Bernoulli({})", CLOSED_UNIT, lambda x, u: xlog(x, u) + xlog(1 - x, 1 - u), [0, 1]),
    ("Binomial(5, {})", CLOSED_UNIT, lambda x, u: xlog(x, u) + xlog(5 - x, 1 - u), COUNTS),
    ("Geometric({})", OPEN_UNIT, lambda x, u: log(u) + xlog(x - 1, 1 - u), [1, 1, 2, 4]),
    ("NegativeBinomial(3, {})", OPEN_UNIT, lambda x, u: 3 * log(u) + xlog(x, 1 - u), COUNTS),
    ("Poisson({})", FROM_0, lambda x, u: xlog(x, u) - u, COUNTS),
    (
        "Table(0: ({0})/2, 1: 1/2, 2: (1 - ({0}))/2)",
        CLOSED_UNIT,
        lambda x, u: xlog(x == 0, u) + xlog(x == 2, 1 - u),
        [0, 1, 2],
    ),
    ("Normal({}, 1)", ANYWHERE, lambda x, u: -((x - u) ** 2) / 2, REAL),
    ("Normal(1, sd={})", ABOVE_0, lambda x, u: -log(u) - ((x - 1) / u) ** 2 / 2, REAL),
    ("Normal(0, variance={})", ABOVE_0, lambda x, u: -log(u) / 2 - x * x / (2 * u), REAL),
    ("Exponential(rate={})", ABOVE_0, lambda x, u: log(u) - u * x, POSITIVE),
    ("Exponential(mean={})", ABOVE_0, lambda x, u: -log(u) - x / u, POSITIVE),
    ("Gamma(3, scale={})", ABOVE_0, lambda x, u: -3 * log(u) - x / u, POSITIVE),
    ("Gamma({}, rate=1)", ABOVE_0, lambda x, u: u * log(x) - lgamma(u), POSITIVE),
    ("Rayleigh({})", ABOVE_0, lambda x, u: -2 * log(u) - (x / u) ** 2 / 2, POSITIVE),
    ("Weibull(3, {})", ABOVE_0, lambda x, u: -3 * log(u) - (x / u) ** 3, POSITIVE),
    ("LogNormal({}, 1)", ANYWHERE, lambda x, u: -((log(x) - u) ** 2) / 2, POSITIVE),
    ("Laplace({}, 1)", ANYWHERE, lambda x, u: -abs(x - u), REAL),
    ("Laplace(0, {})", ABOVE_0, lambda x, u: -log(u) - abs(x) / u, REAL),
    ("Cauchy({}, 1)", ANYWHERE, lambda x, u: -log(1 + (x - u) ** 2), REAL),
    ("Beta({}, 1)", ABOVE_0, lambda x, u: log(u) + u * log(x), UNIT),
    ("Pareto(1, {})", ABOVE_0, lambda x, u: log(u) - u * log(x), [1, 1, 1.5, 4]),
    ("Pareto({}, 2)", ABOVE_0, lambda x, u: within(x >= u, lambda: 2 * log(u)), POSITIVE),
    ("Uniform(0, {})", ABOVE_0, lambda x, u: within(x <= u, lambda: -log(u)), [0, *POSITIVE]),
    ("Uniform({0}, {0} + 2)", ANYWHERE, lambda x, u: within(u <= x <= u + 2, lambda: 0.0), REAL),
    ("pdf(exp({0} - x), x >= {0})", ANYWHERE, lambda x, u: within(x >= u, lambda: u), REAL),
]
MAPS = [
    *[("t", lambda t: t)] * 4,
    ("t/4", lambda t: t / 4),
    ("2*t + 1", lambda t: 2 * t + 1),
    ("1 - t", lambda t: 1 - t),
    ("t^2", lambda t: t * t),
    ("t^3", lambda t: t**3),
    ("t*(2 - t)", lambda t: t * (2 - t)),
    ("1/t", lambda t: 1 / t),
    ("t/(1 + t)", lambda t: t / (1 + t)),
    ("sqrt(t)", sqrt),
    ("abs(t)", abs),
    ("exp(t)", exp),
    ("1 - exp(-t)", lambda t: -math.expm1(-t)),
    ("1/(1 + exp(-t))", lambda t: 1 / (1 + exp(-t))),
    ("log(t)", log),
]
CONSTRAINTS = [
    *[([], ANYWHERE)] * 4,
    (["t >= 0"], FROM_0),
    (["t > 0"], ABOVE_0),
    (["t >= 1/2"], lambda t: t >= 0.5),
    (["t < 1"], lambda t: t < 1),
    (["0 <= t <= 1"], CLOSED_UNIT),
    (["1/4 <= t <= 3/4"], lambda t: 0.25 <= t <= 0.75),
    (["-1 < t <= 2"], lambda t: -1 < t <= 2),
    (["1 <= t <= 20"], lambda t: 1 <= t <= 20),
]
PRIORS = [
    *[(None, lambda t: 0.0)] * 9,
    ("Normal(1, sd=2)", lambda t: -((t - 1) ** 2) / 8),
    ("Laplace(0, 1)", lambda t: -abs(t)),
    ("Exponential(rate=2)", lambda t: within(t >= 0, lambda: -2 * t)),
    ("Gamma(3, rate=1)", lambda t: within(t >= 0, lambda: xlog(2, t) - t)),
    ("Beta(2, 3)", lambda t: within(0 <= t <= 1, lambda: xlog(1, t) + xlog(2, 1 - t))),
    ("Beta(1/2, 1)", lambda t: within(0 < t <= 1, lambda: xlog(-0.5, t))),
    ("Uniform(0, 2)", lambda t: within(0 <= t <= 2, lambda: 0.0)),
]
SPECIAL = [k / 4 for k in range(-16, 81)] + [1 / 3, -1 / 3, log(2), math.e]
FAR = [sign * 1.6**k for sign in (1, -1) for k in range(-45, 50)]


@dataclass
class Model:
    problem: dict
    height: object
    datasets: list
    is_integer: bool


def model(seed):
    rng = random.Random(seed)
    (law, allowed, density, values), (text, link) = rng.choice(FAMILIES), rng.choice(MAPS)
    (assume, constraint), (prior, log_prior) = rng.choice(CONSTRAINTS), rng.choice(PRIORS)
    is_sample, is_integer = rng.random() < 0.7, prior is None and rng.random() < 0.15
    problem = {"model": f"{'x[i]' if is_sample else 'x'} ~ {law.format(text)}", "estimate": "t", "assume": assume}
    problem |= {"prior": f"t ~ {prior}"} if prior else {"integers": "t"} if is_integer else {}

    def height(t, data):
        try:
            u = link(t)
            if 0 < abs(u) < sys.float_info.min:  # too few digits are left to compare heights
                return -inf
            value = sum(density(x, u) for x in data) + log_prior(t) if constraint(t) and allowed(u) else -inf
        except (ValueError, ZeroDivisionError, OverflowError):
            return -inf
        return -inf if math.isnan(value) else value

    sizes = (1, 2, 3, 6) if is_sample else (1, 1, 1)
    datasets = [rng.choices(values, k=size) for size in sizes] + [[rng.choice(values)] * sizes[-1]]
    return Model(problem, height, datasets, is_integer)


def brute_force(f, is_integer):
    """(height, t) over a wide grid, with the best few points refined."""
    if is_integer:
        return sorted((f(t), t) for t in {*range(-300, 301), *map(round, FAR)})
    grid = sorted({*FAR, *[k / 32 for k in range(-256, 257)], *[p + d for p in SPECIAL for d in (0, 1e-9, -1e-9)]})
    found = [(f(t), t) for t in grid]
    for _, start in sorted(found)[-3:]:
        step = 0.3 * max(abs(start), 0.1)
        for _ in range(120):
            best = max((f(t), t) for t in (start - step, start + step))
            start, step = (best[1], step) if best[0] > f(start) else (start, step / 2)
        found.append((f(start), start))
    return sorted(found)


def near(f, t):
    """A float that is rounded off an end of the domain may fall just outside it."""
    return max(f(t * (1 + nudge)) for nudge in (0, 1e-15, -1e-15, 1e-13, -1e-13))


def is_at_an_open_end(f, t, is_integer):
    """Far out, or beside a point that is excluded."""
    beside = [] if is_integer else [t + 2e-8, t - 2e-8, round(4 * t) / 4 if abs(t - round(4 * t) / 4) < 1e-7 else t]
    return abs(t) > 25 or any(f(other) == -inf for other in beside)


def disagreement(case, result, data):
    """Why the answer on these data is wrong, or None. Far out, doubles cannot tell exp(-t) from 0, and say nothing."""
    f = partial(case.height, data=data)
    grid = brute_force(f, case.is_integer)
    best = grid[-1][0]
    try:
        if result is None:
            raise symlik.InputError
        found = result.at(x=data if "[i]" in case.problem["model"] else data[0])
        outcome = found.outcome
    except symlik.InputError:
        return next((f"refused, but t = {t} is possible" for h, t in grid if h > -inf and abs(t) < 25), None)
    if outcome == "none":
        edge = max((h for h, t in grid if is_at_an_open_end(f, t, case.is_integer)), default=-inf)
        return None if edge >= best - 1e-4 > -inf else f"no estimate, but the best is {grid[-1]}"
    points = [float(point["t"]) for point in found.maximisers]
    if found.ties:
        low, high = (max(min(float(end), 1e3), -1e3) for end in found.ties["t"])
        inside = [low + (high - low) / 3, high - (high - low) / 3]
        points += [points[0] + 1 if points[0] < high else points[0] - 1] if case.is_integer else inside
    if best == -inf:  # the likelihood is positive at isolated points at most, which no grid of doubles meets
        return None
    if any(near(f, t) == -inf or near(f, t) < best - 1e-7 * (1 + abs(best)) for t in points):
        return f"{points} is not as high as {grid[-1]}"
    if outcome == "several":
        return "several are claimed, but one is given" if len(set(points)) < 2 else None
    tied = [
        t for h, t in grid if h >= best - 1e-13 and abs(t - points[0]) > 0.03 * (1 + abs(points[0])) and abs(t) < 12
    ]
    rivals = [t for t in tied if t in SPECIAL or not is_at_an_open_end(f, t, case.is_integer)]
    return f"{points} is called unique, but {rivals[0]} ties" if rivals else None


def judge(seed):
    """("proved" | "unproved" | "refused", the disagreements, the number of data sets left unsolved)."""
    case = model(seed)
    try:
        result = symlik.derive(case.problem)
        result.to_latex()
    except symlik.InputError as error:
        if "narrow `assume`" in str(error):  # a formula that is no distribution somewhere in the stated space
            return "refused", [], 0
        result = None
    faults, unsolved = [], 0
    for data in case.datasets:
        try:
            if why := disagreement(case, result, data):
                faults.append(f"seed {seed}: {case.problem} at {data}: {why}")
        except symlik.Unsolved:
            unsolved += 1
    return result.status if result else "refused", faults, unsolved


if __name__ == "__main__":
    tally = Counter()
    first, count = int(sys.argv[2]) if sys.argv[2:] else 0, int(sys.argv[1])
    for seed in range(first, first + count):
        status, faults, unsolved = judge(seed)
        tally.update({status: 1, "disagreements": len(faults), "data sets": len(model(seed).datasets)})
        tally["data sets unsolved under a proof"] += unsolved * (status == "proved")
        for fault in faults[:1]:
            print(fault, flush=True)
    print(dict(tally))
