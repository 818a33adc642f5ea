"""Every field of every function's record, against mpmath at random points of its domain.

A new function needs one line here, in REFERENCE.
"""

import operator
import pickle
import random
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import combinations, cycle, product, takewhile

import mpmath
import pytest
import sympy
from flint import acb, arb, fmpq

import symlik
from symlik.analysis.net import floats
from symlik.export import LANGUAGES, program
from symlik.export.doubles import Doubles
from symlik.export.lowering import Block, Module
from symlik.kernel.algebra.calculus import derivative, domain
from symlik.kernel.algebra.rewrite import transform
from symlik.kernel.expr import INF, MINUS_INF, ONE, ZERO, Undefined, is_finite, num, sym
from symlik.kernel.expr.conditions import MASKS, mask_of
from symlik.kernel.functions import RECORDS, call
from symlik.kernel.functions.catalogue.unknown import UNKNOWN
from symlik.kernel.functions.record import Function, Latex, define
from symlik.kernel.numeric.balls import precision
from symlik.kernel.prover import lemmas
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.numbers import Point
from symlik.latex.layout.plain import plain
from symlik.problems.formulas.expressions import read_expression
from symlik.sympy_bridge.conversion import from_sympy, to_sympy
from symlik.writeup.notation import Notation
from symlik.writeup.passages.phrases.notices import meaning_of
from tests.export.running import Job, run
from tests.kernel import unlike
from tests.kernel.expressions import mask, rational


def solving(tail, high):
    """The inverse of a function on (0, high), by bisection on the logarithm."""

    def quantile(*args):
        *shapes, p = args
        if p in (0, 1):
            return 0 if tail(*shapes, 0) == p else high
        ends = (-100, mpmath.log(high))
        return mpmath.exp(mpmath.findroot(lambda u: tail(*shapes, mpmath.exp(u)) - p, ends, "bisect", maxsteps=220))

    return quantile


def marcum(m, a, b):
    """By its series in Bessel functions."""
    if not a * b:
        return mpmath.gammainc(m, b**2 / 2, regularized=True)
    side, first = (1, m) if b < 50 else (-1, 1 - m)  # far out, the upper tail itself
    terms = ((b / a) ** (side * (first + k)) * mpmath.besseli(first + k, a * b) for k in range(200))
    total = mpmath.exp(-(a**2 + b**2) / 2) * mpmath.fsum(takewhile(lambda term: term > 1e-70, terms))
    return 1 - total if side > 0 else total


REFERENCE = {
    **{name: getattr(mpmath, name) for name in ("exp", "log", "sign", "floor", "ceil", "gamma", "factorial")},
    **{name: getattr(mpmath, name) for name in ("binomial", "polygamma", "sin", "cos", "tan", "asin", "atan")},
    "atan2": mpmath.atan2,
    "besseli": lambda v, x: mpmath.besseli(abs(v) if v == int(v) else v, x).real,
    "marcumq": marcum,
    "hurwitz": lambda a, s: mpmath.zeta(s, a),
    "hurwitz_slope": lambda m, a, s: mpmath.zeta(s, a, int(m)),
    "abs": abs,
    "max": max,
    "min": min,
    "Q": lambda x: mpmath.ncdf(-x),
    "Qinv": lambda p: mpmath.sqrt(2) * mpmath.erfinv(1 - 2 * p),
    "gamma_p": lambda a, x: mpmath.gammainc(a, 0, x, regularized=True),
    "gamma_q": lambda a, x: mpmath.gammainc(a, x, regularized=True),
    "beta_i": lambda a, b, x: mpmath.betainc(a, b, 0, x, regularized=True),
}
REFERENCE["gamma_pinv"] = solving(REFERENCE["gamma_p"], 200)
REFERENCE["gamma_qinv"] = solving(lambda a, x: 1 - REFERENCE["gamma_p"](a, x), 200)
REFERENCE["beta_inv"] = solving(REFERENCE["beta_i"], 1)

REFERENCE |= unlike.REFERENCE
FUNCTIONS = [f for f in RECORDS.values() if f.name not in {*unlike.REFERENCE, UNKNOWN}]  # those are tested apart

