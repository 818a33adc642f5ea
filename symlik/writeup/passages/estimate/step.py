"""The maximisation over one parameter, with the names that its passage uses."""

from symlik.inference.estimate.record import Stage
from symlik.kernel.expr import Expr
from symlik.kernel.expr.conditions import TRUE
from symlik.writeup.notation import symbols
from symlik.writeup.passages.estimate.shapes import behaviour, outcome
from symlik.writeup.passages.estimate.voice import Voice, sentence


class Step:
    """`done` other parameters have been maximised over already. There is a stage for each region of the later ones."""

    def __init__(self, voice: Voice, stages: list[Stage], done: int, guard: Expr) -> None:
        self.voice, self.page = voice, voice.page
        self.stages, self.done, self.guard = stages, done, guard
        self.ascent, self.x = stages[0].ascent, stages[0].ascent.variable
        self.slopes = max((stage.slopes for stage in stages), key=len)
        self.is_alone = len(voice.parameters) == 1
        self.subject = voice.short if self.is_alone else voice.subject
        self.letter = voice.log_letter + (symbols.script("_", str(done)) if done else "")
        partial = rf"\frac{{\partial {self.letter}}}{{\partial {self.page.tex(self.x)}}}"
        self.derivative = voice.call(self.letter + "'", self.x) if self.is_alone or done else partial

    @property
    def previous(self) -> Expr:
        """The parameter that was maximised over last."""
        order = list(dict.fromkeys(stage.ascent.variable for stage in self.voice.record.arguments[0].stages))
        return order[order.index(self.x) - 1]

    @property
    def is_in_regions(self) -> bool:
        return len(self.stages) > 1 or self.stages[0].region is not TRUE

    def conclude(self, text: str, otherwise: str = "") -> None:
        """Say a sentence, under the case's condition if that has not been stated yet."""
        lead = otherwise if self.guard is TRUE else f"if {self.voice.words(self.guard)}, "
        self.page.say(sentence(lead + ("then " if lead.startswith("if") and text.startswith("$") else "") + text))
        self.guard = TRUE

    def describe(self) -> None:
        """How the function runs, and where it is largest, in each region."""
        if not self.is_in_regions:
            self.conclude(f"{self.subject} {behaviour(self.ascent, self.voice, own_only=True)}.", "so ")
            return
        for stage in self.stages:
            result = outcome(stage.ascent.peaks, self.voice, own_only=True)
            self.page.say("If @, @ @.", self.voice.words(stage.region), self.subject, result)
