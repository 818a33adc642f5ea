"""A second route to every decision: SciPy's distributions, the ratio evaluated directly, and summation or quadrature.

It reads the statements of the tests by itself, and shares no mathematics with symlik.
"""

import itertools
import re
from fractions import Fraction

import numpy as np
from scipy import integrate, special, stats

import symlik
from symlik.kernel.effort import budget

FAMILIES = {
    "Bernoulli": stats.bernoulli,
    "Binomial": lambda n, p: stats.binom(int(n), p),
    "Geometric": stats.geom,
    "Pascal": lambda r, p: stats.nbinom(r, p, loc=int(r)),
    "NegativeBinomial": stats.nbinom,
    "Poisson": stats.poisson,
    "DiscreteUniform": lambda a, b: stats.randint(int(a), int(b) + 1),
    "Hypergeometric": lambda *sizes: stats.hypergeom(*map(int, sizes)),
    "Normal": lambda mu, sd=None, variance=None: stats.norm(mu, sd or variance**0.5),
    "LogNormal": lambda mu, sd: stats.lognorm(sd, scale=np.exp(mu)),
    "Exponential": lambda rate=None, mean=None: stats.expon(scale=mean or 1 / rate),
    "Gamma": lambda a, rate=None, scale=None: stats.gamma(a, scale=scale or 1 / rate),
    "InverseGamma": lambda a, scale: stats.invgamma(a, scale=scale),
    "ChiSquared": stats.chi2,
    "HalfNormal": lambda sigma: stats.halfnorm(scale=sigma),
    "Uniform": lambda a, b: stats.uniform(a, b - a),
    "Beta": stats.beta,
    "Laplace": stats.laplace,
    "Logistic": stats.logistic,
    "Cauchy": stats.cauchy,
    "Rayleigh": lambda sigma: stats.rayleigh(scale=sigma),
    "Weibull": lambda k, scale: stats.weibull_min(k, scale=scale),
    "InverseGaussian": lambda mu, shape: stats.invgauss(mu / shape, scale=shape),
    "Pareto": lambda xm, alpha: stats.pareto(alpha, scale=xm),
}
FUNCTIONS = {"exp": np.exp, "log": np.log, "sqrt": np.sqrt, "abs": np.abs, "pi": np.pi, "sin": np.sin, "cos": np.cos}
FUNCTIONS |= {"factorial": special.factorial, "binomial": special.binom}
SECONDS_FOR_ERRORS = 3.0
DRAWS = 60_000
TIE = 1e-9
LOWEST = -60.0  # the level at which the search for a size ends if it has to take in ratios of 0


class Disagreement(AssertionError):
    pass


def evaluate(text, values):
    return eval(str(text).replace("^", "**"), {**FUNCTIONS, **FAMILIES, **values})


class Formula:
    """A pdf or pmf, with as much of a SciPy distribution as is needed here."""

    def __init__(self, kind, name, body, values):
        density, _, support = body.rpartition(", ") if re.search("[<>]", body) else (body, "", "")
        sides = re.split(r"\s*([<>]=?)\s*", support) if support else [name]
        sides = sides if "<" in support else sides[::-1]
        position = sides.index(name)
        self.low = evaluate(sides[0], values) if position else -np.inf
        self.high = evaluate(sides[-1], values) if position < len(sides) - 1 else np.inf
        self.formula = lambda x: evaluate(density, {**values, name: x}) + 0 * x
        self.discrete = kind == "pmf"
        if self.discrete:
            self.points = np.arange(self.low, min(self.high, self.low + 160) + 1)
            self.running = np.cumsum(self.formula(self.points))
        else:
            self.points = np.tan(np.linspace(np.arctan(self.low), np.arctan(self.high), 200_001)[1:-1])
            self.running = integrate.cumulative_trapezoid(self.formula(self.points), self.points, initial=0)

    def support(self):
        return self.low, self.high

    def logpdf(self, x):
        x = np.asarray(x, float)
        return np.where((x >= self.low) & (x <= self.high), np.log(self.formula(x)), -np.inf)

    logpmf = logpdf

    def ppf(self, q):
        if self.discrete:
            return self.points[np.minimum(np.searchsorted(self.running, q), len(self.points) - 1)]
        return np.interp(q * self.running[-1], self.running, self.points)

    def between(self, a, b):
        a, b = max(a, self.low), min(b, self.high)
        cuts = [a, *[c for c in self.ppf(np.linspace(0.1, 0.9, 5)) if a < c < b], b]
        pieces = itertools.pairwise(cuts) if a < b else ()
        return sum(integrate.quad(self.formula, *piece, epsabs=1e-12, limit=200)[0] for piece in pieces)


