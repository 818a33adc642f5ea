"""Random models in two or three coupled parameters, and their log-likelihoods written out a second time in NumPy.

Each statement brings in one more parameter, through a link that may use the earlier ones. A log-likelihood takes a
`margin`, by which every strict inequality has to hold, so that a judge can tell a maximum from a supremum.
"""

import random
import re
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, xlogy

COUNTS, POSITIVE, REAL = [0, 0, 1, 2, 3, 5], [0.25, 0.5, 1, 1, 2, 3.5], [-2, -0.5, 0, 0, 1, 1, 3]
ROUNDING = 1e-13


def at_least(u, low):
    return u >= low - ROUNDING


def unit(u):
    return at_least(u, 0) & at_least(1, u)


def powers(c, u):
    return xlogy(c, np.maximum(u, 0))


# The statement, the kind of its argument, (where it is a distribution, its log-density), and values to observe.
FAMILIES = [
    *[("Binomial(5, {})", "chance", lambda x, u, m: (unit(u), powers(x, u) + powers(5 - x, 1 - u)), [*COUNTS, 5])] * 3,
    ("Bernoulli({})", "chance", lambda x, u, m: (unit(u), powers(x, u) + powers(1 - x, 1 - u)), [0, 1]),
    ("Geometric({})", "chance", lambda x, u, m: (unit(u) & (u > m), np.log(u) + powers(x - 1, 1 - u)), [1, 1, 2, 4]),
    *[("Poisson({})", "size", lambda x, u, m: (at_least(u, 0), powers(x, u) - u), COUNTS)] * 4,
    ("Exponential(rate={})", "size", lambda x, u, m: (u > m, np.log(u) - u * x), POSITIVE),
    ("Exponential(mean={})", "size", lambda x, u, m: (u > m, -np.log(u) - x / u), POSITIVE),
    ("Normal(0, variance={})", "size", lambda x, u, m: (u > m, -np.log(u) / 2 - x * x / (2 * u)), REAL),
    ("Uniform(0, {})", "size", lambda x, u, m: ((u > m) & at_least(u, x), -np.log(u)), [0, *POSITIVE]),
    *[("Normal({}, 1)", "place", lambda x, u, m: (np.isfinite(u), -((x - u) ** 2) / 2), REAL)] * 3,
    ("Laplace({}, 1)", "place", lambda x, u, m: (np.isfinite(u), -np.abs(x - u)), REAL),
]
# In the new parameter t, an earlier one u, and another v.
FIRST = {"chance": ["t"] * 5 + ["1 - t", "t/2", "min(t, 1)"], "size": ["t"] * 5 + ["2*t", "max(t, 0)"], "place": ["t"]}
LINKS = {
    "chance": ["u*t"] * 3 + ["t", "(1 - u)*t", "u + t", "u*v*t", "min(u, t)", "max(u, t)", "min(u*t, 1)", "u/t"],
    "size": ["u*t"] * 3 + ["t", "u + t", "u + t", "u*v*t", "u/t", "max(u, t)", "min(u, t)", "max(t - u, 0)"],
    "place": ["u + t"] * 2 + ["t", "t - u", "u*t", "u + v + t", "max(u, t)", "min(u, t)"],
}
WITH_COVARIATE = {"size": ["{}*s[i]"], "place": ["{}*s[i]", "{} + s[i]"], "chance": ["{}*s[i]/2"]}
# Statements that bring in two parameters at once, with the names that they observe.
PAIRS = [
    ("{x}[i] ~ Normal(u, sd=t)", lambda x, u, t, s, m: (t > m, -np.log(t) - ((x - u) / t) ** 2 / 2), REAL),
    ("{x}[i] ~ Laplace(u, t)", lambda x, u, t, s, m: (t > m, -np.log(t) - np.abs(x - u) / t), REAL),
    ("{x}[i] ~ Normal(u + t*s[i], 1)", lambda x, u, t, s, m: (t == t, -((x - u - t * s) ** 2) / 2), REAL),
    (
        "{x}[i] ~ Uniform(u, t)",
        lambda x, u, t, s, m: ((t - u > m) & at_least(x, u) & at_least(t, x), -np.log(t - u)),
        REAL,
    ),
    (
        "{x}[i] ~ Table(0: u, 1: (1 - u)*t, 2: (1 - u)*(1 - t))",
        lambda x, u, t, s, m: (
            at_least(u, 0) & at_least((1 - u) * t, 0) & at_least((1 - u) * (1 - t), 0),
            powers(1, [u, (1 - u) * t, (1 - u) * (1 - t)][x]),
        ),
        [0, 1, 2],
    ),
    (
        "{x}[i] ~ Pareto(u, t)",
        lambda x, u, t, s, m: ((u > m) & (t > m) & at_least(x, u), np.log(t) + t * np.log(u / x)),
        POSITIVE,
    ),
]
CONSTRAINTS = [
    ("t > 0", lambda t, u, m: t > m),
    ("t >= 0", lambda t, u, m: t >= 0),
    ("0 <= t <= 1", lambda t, u, m: (t >= 0) & (t <= 1)),
    ("1/2 <= t <= 2", lambda t, u, m: (t >= 0.5) & (t <= 2)),
    ("t >= u", lambda t, u, m: at_least(t, u)),
    ("t + u <= 1", lambda t, u, m: at_least(1, t + u)),
]
# The law, (its support, its log-density), and its values if they are few.
PRIORS = [
    ("Normal(1, sd=2)", lambda t: (t == t, -((t - 1) ** 2) / 8), None),
    ("Gamma(3, rate=1)", lambda t: (t >= 0, powers(2, t) - t), None),
    ("Exponential(rate=2)", lambda t: (t >= 0, -2 * t), None),
    ("Beta(2, 3)", lambda t: ((t >= 0) & (t <= 1), powers(1, t) + powers(2, 1 - t)), None),
    ("Uniform(0, 2)", lambda t: ((t >= 0) & (t <= 2), 0 * t), None),
    ("Uniform(1/4, 3/4)", lambda t: ((t >= 0.25) & (t <= 0.75), 0 * t), None),
    ("Table(0: 1/2, 1: 1/2)", lambda t: (t == t, 0 * t), [0, 1]),
    ("Table(1/2: 1/4, 1: 3/4)", lambda t: (t == t, np.log(t - 0.25)), [0.5, 1]),
    ("Binomial(2, 1/3)", lambda t: (t == t, -t * np.log(2) - gammaln(t + 1) - gammaln(3 - t)), [0, 1, 2]),
]


