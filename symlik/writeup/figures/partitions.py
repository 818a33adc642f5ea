"""The figure of a decision among several hypotheses: their regions on a line, or in the plane."""

import math
from collections.abc import Iterator
from itertools import groupby

from symlik.analysis.net import floats
from symlik.analysis.net.witnesses import in_doubles
from symlik.inference.decide.criteria import ML
from symlik.inference.decide.net import expected_costs
from symlik.inference.decide.record import Decision, RuleCase
from symlik.kernel.effort import spend
from symlik.kernel.prover.numbers import Point
from symlik.writeup.document import Figure
from symlik.writeup.figures import sampling
from symlik.writeup.figures.decisions import abscissae, line_of, setting_of
from symlik.writeup.figures.plot import Area, Band, Kind, Panel, Plot, Series
from symlik.writeup.passages.decide.page import DecisionPage

_MOST_CURVES = 8
_STEPS = 72


def figures(record: Decision) -> Iterator[Figure]:
    (point, case), page = setting_of(record), DecisionPage(record, "brief")
    names = [page.name(k) for k in range(len(record.likelihoods))]
    if case is None or not all(prior.free <= point.values.keys() for prior in record.problem.priors):
        return
    if len(names) <= _MOST_CURVES and (panel := _along_a_line(record, case, point, names)):
        curves = "mass functions" if record.problem.is_discrete else "densities"
        weighted = "" if record.criterion is ML else ", each times its prior"
        yield Figure("decision", f"The {curves}{weighted}. The bars show where each is <<declared>>.", Plot((panel,)))
    elif panel := _in_the_plane(record, point, names, list(map(page.tex, record.problem.variables))):
        yield Figure("decision", "The region in which each hypothesis is <<declared>>.", Plot((panel,)))


def _along_a_line(record: Decision, case: RuleCase, point: Point, names: list[str]) -> Panel | None:
    if (line := line_of(record, case, point)) is None:
        return None
    (label, xs, curves, declared), whole = line, record.problem.is_discrete
    priors = [float(point.number(prior)) for prior in record.problem.priors_or_equal]
    weights = [1.0] * len(priors) if record.criterion is ML else priors
    kind: Kind = "line" if not whole else "stems" if sampling.are_few(xs) else "dots"
    series = [
        Series(tuple(xs), tuple(weight * math.exp(f(x)) for x in xs), kind, name)
        for f, weight, name in zip(curves, weights, names, strict=True)
    ]
    bands = []
    possible = [x for x in xs if not math.isnan(declared(x)) and any(f(x) > -math.inf for f in curves)]
    for j, group in groupby(possible, declared):
        run = list(group)
        low = run[0] - whole / 2 if run[0] > xs[0] else -math.inf
        high = run[-1] + whole / 2 if run[-1] < xs[-1] else math.inf
        bands.append(Band(low, high, names[int(j)]))
    return Panel(label, r"\mathrm{probability}" if whole else r"\mathrm{density}", tuple(series), (), tuple(bands))


def _in_the_plane(record: Decision, point: Point, names: list[str], labels: list[str]) -> Panel | None:
    """Each region is where its expected cost is below every other, so that its boundary is a smooth contour."""
    problem, scope = record.problem, sampling.scope_of(point.values)
    is_plane = len(problem.h0) == 2 and all(s.size is None and not s.discrete for s in problem.h0)
    if not is_plane or not problem.names - problem.observed <= point.values.keys():
        return None
    axes = []
    for laws in problem.observations:
        xs = abscissae([sampling.logarithm(s.density, s.support, s.variables[0], scope) for s in laws], laws, point, ())
        axes.append(tuple(xs[0] + (xs[-1] - xs[0]) * (k + 0.5) / _STEPS for k in range(_STEPS)))
    constants, (u, v) = in_doubles(point), (x.value for x in problem.variables)
    regrets = [[floats.value(regret, constants) for regret in row] for row in record.criterion.regrets(problem)]

    def leads(x: float, y: float) -> list[float]:
        spend()
        at = constants | {u: x, v: y}
        logs = [floats.log_value(f, at) if floats.holds(inside, at) else -math.inf for f, inside in record.likelihoods]
        costs = expected_costs(logs, regrets)
        return [min(costs[:j] + costs[j + 1 :]) - cost for j, cost in enumerate(costs)]

    grid = [[leads(x, y) for x in axes[0]] for y in axes[1]]
    heights = [tuple(tuple(own[j] for own in row) for row in grid) for j in range(len(names))]
    areas = [Area(axes[0], axes[1], own, name) for own, name in zip(heights, names, strict=True)]
    return Panel(labels[0], labels[1], (), areas=tuple(areas), from_zero=False)