LITERAL = {"polygamma": [(0,), (1,), (2,)], "hurwitz_slope": [(1,), (2,)]}  # leading arguments that are never a name
EDGES = [Fraction(k) for k in (0, 1, -1, 2, 5)] + [Fraction(1, 2), Fraction(-3, 2)]


def having(field):
    return pytest.mark.parametrize("f", [f for f in FUNCTIONS if getattr(f, field)], ids=lambda f: f.name)


def is_inside(f, point):
    return Point().holds(f.domain(*map(num, point)))


@cache
def points(name):
    """Of the domain: four choices of the fixed arguments, each with every edge and some random last arguments."""
    f, rng = RECORDS[name], random.Random(name)

    def draw():
        return Fraction(rng.choice([-1, 1, 1]) * rng.randint(150, 600), rng.choice([101, 601]))

    heads = [(EDGES[0],) * (f.arity - 1)]
    heads += [tuple(rng.choice([draw(), rng.choice(EDGES)]) for _ in range(f.arity - 1)) for _ in range(60)]
    heads = [(*own, *head[len(own) :]) for own, head in zip(cycle(LITERAL.get(name, [()])), heads)]
    heads = [head for head in dict.fromkeys(heads) if any(is_inside(f, (*head, Fraction(k, 3))) for k in (1, 4))][:4]
    lasts = EDGES + [draw() for _ in range(8 if f.arity > 1 else 24)]
    found = [(*head, last) for head, last in product(heads, lasts) if is_inside(f, (*head, last))]
    assert len(found) >= 8
    return found


def generic(f):
    """The points that lie on no edge, kink or jump."""
    return [
        point for point in points(f.name) if point[-1] not in (*EDGES, *point[:-1]) and not (f.breaks and 0 in point)
    ]


def symbolic(f, point):
    """The arguments as names, and their values."""
    literal = len(LITERAL.get(f.name, [()])[0])
    args = tuple(num(x) if k < literal else sym("abcd"[k]) for k, x in enumerate(point))
    return args, Point({arg.value: num(x) for arg, x in zip(args, point, strict=True) if arg.free})


@cache
def truth(name, point):
    return REFERENCE[name](*[rational(Fraction(x)) for x in point])


def valued(e, at=None):
    if not is_finite(e):
        return mpmath.inf if e is INF else -mpmath.inf
    return mpmath.mpf((at or Point()).ball(e, 240).mid().str(55, radius=False))


def agree(a, b, digits=25):
    return abs(a - b) <= mpmath.mpf(10) ** -digits * (1 + abs(b))


def holds(condition, at):
    """Sides that agree to many digits are equal."""
    if condition.op in ("and", "or"):
        return (all if condition.op == "and" else any)(holds(part, at) for part in condition.args)
    if condition.op not in MASKS:
        return at.holds(condition)
    return bool(MASKS[condition.op] & mask(valued(condition.left - condition.right, at)))


def test_every_function_has_a_reference():
    assert REFERENCE.keys() == RECORDS.keys() - {UNKNOWN}


def test_an_incomplete_or_repeated_record_is_refused():
    fields = {"name": "abs", "ball": abs, "latex": Latex("f")}
    with pytest.raises(TypeError, match="domain"):
        Function(**fields)
    with pytest.raises(TypeError, match="pieces"):
        Function(**fields, domain=RECORDS["abs"].domain, breaks="kinks")
    with pytest.raises(TypeError, match="twice"):
        define(Function(**fields, domain=RECORDS["abs"].domain))


@having("ball")
def test_the_ball_the_exact_value_and_the_double(f):
    for point in points(f.name):
        args, at = symbolic(f, point)
        e, expected = call(f.name, *args), truth(f.name, point)
        assert at.holds(domain(e))
        assert at.ball(e, 240).rad() < 1e-30 * (1 + abs(float(expected))), point
        assert agree(valued(e, at), expected), point
        assert agree(valued(call(f.name, *map(num, point))), expected), point
        assert agree(floats.value(e, {name: float(x.value) for name, x in at.values.items()}), expected, 10), point


