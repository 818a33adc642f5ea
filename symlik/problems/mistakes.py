"""Error messages that point at the place and suggest the right word."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from symlik.kernel.errors import InputError
from symlik.kernel.expr import TooLarge, Undefined

_CONTEXT = 45  # characters shown on each side of the place


def pointing(text: str, start: int, end: int, message: str) -> InputError:
    """The message, then the text with carets under text[start:end]."""
    first, last = max(0, start - _CONTEXT), min(end, start + _CONTEXT) + _CONTEXT
    before = "..." * (first > 0) + text[first:start]
    shown = before + text[start:last] + "..." * (last < len(text))
    shown = "".join(character if character.isprintable() else " " for character in shown)
    return InputError(f"{message}\n    {shown}\n    {' ' * len(before)}{'^' * max(1, min(end - start, _CONTEXT))}")


def quoted(value: object) -> str:
    """A user's word or value, short and printable enough for a message."""
    try:
        text = str(value)
    except ValueError:  # Python does not print integers of over 4,300 digits
        return "a number of thousands of digits"
    text = text if len(text) <= 60 else text[:57] + "..."
    return "`" + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text) + "`"


def listed(words: Iterable[str], joint: str = "and") -> str:
    shown = [quoted(word) for word in words]
    shown = shown if len(shown) <= 30 else [*shown[:29], "more"]
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def closest(word: str, choices: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    by_spelling = {choice.lower(): choice for choice in sorted(choices)}
    matches = get_close_matches(word[:60].lower(), by_spelling, n=1, cutoff=0.65)
    return by_spelling[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """What follows a complaint about `word`: the likely word, or else all of them."""
    choices = sorted(choices)
    if match := closest(word, choices):
        return f". Did you mean `{match}`?"
    return f". Expected {listed(choices, 'or')}." if choices else "."


@contextmanager
def placed(place: str) -> Iterator[None]:
    """Say where any mistake in the block was made."""
    try:
        yield
    except (InputError, Undefined, TooLarge) as error:
        raise InputError(f"{place}: {error}") from None