class Observation:
    def __init__(self, text, values):
        left, right = text.split(" ~ ")
        right, _, size = right.partition(", i = 1..")
        self.name, self.is_sample = left.split("[")[0], "[" in left
        self.size = int(evaluate(size or "n", values)) if self.is_sample else 1
        kind, body = right[:-1].split("(", 1)
        if kind == "Table":
            table = evaluate("{" + body + "}", values)
            self.law = stats.rv_discrete(values=(list(table), list(table.values())))
        else:
            self.law = Formula(kind, self.name, body, values) if kind in ("pdf", "pmf") else evaluate(right, values)
        self.discrete = kind == "pmf" or (kind != "pdf" and hasattr(getattr(self.law, "dist", self.law), "pmf"))
        self.log_density = self.law.logpmf if self.discrete else self.law.logpdf

    def between(self, a, b):
        if isinstance(self.law, Formula):
            return self.law.between(a, b)
        return self.law.sf(a) - self.law.sf(b) if self.law.cdf(a) > 0.5 else self.law.cdf(b) - self.law.cdf(a)


class Experiment:
    def __init__(self, problem, values):
        self.problem, self.values = problem, {name: float(Fraction(str(value))) for name, value in values.items()}
        texts = [[own] if isinstance(own, str) else own for own in (problem["h1"], problem["h0"])]
        self.h1, self.h0 = ([Observation(text, self.values) for text in own] for own in texts)
        self.columns = [pair for pair in zip(self.h1, self.h0, strict=True) for _ in range(pair[0].size)]

    def number(self, key):
        return float(evaluate(self.problem[key], self.values))

    @property
    def level(self):
        if "tau" in self.problem:
            return np.log(self.number("tau"))
        if "pi0" not in self.problem:
            return 0.0
        costs = [evaluate(self.problem.get("costs", {}).get(key, 1), self.values) for key in ("false_alarm", "miss")]
        return np.log(self.number("pi0") * costs[0] / ((1 - self.number("pi0")) * costs[1]))

    def logs(self, rows):
        return [sum(pair[k].log_density(rows[:, j]) for j, pair in enumerate(self.columns)) for k in (0, 1)]

    def log_ratio(self, rows):
        first, second = self.logs(rows)
        return first - second

    def wins(self, heights, level):
        is_tie = np.abs(heights - level) < (TIE if self.h1[0].discrete else 1e-13)
        return np.where(is_tie, self.problem.get("ties") == "h1", heights > level)

    def data(self, row):
        found, row = {}, [float(entry) for entry in row]
        for own in self.h1:
            taken, row = row[: own.size], row[own.size :]
            found[own.name] = taken if own.is_sample else taken[0]
        return found