@having("special")
def test_special_values(f):
    for point, (last, value) in product(points(f.name)[::9], f.special.items()):
        assert agree(REFERENCE[f.name](*map(rational, point[:-1]), valued(last)), valued(value))


@having("holomorphic")
def test_the_holomorphic_function_extends_it(f):
    for point in generic(f):
        with precision(200):
            balls = [acb(arb(fmpq(x.numerator, x.denominator))) for x in point]
            assert f.holomorphic.on(balls[-1])
            assert agree(mpmath.mpf(f.holomorphic.value(*balls).real.str(40, radius=False)), truth(f.name, point))


@having("definition")
def test_the_definition_is_right_where_it_has_a_value(f):
    tried = 0
    for point in points(f.name):
        args, at = symbolic(f, point)
        if at.holds(domain(e := f.definition(*args))):
            tried += 1
            assert agree(valued(e, at), truth(f.name, point)), point
    assert tried


@having("complement")
def test_the_complement(f):
    for point in points(f.name):
        assert agree(valued(f.complement(*map(num, point))), 1 - truth(f.name, point))


@having("derivatives")
def test_derivatives_are_the_limits_of_differences(f):
    step = Fraction(1, 10**15)
    for point, k in product(generic(f), [k for k, rule in enumerate(f.derivatives) if rule]):
        args, at = symbolic(f, point)
        if f.name == "marcumq" and not point[1]:  # its derivatives divide by a
            continue
        before, after = (truth(f.name, (*point[:k], point[k] + h, *point[k + 1 :])) for h in (-step, step))
        assert agree(valued(derivative(call(f.name, *args), args[k]), at), (after - before) / rational(2 * step), 15)


@having("name")
def test_it_jumps_only_if_it_says_so(f):
    step = Fraction(1, 10**40)
    places = range(len(LITERAL.get(f.name, [()])[0]), f.arity)
    moves = product(points(f.name), places, (-step, step))
    near = [(p, (*p[:k], p[k] + h, *p[k + 1 :])) for p, k, h in moves if p[k] in EDGES and p[-1] in EDGES]
    gaps = [valued(call(f.name, *map(num, q))) - truth(f.name, p) for p, q in near if is_inside(f, q)]
    assert (max(map(abs, gaps)) > 0.1) == (f.breaks in ("jumps", "steps"))


@having("pieces")
def test_the_pieces_make_it_up(f):
    for point in points(f.name):
        args, at = symbolic(f, point)
        piece = f.pieces.formula(at.sign(f.pieces.switch(*args)), *args)
        assert agree(valued(piece, at), truth(f.name, point))


@having("asymptotes")
def test_asymptotes_err_by_no_more_than_they_say(f):
    far = {INF: Fraction(400), MINUS_INF: Fraction(-400), ZERO: Fraction(1, 400), ONE: Fraction(401, 400)}
    for head, (end, asymptote) in product({point[:-1] for point in points(f.name)}, f.asymptotes.items()):
        args, at = symbolic(f, (*head, far[end]))
        if not at.holds(domain(asymptote(*args))):
            continue
        one, other = (
            valued(transform(asymptote(*args), lambda e, c=c: c * e.argument if e.op == "order" else e), at)
            for c in (-50, 50)
        )
        value = truth(f.name, (*head, far[end]))
        assert min(one, other) <= value <= max(one, other) or abs(one / value - 1) < 1e-40, (head, end)


def test_marcums_function_tends_to_one_as_its_asymptote_says():
    m, a, b = num(Fraction(3, 2)), num(40), num(2)
    leading = transform(RECORDS["marcumq"].other_asymptotes[1, INF](m, a, b), lambda e: ZERO if e.op == "order" else e)
    assert float(Point().number((1 - call("marcumq", m, a, b)) / (1 - leading))) == pytest.approx(1, abs=0.1)


