"""A flag for each key of a problem, and the keys that the flags give."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from symlik.kernel.errors import InputError

_Command = TypeVar("_Command", bound=Callable[..., Any])
_Option = Callable[[Any], Any]


def _flag(names: str, metavar: str, text: str, multiple: bool = False) -> _Option:
    return click.option(*names.split(), metavar=metavar, help=text, multiple=multiple)


COMMON = (
    _flag("--assume", "RELATION", 'A relation that holds, such as "0 <= p <= 1". Repeatable.', True),
    _flag("--integers", "NAMES", "Names that are integers, such as k,n.", True),
    _flag("--data --at data", "VALUES", 'Values for a worked example: "k=3 n=10", x=2,2,3 or a CSV file.', True),
    _flag("--title", "TEXT", "The write-up's heading."),
    _flag("--statement", "TEXT", "The problem in your own words, as Markdown."),
)
ESTIMATION = (
    _flag("--for --estimate estimate", "NAMES", "The parameters to estimate, such as mu,sigma.", True),
    _flag("--model", "STATEMENT", "A `~` statement. Repeatable.", True),
    _flag("--likelihood", "FORMULA", "A bare likelihood, in place of a model."),
    _flag("--log-likelihood", "FORMULA", "A bare log-likelihood, in place of a model."),
    _flag("--prior", "STATEMENT", "A `~` statement on a parameter, for a MAP estimate. Repeatable.", True),
    _flag("--show", "SECTIONS", "Any of information,bias,posterior.", True),
    _flag("--level", "P", "The level of a confidence or credible interval, such as 0.95."),
    _flag("--interval", "KIND", "exact, likelihood or wald. Default: exact where it is derived, else likelihood."),
)
DECISION = (
    _flag("--h1", "STATEMENT", "A `~` statement that holds under H1. Repeatable.", True),
    _flag("--h0", "STATEMENT", "A `~` statement that holds under H0. Repeatable.", True),
    _flag("--pi0", "P", "The prior probability of H0."),
    _flag("--pi1", "P", "The prior probability of H1."),
    _flag("--costs", "PAIRS", 'The costs of the errors: "false_alarm=1 miss=5". Needs a prior.', True),
    _flag("--tau", "T", "A threshold on the likelihood ratio."),
    _flag("--alpha", "P", "A bound on the false-alarm probability."),
    _flag("--power", "P", "With --alpha: find the smallest sample with this detection probability."),
    _flag("--region", "CONDITION", 'Your own rule, whose errors are wanted: "x >= 1" declares H1 there.'),
    _flag("--rule", "RULE", "ml, map, bayes, lrt or neyman-pearson. By default, the one that the other flags imply."),
    _flag("--ties", "h0|h1", "Who gets a ratio that equals the threshold. Default: h0."),
    _flag("--labels", "PAIRS", 'Names for the hypotheses: "h1=person present, h0=room empty".', True),
)


def with_options(*options: _Option) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def assignments(texts: Iterable[str], name: str = r"[^\W\d]\w*") -> dict[str, str]:
    """The pairs in texts such as "k=3 n=10" and "k=3, x=1,2"."""
    pairs: dict[str, str] = {}
    for text in texts:
        before, *parts = re.split(rf"(?:^|[\s,;])({name})\s*=", text.strip())
        if before or not parts:
            raise InputError(f"expected NAME=VALUE, not `{text}`")
        for key, value in zip(parts[::2], parts[1::2], strict=True):
            if key in pairs:
                raise InputError(f"`{key}` is given twice")
            pairs[key] = value.strip().rstrip(",;").strip()
    return pairs


def value_of(text: str) -> str | Path | list[str]:
    """A number, a list with commas between its items, or a file of data."""
    from symlik.problems.data.sources import is_table
    from symlik.problems.formulas.reader import separated

    if is_table(text):
        return Path(text).absolute()
    is_list = text.startswith("[") and text.endswith("]")
    items = list(separated([text[1:-1] if is_list else text]))
    return items if is_list or len(items) > 1 else text


def _data(texts: Iterable[str]) -> list[Any]:
    files = [text for text in texts if "=" not in text or Path(text[:250]).is_file()]
    pairs = assignments(text for text in texts if text not in files)
    return [*[Path(file).absolute() for file in files], {name: value_of(text) for name, text in pairs.items()}]


_READERS: dict[str, Callable[[Any], Any]] = {
    "data": _data,
    "costs": assignments,
    "labels": lambda texts: assignments(texts, "[hH][01]"),
}


def problem_keys(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of the flags that were given."""
    from symlik.problems.mistakes import placed

    keys = {}
    for key, value in flags.items():
        if value is not None and value != ():
            with placed(key):
                keys[key] = _READERS[key](value) if key in _READERS else value
    return keys