@dataclass
class Model:
    problem: dict
    parts: list  # functions of (the parameters, the data, the margin) to (allowed, log-density)
    few: dict  # the values of each discrete parameter
    datasets: list

    @property
    def names(self):
        return self.problem["estimate"]

    def height(self, points, data, margin=0.0):
        """The parameters lie along the last axis."""
        values = dict(zip(self.names, np.moveaxis(points, -1, 0), strict=True))
        allowed, total = True, 0.0
        with np.errstate(all="ignore"):
            for own, term in (found for part in self.parts for found in part(values, data, margin)):
                allowed, total = allowed & own, total + term
        for name, few in self.few.items():
            allowed = allowed & np.isin(values[name], few)
        return np.where(allowed & ~np.isnan(total), total, -np.inf)


def renamed(text, roles):
    return re.sub(r"\b[tuv]\b", lambda match: roles[match[0]], text)


def rows(data, x):
    values = data[x] if isinstance(data[x], list) else [data[x]]
    return zip(values, data.get("s", [0] * len(values)), strict=False)


def through_a_link(x, link, density):
    code = compile(link.replace("s[i]", "s"), "link", "eval")
    divisors = [name for name in "abc" if f"/{name}" in link]

    def part(values, data, margin):
        yield from ((np.abs(values[name]) > margin, 0.0) for name in divisors)
        for seen, s in rows(data, x):
            yield density(seen, eval(code, {"max": np.maximum, "min": np.minimum, "s": s}, values), margin)

    return part


def of_a_pair(x, density):
    return lambda values, data, m: (density(seen, values["a"], values["b"], s, m) for seen, s in rows(data, x))


def model(seed):
    rng = random.Random(seed)
    names = list("abc"[: rng.choice([2, 2, 3])])
    statements, parts, pools, done = [], [], {}, 0
    if rng.random() < 0.2:
        text, density, pools["w"] = rng.choice(PAIRS)
        statements, parts, done = [renamed(text, {"u": "a", "t": "b"}).format(x="w")], [of_a_pair("w", density)], 2
    extra = [rng.choice(names[1:])] * (rng.random() < 0.12)
    for x, name in zip("xyzk", names[done:] + extra, strict=False):
        law, kind, density, pools[x] = rng.choice(FAMILIES)
        earlier = names[: names.index(name)]
        links = [link for link in (LINKS if earlier else FIRST)[kind] if "v" not in link or len(earlier) == 2]
        link = renamed(rng.choice(links), dict(zip("tuv", [name, *rng.sample(earlier, len(earlier))], strict=False)))
        is_sample = rng.random() < 0.45
        if is_sample and law[:3] in ("Poi", "Ber") + ("Nor",) * (kind == "place") and rng.random() < 0.3:
            link = rng.choice(WITH_COVARIATE[kind]).format(f"({link})")
        statements.append(f"{x}{'[i]' * is_sample} ~ {law.format(link)}")
        parts.append(through_a_link(x, link, density))
    problem, few = {"model": statements, "estimate": names, "assume": []}, {}
    for position, name in enumerate(names):
        other = names[position - 1]
        if rng.random() < 0.25:
            text, holds = rng.choice(CONSTRAINTS[: 6 if position else 4])
            problem["assume"].append(renamed(text, {"t": name, "u": other}))
            parts.append(lambda v, data, m, holds=holds, t=name, u=other: [(holds(v[t], v[u], m), 0.0)])
        elif rng.random() < 0.12:
            law, density, values = rng.choice(PRIORS)
            problem.setdefault("prior", []).append(f"{name} ~ {law}")
            parts.append(lambda v, data, m, density=density, t=name: [density(v[t])])
            few |= {name: values} if values else {}
    text = " ".join(statements)
    if "s[i]" in text:
        pools["s"] = [0, 0, 1, 2]
        problem["assume"].append("0 <= s[i] <= 2")
    return Model(problem, parts, few, [dataset(rng, pools, text, style) for style in range(6)])


def dataset(rng, pools, text, style):
    """Every other one has each observation at an end of its range, or all its values equal."""
    size, data = rng.choice([1, 2, 3, 4]), {}
    for name, pool in pools.items():
        own = [rng.choice([min(pool), max(pool), rng.choice(pool)])] if style % 2 else pool
        data[name] = rng.choices(own, k=size) if f"{name}[i]" in text else rng.choice(own)
    return data