def by_summation(experiment):
    """(false alarm, miss, level, observations to try, tolerance), or None if there are too many outcomes."""
    ranges = []
    for pair in experiment.columns:
        ends = [own.law.ppf(q) for own in pair for q in (1e-14, 1 - 1e-13)]
        ranges.append(np.arange(min(ends), max(ends) + 1))
    if np.prod([float(len(own)) for own in ranges]) > 300_000:
        return None
    rows = np.stack(np.meshgrid(*ranges), -1).reshape(-1, len(ranges))
    first, second = experiment.logs(rows)
    possible = np.isfinite(first) | np.isfinite(second)
    rows, heights, p1, p0 = (
        rows[possible],
        (first - second)[possible],
        np.exp(first[possible]),
        np.exp(second[possible]),
    )
    if "alpha" in experiment.problem:
        order = np.argsort(-heights)
        level = heights[order][np.argmax(np.cumsum(p0[order]) > experiment.number("alpha") + 1e-12)]
        chosen = heights > level + TIE
    else:
        level = experiment.level
        chosen = experiment.wins(heights, level)
    edges = np.flatnonzero(chosen[1:] != chosen[:-1])[:4]
    tried = np.unique([0, len(rows) // 3, len(rows) - 1, *edges, *(edges + 1)])
    return p0[chosen].sum(), p1[~chosen].sum(), list(zip(rows[tried], chosen[tried], strict=True)), 1e-9


def by_quadrature(experiment):
    ((h1, h0),) = experiment.columns
    shares = special.expit(np.linspace(-24, 24, 1201))
    ends = [end + step for own in (h1, h0) for end in own.law.support() if np.isfinite(end) for step in (-1e-12, 1e-12)]
    grid = np.unique(np.concatenate([h1.law.ppf(shares), h0.law.ppf(shares), ends]))
    heights = experiment.log_ratio(grid[:, None])
    grid, heights = grid[~np.isnan(heights)], heights[~np.isnan(heights)]

    def errors(level, wins):
        chosen = wins(heights, level)
        changes = np.flatnonzero(chosen[1:] != chosen[:-1])
        low, high = grid[changes], grid[changes + 1]
        for _ in range(3):
            points = np.linspace(low, high, 1001)
            same = wins(experiment.log_ratio(points.reshape(-1, 1)), level).reshape(points.shape) == chosen[changes]
            last = np.clip(np.argmin(same, axis=0), 1, 1000)
            low, high = (points[last - k, np.arange(len(changes))] for k in (1, 0))
        parts = list(zip([-np.inf, *low], [*low, np.inf], [chosen[0], *chosen[changes + 1]], strict=True))
        return sum(h0.between(a, b) for a, b, w in parts if w), sum(h1.between(a, b) for a, b, w in parts if not w), low

    if "alpha" in experiment.problem:
        alpha, low, high = experiment.number("alpha"), LOWEST, -LOWEST
        for _ in range(34):
            level = (low + high) / 2
            low, high = (level, high) if errors(level, np.greater)[0] > alpha else (low, level)
        size, miss, cuts = errors(high + 1e-8, np.greater)
        found, level, margin = (alpha, miss - np.exp(high) * (alpha - size)), high, 1e-5
    else:
        level, margin = experiment.level, 1e-7
        *found, cuts = errors(level, experiment.wins)
    near = [cut + side * 1e-4 * max(abs(cut), 1e-3) for cut in cuts[:6] for side in (-1, 1)]
    tried = np.array([*near, *grid[len(grid) // 3 :: len(grid) // 7]])[:, None]
    return *found, clear_of(experiment, tried, level, margin), 2e-6


def by_simulation(experiment):
    generator = np.random.default_rng(0)
    draws = [np.stack([pair[k].law.ppf(generator.random(DRAWS)) for pair in experiment.columns], 1) for k in (0, 1)]
    first, second = map(experiment.log_ratio, draws)
    tried = np.concatenate([draws[0][:4], draws[1][:4]])
    if "alpha" not in experiment.problem:
        level = experiment.level
        errors = experiment.wins(second, level).mean(), 1 - experiment.wins(first, level).mean()
        return *errors, clear_of(experiment, tried, level, 1e-7), 0.011
    alpha = experiment.number("alpha")
    low, level, high = np.quantile(second, np.clip([0.99 - alpha, 1 - alpha, 1.01 - alpha], 0, 1), method="higher")
    size, miss = (second > level + TIE).mean(), 1 - (first > level + TIE).mean()
    if not all(pair[0].discrete for pair in experiment.columns):
        size, miss = alpha, miss - np.exp(level) * (alpha - size)
    level = max(level, LOWEST)
    margin = np.nan_to_num(max(high - level, level - low), nan=0) + 1e-7
    return size, miss, clear_of(experiment, tried, level, margin), 0.04


def clear_of(experiment, rows, level, margin):
    heights = experiment.log_ratio(rows)
    heights = np.maximum(heights, LOWEST) if "alpha" in experiment.problem else heights
    return [(row, height > level) for row, height in zip(rows, heights, strict=True) if abs(height - level) > margin]


def second_route(experiment):
    if all(pair[0].discrete for pair in experiment.columns):
        return by_summation(experiment) or by_simulation(experiment)
    return by_quadrature(experiment) if len(experiment.columns) == 1 else by_simulation(experiment)


def judge(problem, *settings):
    """ "agrees", "unproved", or "no errors" if only the region is proved. Raises Disagreement."""
    result, verdict = symlik.derive(problem), "agrees"
    result.to_latex()
    if result.status != "proved":
        return "unproved"
    for values in settings or ({},):
        with np.errstate(all="ignore"):
            experiment = Experiment(problem, values)
            false_alarm, miss, tried, tolerance = second_route(experiment)
        try:
            for row, is_h1 in tried:
                if result.at({**values, **experiment.data(row)}).declares != ("H1" if is_h1 else "H0"):
                    raise Disagreement(f"the decision at {values}, {experiment.data(row)}")
            with budget(SECONDS_FOR_ERRORS):
                found = result.at(values)
                got = float(found.p_false_alarm), float(found.p_miss)
        except symlik.Unsolved:
            verdict = "no errors"
            continue
        if not np.allclose(got, (false_alarm, miss), rtol=0, atol=tolerance):
            raise Disagreement(f"the errors at {values} are {got}, against {false_alarm, miss}")
    return verdict
