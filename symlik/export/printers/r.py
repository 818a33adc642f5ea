"""R, with its base and stats packages alone."""

from collections.abc import Sequence

from symlik.export.printers.base import escaped, identifier, probes
from symlik.export.printers.terms import ELEMENTARY, native_in, same_names
from symlik.export.printers.vectors import VectorPrinter
from symlik.export.program import Fail, Procedure, Term

_PROBE = """\
# f(x), or the fallback where that has no value in doubles.
probe <- function(f, x, fallback) {
  value <- tryCatch(suppressWarnings(f(x)), error = function(e) NaN)
  if (is.na(value)) fallback else value
}"""
_WORDS = """if else repeat while function for next break TRUE FALSE NULL Inf NaN NA NA_integer_ NA_real_ NA_character_
NA_complex_ in return stop list length sum prod max min all vapply seq numeric as tryCatch suppressWarnings"""


class R(VectorPrinter):
    spellings = {"and": "&&", "or": "||", "not": "!"}
    elementwise = {"and": "&", "or": "|"}
    calls = {
        **native_in("r"),
        **same_names(*ELEMENTARY, "lgamma", "digamma", "median"),
        "pi": "pi",
        "isnan": "is.na({0})",
        "isinf": "is.infinite({0})",
        "isfinite": "is.finite({0})",
        "indicator": "as.numeric({0})",
        "select": "(if ({0}) {1} else {2})",
        "log0": "log(pmax({0}, 0))",
        "ranked": "sort({0})[{2}]",
        "erf": "(sign({0}) * pgamma(({0})^2, 0.5))",
    }
    scalar_calls = frozenset({"select"})
    helpers = probes(_PROBE)
    infinity, not_a_number = "Inf", "NaN"
    reserved = frozenset(_WORDS.split())
    indent = "  "
    syntax = {"assign": (" <- ", ""), "if": ("if (", ") {"), "while": ("while (", ") {")}
    otherwise, end = "} else {", "}"
    length, size = "length({})", "as.numeric(length({}))"
    unreal, conversion = "is.complex({0}) || is.factor({0})", "as.numeric({})"
    subscript = "{0}[{1}]"
    mapped = "vapply(seq({2}, length.out = max(0, {3} - {2} + 1)), function({0}) as.numeric({1}), 0)"

    def reduced(self, kind: str, index: str, body: Term, low: Term, high: Term) -> str:
        text = super().reduced(kind, index, body, low, high)
        return f"{text[:-1]} == 1)" if kind == "all" else text

    def print_closure(self, t: Term) -> str:
        return "function({}) {}".format(*self.closed_over(t)) if t.args else self.function_name(t.value)

    def returned(self, values: Sequence[Term]) -> list[str]:
        texts = [self.term(value) for value in values]
        if keys := self.current.keys:
            tags = [key if key == identifier(key) else f'"{escaped(key)}"' for key in keys]
            tags = [f'"{tag}"' if tag in self.reserved else tag for tag in tags]
            texts = [f"list({', '.join(f'{tag} = {text}' for tag, text in zip(tags, texts, strict=True))})"]
        return [f"return({texts[0]})"]

    def failure(self, failure: Fail) -> list[str]:
        return [f'stop("{escaped(failure.message)}")']

    def definition(self, function: Procedure) -> list[str]:
        parameters = [self.variable(parameter.name) for parameter in function.parameters]
        opening = [*self.converted(function), *self.shapes(function)]
        return [
            *self.comment([function.summary] if function.summary else []),
            f"{self.function_name(function.name)} <- function({', '.join(parameters)}) {{",
            *self.indented(opening),
            *self.block(function.body),
            "}",
        ]

    def source(self) -> str:
        return (
            "\n\n".join(["\n".join(self.comment(self.program.header)), *self.definitions(self.public_first())]) + "\n"
        )
