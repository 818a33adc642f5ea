"""The result of a problem with vectors and matrices. Its parts have the names of the scalar ones."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NoReturn, cast

from flint import fmpq

from symlik.inference.matrices import MatrixRecord, questions
from symlik.inference.matrices.decisions import Discrimination
from symlik.inference.matrices.estimates import Estimates, LinearEstimates
from symlik.inference.matrices.regression import Regression
from symlik.inference.matrices.tests import LinearTest, MatrixTest, RegressionTest
from symlik.inference.questions.values import first_broken
from symlik.kernel.effort import Seconds, budget
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.exclusive import Exclusive, exclusive
from symlik.kernel.expr import ONE, Expr, Undefined, num
from symlik.kernel.expr.conditions import CONDITIONS, FALSE, TRUE
from symlik.kernel.matrices import NAMED, Matrix, selector
from symlik.kernel.matrices.values import MatrixPoint
from symlik.kernel.numeric.balls import exact_value
from symlik.kernel.prover.cases import FAILURES
from symlik.kernel.prover.numbers import Number
from symlik.models.matrices import MatrixProblem
from symlik.problems.data.matrices import read_matrices
from symlik.problems.description import Description
from symlik.problems.keys.matrices import read_shaped
from symlik.results.base import Result, Status
from symlik.results.by_name import ByName
from symlik.results.found import Found
from symlik.results.properties import IntervalEstimate
from symlik.results.sweeps import swept
from symlik.writeup.document import Comment, Detail, Document
from symlik.writeup.passages.matrices import write_up
from symlik.writeup.passages.questions import refusal

_ON_DATA = ("estimate", "candidate", "standard_error", "interval")  # which need an estimate to exist
_BY_NAME = {*_ON_DATA, "estimator", "bias", "variance", "mse", "information", "cramer_rao", "bayes_risk"}
_BY_NAME |= {"posterior_mean", "posterior_variance"}
_PARTS = {
    Estimates: "equation",
    MatrixTest: "statistic threshold region rejects p_value chi_squared df size power rule is_exact is_ump",
    Discrimination: "statistic threshold region regions log_ratio likelihood_ratio posterior posterior_h1 confusion "
    "p_false_alarm p_miss p_detect p_error risk least_favourable solved",
}


class _Lazy(ByName[Any]):
    """Each value is worked out when it is read. If there is only one, it may stand for that."""

    def __getitem__(self, key: Any) -> Any:
        return exclusive(super().__getitem__(key))()

    def __float__(self) -> float:
        return float(*self.values())

    def __repr__(self) -> str:
        found = Found(len(self), lambda place: self[list(self)[place]])
        return "{" + ", ".join(f"{name!r}: {found.spelt(place)}" for place, name in enumerate(self)) + "}"


def _mapped(change: Callable[[Matrix], Any], found: Any) -> Any:
    if isinstance(found, Unsolved):
        raise found
    if isinstance(found, tuple):
        return IntervalEstimate((change(found[0]), change(found[1])), found[2])
    if isinstance(found, dict):
        return {name: _mapped(change, value) for name, value in found.items()}
    if isinstance(found, list):
        return [_mapped(change, value) for value in found]
    return change(found) if isinstance(found, Matrix) else found


def _plain(value: Any) -> Any:
    """As `json` can write it."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, ByName | dict):
        return {name: _plain(own) for name, own in value.items()}
    return float(value) if isinstance(value, Number) else value