@having("monotone")
def test_monotony_and_the_inverse(f):
    for p, q in combinations(sorted(set(points(f.name))), 2):
        if p[:-1] == q[:-1] and (monotone := f.monotone_at(tuple(map(num, p)))):
            assert monotone.direction * (truth(f.name, q) - truth(f.name, p)) > 0
    for point in points(f.name):
        args, at = symbolic(f, point)
        if monotone := f.monotone_at(args):
            (first, last), (low, high) = map(valued, monotone.arguments), map(valued, monotone.values)
            value = truth(f.name, point)
            assert first <= rational(point[-1]) <= last
            assert num(point[-1]) in f.special or low < value < high
        if f.inverse:
            assert agree(REFERENCE[f.inverse](*map(rational, point[:-1]), value), rational(point[-1]), 20)


@having("name")
def test_bounds_signs_and_whole_values(f):
    low, high = map(valued, f.values)
    for point in points(f.name):
        value = truth(f.name, point)
        assert low <= value <= high or agree(value, low) or agree(value, high)
        if f.signs:
            assert f.signs[1 + (point[-1] > 0) - (point[-1] < 0)] & mask_of(value), point
        if f.whole == "always" or (f.whole and all(x.denominator == 1 for x in point)):
            assert agree(value, mpmath.nint(value)), point


@having("never_falls")
def test_it_never_falls(f):
    for p, q in product(points(f.name), repeat=2):
        assert truth(f.name, p) <= truth(f.name, q) or not all(map(operator.le, p, q))


@having("lemma")
def test_lemmas_hold_inside_the_domain_and_say_nothing_false_outside(f):
    for point in points(f.name):
        args, at = symbolic(f, point)
        assert all(holds(lemma, at) for lemma in lemmas.about(call(f.name, *args))), point
    for last in EDGES:
        args, at = symbolic(f, (*points(f.name)[0][:-1], last))
        with suppress(Undefined):
            assert holds(f.lemma(call(f.name, *args), *args), at), last


@having("name")
def test_it_is_read_printed_and_carried_through_sympy(f):
    point = generic(f)[0]
    args, at = symbolic(f, point)
    e = call(f.name, *args)
    for name in (f.name, *f.synonyms):
        assert read_expression(f"{name}({', '.join(map(repr, args))})").value is e
    latex = Notation()(e)
    assert (f.latex.symbol in latex or f.name in ("exp", *Notation().classical)) and "\\" not in plain(latex)
    assert meaning_of(f.name, Notation(classical={})) or not f.glossary
    there = pickle.loads(pickle.dumps(to_sympy(e)))
    assert agree(valued(from_sympy(there), at), truth(f.name, point))
    value = there.subs({sympy.Symbol(name): to_sympy(x) for name, x in at.values.items()}).evalf(30)
    assert agree(mpmath.mpf(str(value)), truth(f.name, point))


@pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {"matlab", "h"}))
def test_every_function_is_exported(language, tmp_path):
    functions, calls, expected = [], [], []
    for k, f in enumerate(FUNCTIONS):
        for j, point in enumerate(generic(f)[::7]):
            args, at = symbolic(f, point)
            term = Block(Module({}, set()), Doubles(Facts.of())).term(call(f.name, *args))
            parameters = tuple(map(program.Parameter, at.values))
            functions.append(program.Procedure(f"f{k}_{j}", parameters, (program.Return((term,)),), is_public=True))
            calls.append((f"f{k}_{j}", {name: float(x.value) for name, x in at.values.items()}))
            expected.append([pytest.approx(float(truth(f.name, point)), rel=1e-9)])
    assert run(language, [Job(program.Program(tuple(functions)), calls)], tmp_path) == [expected]


@pytest.mark.parametrize(
    ("model", "assume", "data", "expected"),
    [
        ("x ~ Normal(asin(t), 1)", "-1 <= t <= 1", {"x": 1}, mpmath.sin(1)),
        ("k ~ Binomial(4, beta_i(2.5, 3, t))", "0 < t < 1", {"k": 1}, REFERENCE["beta_inv"](2.5, 3, 0.25)),
    ],
)
def test_an_inverse_gives_a_closed_form(model, assume, data, expected):
    result = symlik.estimate(model, "t", assume=assume)
    assert "no closed form" not in result.to_text()
    assert float(result.at(**data).estimate["t"]) == pytest.approx(float(expected))
