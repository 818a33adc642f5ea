"""The functions that a formula may call, under each name that people use for them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from symlik.kernel.expr import ONE, Expr, conditions, exp, log, num, power
from symlik.kernel.functions import RECORDS, call
from symlik.kernel.functions.derived import DERIVED

MANY = 1000


class Function(NamedTuple):
    build: Callable[..., Expr]
    fewest: int = 1
    most: int = 1
    takes_conditions: bool = False


FUNCTIONS: dict[str, Function] = {
    **{name: Function(build) for name, build in DERIVED.items()},
    **{name: Function(partial(call, name), f.arity, MANY if f.is_variadic else f.arity) for name, f in RECORDS.items()},
    **{name: Function(DERIVED[name], 1, 2) for name in ("log", "Heaviside")},
    **{name: Function(DERIVED[name], 2, 2) for name in ("beta", "polygamma", "lowergamma", "uppergamma")},
    **{name.title(): Function(getattr(conditions, name), 2, 2) for name in conditions.MASKS},
    "log2": Function(lambda x: log(x) / log(num(2))),
    "log10": Function(lambda x: log(x) / log(num(10))),
    "cbrt": Function(lambda x: call("sign", x) * call("abs", x) ** (ONE / 3)),
    "pow": Function(power, 2, 2),
    "Rational": Function(lambda top, bottom: top / bottom, 2, 2),
    "Phi": Function(lambda x: 1 - call("Q", x)),
    "logit": Function(lambda p: log(p) - log(1 - p)),
    "expit": Function(lambda x: 1 / (1 + exp(-x))),
    "indicator": Function(conditions.indicator, takes_conditions=True),
    "And": Function(conditions.all_of, 1, MANY, takes_conditions=True),
    "Or": Function(conditions.any_of, 1, MANY, takes_conditions=True),
    "Not": Function(conditions.negate, takes_conditions=True),
}
_SYNONYMS = {"beta": ("Beta", "B"), "acos": ("arccos",), "indicator": ("Indicator",)}
_SPELLINGS = {name: (*f.synonyms, f.sympy if isinstance(f.sympy, str) else name) for name, f in RECORDS.items()}
FUNCTIONS |= {other: FUNCTIONS[name] for name, others in (_SYNONYMS | _SPELLINGS).items() for other in others}

# Over a range, or over a sample: Sum(x[i], (i, 1, n)), mean(x).
AGGREGATES = {
    **dict.fromkeys(("Sum", "sum"), "sum"),
    **dict.fromkeys(("Product", "product", "prod"), "product"),
    **dict.fromkeys(("Max", "max"), "greatest"),
    **dict.fromkeys(("Min", "min"), "least"),
    "mean": "mean",
    "median": "median",
}

# Any other function's name is an ordinary name until it is called.
RESERVED = frozenset({"exp", "log", "ln", "log2", "log10", "sqrt", "abs", "sin", "cos", "tan", "Sum", "Piecewise"})