class _Parts:
    """The parts of the record, as attributes. What it lacks is asked of the scalar result, if there is one."""

    record: Any
    _answers: list[Any]

    def __getattr__(self, part: str) -> Any:
        if part.startswith("_") or part == "record":
            raise AttributeError(part)
        if part == "found":
            answers = [own if isinstance(own, Unsolved) else own[-1].value for own in self._answers]
            return Found(len(answers), lambda place: _mapped(self._shown, answers[place]))
        if self.record.unproved:
            raise Unsolved(self.record.unproved)
        if part in _BY_NAME and isinstance(self.record, Estimates):
            return _Lazy({name: partial(self._read, part, name) for name in self._names(part)})
        if any(isinstance(self.record, kind) and part in parts.split() for kind, parts in _PARTS.items()):
            return self._read(part)
        return getattr(self._scalar, part) if self._scalar else object.__getattribute__(self, part)

    def _read(self, part: str, *name: str) -> Any:
        try:
            with budget(Seconds.on_data):
                return _mapped(self._shown, self._formula(part, *name))
        except Unsolved:
            if not hasattr(type(self._scalar), part):
                raise
        return getattr(self._scalar, part)[name[0]] if name else getattr(self._scalar, part)

    def _of_record(self, part: str, *name: Any) -> Any:
        part = "estimate" if part == "candidate" else part
        if not hasattr(type(self.record), part) and part not in vars(self.record):
            raise Unsolved(f"`.{part}` is not derived for this problem")
        return getattr(self.record, part)(*name) if name else getattr(self.record, part)


class MatrixResult(_Parts, Result):
    def __init__(self, problem: MatrixProblem, as_scalars: Callable[[], Result] | None = None) -> None:
        is_normal = not any(line.other for line in problem.models.get("", ()))
        engines: dict[str, Callable[[MatrixProblem], MatrixRecord]] = {
            "decision": Discrimination,
            "test": LinearTest if is_normal else RegressionTest,
            "estimation": LinearEstimates if is_normal else Regression,
        }
        self.record, self._as_scalars, self._answers = MatrixRecord(problem), as_scalars, []
        self.at()  # impossible values are refused at once
        try:
            with budget():
                self.record = engines.get(problem.kind, MatrixRecord)(problem)
        except FAILURES as error:
            self.record.unproved = str(error)
        self._answers = [questions.answered(question, problem) for question in problem.questions]

    @cached_property
    def _scalar(self) -> Any:
        return self._as_scalars and self._as_scalars()

    @property
    def status(self) -> Status:
        is_open = self.record.unproved or any(isinstance(answer, Unsolved) for answer in self._answers)
        return "unproved" if is_open else "proved"

    @property
    def found(self) -> Any:
        return self.__getattr__("found")

    def _names(self, part: str) -> list[str]:
        return list(self.record.problem.targets)

    def _formula(self, part: str, *name: str) -> Any:
        return self._of_record(part, *name)

    def _sympy(self, e: Expr) -> Any:
        return super()._sympy(self.record.written(Matrix(e)).e)

    def _shown(self, f: Matrix) -> Any:
        if f.e in (TRUE, FALSE):
            return f.e is TRUE
        ops = self.record.written(f).e.ops
        if "peak" in ops:
            raise Unsolved("this has no closed form: evaluate it with `.at(...)`")
        return self._sympy(f.e).doit() if ops.isdisjoint({*NAMED, "column", "integral", "sum"}) else self._sympy(f.e)

    def at(self, mapping: Any = None, /, **values: Any) -> "MatrixValues":
        """The result on data, or at true values of the parameters. With no arguments, on the problem's own data."""

        def one(*given: Any) -> MatrixValues:
            problem, parts = self.record.problem, [part for part in (given[0], given[1] or None) if part is not None]
            return MatrixValues(self, MatrixPoint(read_matrices(parts, problem) if parts else problem.data))

        return cast(MatrixValues, swept(one, self.record.problem, mapping, values))

    def _write_up(self, detail: Detail) -> Document:
        example = None
        with suppress(Unsolved):
            example = self.at() if self.problem.data else None
        return write_up(self.record, self._answers, detail, example)

    def document(self, detail: Detail = "full") -> Document:
        """Without the comment for the checker, which does not read `shapes`."""
        own = super().document(detail)
        return replace(own, blocks=tuple(block for block in own.blocks if not isinstance(block, Comment)))

    def _summary(self) -> dict[str, Any]:
        values, at = {}, self.at()
        for part in ("outcome", "estimate", "declares", "p_false_alarm", "p_miss", "statistic", "p_value", "rejects"):
            with suppress(AttributeError, InputError, Unsolved):
                values[part] = _plain(getattr(at, part))
        return {"kind": self.record.problem.kind, "values": values}

    def figures(self) -> tuple[()]:
        return ()

    def to_code(
        self, language: str = "python", values: Any = None, prefix: str = "symlik", samples: str = "double"
    ) -> str:
        try:
            return super().to_code(language, values, prefix, samples)
        except (InputError, Unsolved):
            if self._as_scalars is None:
                raise
        return str(self._scalar.to_code(language, values, prefix, samples))


