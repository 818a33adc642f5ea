"""The one door between a caller and the engine.

The interned expressions, the memos, z3 and Arb's precision are shared by the whole process, so one thread at a time is
let in. However a call ends, an interrupt included, the caller gets back its own precision and no open budget. What is
remembered is dropped between calls once it has grown large, so that memory levels off. A failure of the
engine's own arithmetic reaches the caller as Unsolved.
"""

import inspect
import threading
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

from flint import ctx

from symlik.kernel.errors import NoValue, Unsolved
from symlik.kernel.expr import count_alive
from symlik.kernel.memo import forget

_Function = TypeVar("_Function", bound=Callable[..., Any])
_MOST_REMEMBERED = 40_000  # expressions, beyond those that the caller's own results hold
_BITS = 53

_lock = threading.RLock()
_is_inside = ContextVar("is_inside", default=False)
_held_by_callers = 0


def exclusive(function: _Function) -> _Function:
    @wraps(function)
    def entered(*arguments: Any, **keywords: Any) -> Any:
        if _is_inside.get():
            return function(*arguments, **keywords)
        with _lock:
            callers_bits = ctx.prec
            try:
                return copy_context().run(_outermost, function, arguments, keywords)
            finally:
                ctx.prec = callers_bits

    return cast(_Function, entered)


def _outermost(function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    global _held_by_callers
    _is_inside.set(True)
    ctx.prec = _BITS
    if count_alive() > _held_by_callers + _MOST_REMEMBERED:
        forget()
        _held_by_callers = count_alive()
    try:
        return function(*arguments, **keywords)
    except NoValue as error:
        reason = str(error) or "its digits could not be certified"
        raise Unsolved(f"a formula could not be evaluated: {reason}") from error


class Exclusive:
    """A base for what callers hold: each public or special method, and each public property, is `exclusive`."""

    def __init_subclass__(cls) -> None:
        for name in dir(cls):
            member = inspect.getattr_static(cls, name)
            if name.startswith("_") and not name.endswith("_"):
                continue
            if isinstance(member, property | cached_property):
                setattr(cls, name, property(exclusive(member.__get__), doc=member.__doc__))
            elif inspect.isfunction(member):
                setattr(cls, name, exclusive(member))