class MatrixValues(_Parts, Exclusive):
    """At concrete values. A vector is a list, and a matrix a list of rows."""

    def __init__(self, result: MatrixResult, point: MatrixPoint) -> None:
        self._result, self._answers, self._point = result, result._answers, point
        with budget(Seconds.on_data):
            if failed := first_broken(result.record.requirements, point):
                raise InputError(refusal(failed, result.record.problem))
            self.record = result.record.at(point)

    @cached_property
    def _scalar(self) -> Any:
        return self._result._scalar and self._result._scalar.at(dict(self._point.values))

    def __repr__(self) -> str:
        return f"<MatrixValues at {', '.join(sorted(self._point.values)) or 'no values'}>"

    @cached_property
    def outcome(self) -> str:
        """One of "unique", "several" and "none"."""
        with budget(Seconds.on_data):
            return str(self._of_record("outcome", self._point) if isinstance(self.record, Estimates) else self._lack())

    @cached_property
    def declares(self) -> str:
        """The name of the hypothesis."""
        return str(next(name for name, holds in self.regions.items() if holds))

    def _lack(self) -> NoReturn:
        raise Unsolved(self.record.unproved) if self.record.unproved else AttributeError("outcome")

    def _names(self, part: str) -> list[str]:
        return [] if part in _ON_DATA and self.outcome == "none" else list(self.record.problem.targets)

    def _formula(self, part: str, *name: str) -> Any:
        """A vector has a standard error and an interval for each entry."""
        record, point = self.record, self._point
        record.check("estimate" if part == "candidate" else part, point, *name)
        if part not in ("standard_error", "interval") or (size := record.target(*name).rows) is ONE:
            return self._of_record(part, *name)
        places = range(int(point.number(record.written(Matrix(size), point).e)))
        return [self._of_record(part, *name, selector(k, ONE, size)) for k in places]

    def _shown(self, f: Matrix) -> Any:
        try:
            return self._value(self.record.written(f, self._point))
        except Undefined as error:
            raise Unsolved(f"the formula that was derived has no value here: {error}") from None

    def _value(self, f: Matrix) -> Any:
        point = self._point
        if f.is_scalar:
            return point.holds(f.e) if f.e.op in CONDITIONS | {"same"} else point.number(f.e)

        def entry(i: int, j: int, value: Any) -> Any:
            if isinstance(value, fmpq):
                return point.number(num(exact_value(value)))
            return point.number((selector(i, ONE, f.rows) * f * selector(j, ONE, f.columns).T).e)

        rows = [[entry(i, j, value) for j, value in enumerate(row)] for i, row in enumerate(point.rows(f))]
        return [row[0] for row in rows] if f.columns is ONE else rows


def in_disguise(description: Description, as_scalars: Callable[[], Result]) -> Result | None:
    """A scalar problem that is linear in three or more unknowns, which a test or one statement ties together."""
    with suppress(InputError):
        result = MatrixResult(read_shaped(description), as_scalars)
        record = result.record.estimates if isinstance(result.record, MatrixTest) else result.record
        if isinstance(record, Estimates) and len(own := record.stack.parameters) > 2:
            if any(sum(map(line.mean.has, own)) > 1 for line in record.lines):
                return result
            if record.problem.null:  # a few groups read better without matrices
                is_plain = len(own) <= 4 and result._scalar.status == "proved" and result._scalar.is_exact
                return result._scalar if is_plain else result
    return None
