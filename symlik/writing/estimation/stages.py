"""The argument for the general case, one parameter after another."""

from itertools import groupby

from symlik.algebra.cells import Cell
from symlik.algebra.conditions import TRUE, all_of, gt
from symlik.algebra.expr import ONE, Expr, add, log, split_power
from symlik.algebra.maxima.records import Ascent
from symlik.algebra.tidy import length
from symlik.derivation.estimates import Argument, Slope, Stage
from symlik.writing.estimation.opening import logarithm_line, state_logarithm
from symlik.writing.estimation.shapes import approach, behaviour, equation_of, outcome, runs
from symlik.writing.estimation.voice import Voice, sentence
from symlik.writing.notation import symbols
from symlik.writing.phrases import listed

_SIGNS = {1: "$+$", -1: "$-$", 0: "$0$", None: ""}
_ARROWS = {1: r"$\nearrow$", -1: r"$\searrow$", 0: r"$\rightarrow$", None: ""}
_FITS_A_TABLE = 7  # the longest point, by `tidy.length`, that a sign chart shows in full


def argue(voice: Voice, argument: Argument) -> None:
    groups = [list(group) for _, group in groupby(argument.stages, key=lambda stage: stage.ascent.variable)]
    done = 0
    for group in groups:
        step = _Step(voice, group, done, argument.guard if group is groups[-1] else TRUE, group is groups[-1])
        step.write()
        done += group[0].ascent.method != "constraint"


class _Step:
    """The maximisation over one parameter. `done` others have been maximised over already."""

    def __init__(self, voice: Voice, stages: list[Stage], done: int, guard: Expr, is_last: bool) -> None:
        self.voice, self.page = voice, voice.page
        self.stages, self.done, self.guard, self.is_last = stages, done, guard, is_last
        self.ascent, self.x = stages[0].ascent, stages[0].ascent.variable
        self.slopes = max((stage.slopes for stage in stages), key=len)
        self.is_alone = len(voice.parameters) == 1
        self.letter = voice.log_letter + (symbols.script("_", str(done)) if done else "")
        is_partial = not self.is_alone and not done
        self.derivative = (
            rf"\frac{{\partial {self.letter}}}{{\partial {self.page.tex(self.x)}}}"
            if is_partial
            else voice.call(self.letter + "'", self.x)
        )
        self.subject = voice.short if self.is_alone else voice.subject

    def write(self) -> None:
        method = self.ascent.method
        if method == "constraint":
            self.page.say(
                "The constraint gives $@ = @$, which leaves the other parameters free.",
                self.x,
                self.ascent.peaks[0].choices[0].value,
            )
        elif method == "lagrange":
            self._by_multiplier()
        elif method == "ratio":
            self._by_ratio()
        elif method in ("candidates", "path") or not self.slopes:
            self._without_calculus()
        else:
            self._differentiate()
            self._search() if method == "search" else self._conclude()

    def _lead(self) -> str:
        """Such as "If $0 < k < n$, ", for the sentence in which the case first matters."""
        return "" if self.guard is TRUE else f"if {self.voice.words(self.guard)}, "

    def _differentiate(self) -> None:
        voice, page = self.voice, self.page
        if self.done:
            voice.name_statistics(*[e for slope in self.slopes for e in (slope.height, *slope.forms)], self.guard)
        lone = self.slopes[0] if len(self.slopes) == 1 else None
        region = lone.region if lone and self.is_alone else TRUE
        where = "" if region is TRUE else f"for {voice.words(region)}, "
        lines = []
        if self.done:
            page.paragraph(
                "Put this back into $@$, keep the terms that hold @, and differentiate:", voice.log_letter, self.x
            )
        elif voice.record.objective.squares is not None:
            self._least_squares(voice.record.objective.squares)
        elif voice.record.problem.log_likelihood is not None and not voice.is_map:
            page.say(sentence(where + "differentiate" + self._respect() + ":"))
        elif lone is None or not lone.forms:
            state_logarithm(voice)
            page.say("" if lone else "Its derivative has a formula of its own on each stretch:")
        else:
            verb = (
                "take logarithms, up to a constant, and differentiate"
                if voice.is_map
                else "take logarithms and differentiate"
            )
            page.say(sentence(f"{where}{verb}{self._respect()}:"))
            lines.append(logarithm_line(voice))
        for slope in self.slopes:
            mark = "" if lone else page.formula(r" \qquad \text{for } @", page.tex.inline(slope.region))
            if self.done:
                lines.append(page.formula("@ = @@", voice.call(self.letter, self.x), slope.height, mark))
            forms = slope.forms if voice.is_full else slope.forms[-1:]
            lines += [f"{self.derivative} = {' = '.join(map(page.tex, forms))}{mark}"] * bool(forms)
        if lines:
            page.aligned(*[line + "," for line in lines[:-1]], lines[-1] + ".")
        voice.explain(*[form for slope in self.slopes for form in slope.forms])

    def _respect(self) -> str:
        others = [self.page.prose("@", x) for x in self.voice.parameters if x is not self.x]
        return self.page.prose(" with respect to @, holding @ fixed", self.x, listed(others)) if others else ""

    def _least_squares(self, squares: Expr) -> None:
        voice, page = self.voice, self.page
        state_logarithm(voice)
        fitted = [x for x in voice.parameters if squares.has(x)]
        names = listed([page.prose("@", x) for x in fitted])
        page.say("Only the sum of squares holds @, and its coefficient is negative.", names)
        page.say("So maximising @ over @ is minimising", voice.subject, names)
        page.display("@.", squares)
        page.say(f"Differentiate ${voice.log_letter}$" + self._respect() + ":")

    def _sign_sentence(self, slope: Slope) -> None:
        page = self.page
        if slope.curvature is not None:
            if slope.sign_of is None:
                page.say("This decreases as @ grows, since its own derivative", self.x)
            else:
                page.say("This is a positive multiple of")
                page.display("@,", slope.sign_of)
                page.say("which decreases as @ grows, since its derivative", self.x)
            page.display("@", slope.curvature)
            page.say("is never positive." if self.ascent.searches else "is negative.")
        elif slope.sign_of is not None and slope.sign_of.free and slope.sign_of is not slope.forms[-1]:
            rest = slope.forms[-1] / slope.sign_of
            is_denominator = all(
                (k := split_power(f)[1]).op == "num" and (k.value < 0 or f.op == "num") for f in rest.factors
            )
            reason = "The denominator is positive" if is_denominator else "The other factors are positive"
            if len(runs(self.ascent)) > 1 or self.guard is not TRUE:
                page.say("@, so the derivative has the sign of @.", reason, slope.sign_of)

    def _conclude(self) -> None:
        voice, page, ascent = self.voice, self.page, self.ascent
        if len(self.slopes) == 1:
            self._sign_sentence(self.slopes[0])
        if ascent.method == "median":
            page.say(
                "Between the observations, the sum of signs counts those on one side of @ against those on the other.",
                self.x,
            )
        if len(self.stages) > 1 or self.stages[0].region is not TRUE:
            for stage in self.stages:
                page.say(
                    "If @, @ @.", voice.words(stage.region), self.subject, behaviour(stage.ascent, voice, own_only=True)
                )
            return
        self._name_points()
        signs = runs(ascent)
        if len(signs) > 1 and (len(signs) > 2 or (self.is_alone and voice.is_full)):
            page.say("The signs are:" if self.guard is TRUE else f"If {voice.words(self.guard)}, the signs are:")
            self._table()
            self._compare()
        else:
            page.say(sentence(self._lead() + self._signs_in_words(signs)))
            self._compare(is_said=True)

    def _signs_in_words(self, signs: list[int]) -> str:
        result = behaviour(self.ascent, self.voice, own_only=not self.is_last or self.ascent.peaks[0].attained)
        if signs == [1, -1] and len(self.ascent.peaks) == 1:
            point = self.ascent.peaks[0].choices[0].value
            return self.page.prose(
                "the derivative changes from positive to negative at $@ = @$, so @ is largest there.",
                self.x,
                point,
                self.subject,
            )
        if len(signs) == 1:
            word = {1: "positive", -1: "negative", 0: "$0$"}[signs[0]]
            return f"the derivative is {word}, so {self.subject} {result}."
        return f"{self.subject} {result}."

    def _name_points(self) -> None:
        """A root, or a point too long for a table, is introduced under a name."""
        page, ascent = self.page, self.ascent
        inner = [cell.low for cell, _ in ascent.slopes[1:-1] if cell.is_point]
        in_table = len(runs(ascent)) > 2 or (self.is_alone and self.voice.is_full)
        long = [p for p in inner if p.op == "root" or (in_table and length(p) > _FITS_A_TABLE and p.op != "ranked")]
        marks = {1: ["^*"], 2: ["^-", "^+"]}.get(len(long), [f"^{{({k})}}" for k in range(1, len(long) + 1)])
        names = {point: page.tex(self.x) + mark for point, mark in zip(long, marks, strict=True)}
        if long and all(point.op == "root" for point in long):
            count = "exactly one solution" if len(long) == 1 else f"exactly {len(long)} solutions"
            reason = (
                "it goes from positive to negative values"
                if self.slopes[0].curvature
                else "its limits and turning points show where it changes sign"
            )
            page.say(sentence(f"{self._lead()}{reason}, so the equation"))
            page.display("@", equation_of(long[0], self.voice))
            page.say("has @, @.", count, listed([f"${name}$" for name in names.values()]))
            self.guard = TRUE
        elif long:
            page.say(sentence(f"{self._lead()}the sign changes at"))
            parts = [f"{names[p]} = {page.tex(p)}" if p.op != "root" else equation_of(p, self.voice) for p in long]
            page.display("@.", r", \qquad ".join(parts))
            self.guard = TRUE
        page.tex = page.tex.naming(names)
        self.voice.explain(*inner)

    def _table(self) -> None:
        page, ascent = self.page, self.ascent
        tops = {peak.choices[0].value for peak in ascent.candidates if peak.attained}
        best = {peak.choices[0].value for peak in ascent.peaks} if ascent.tied else set()
        parts = [
            part
            for k, part in enumerate(ascent.slopes)
            if not part[0].is_point or part[0].low in tops or 0 < k < len(ascent.slopes) - 1
        ]

        def label(cell: Cell) -> str:
            return page.prose("@", cell.low) if cell.is_point else page.prose("$(@, @)$", cell.low, cell.high)

        def mark(cell: Cell, sign: int | None) -> str:
            return (
                _ARROWS[sign]
                if not cell.is_point
                else "max"
                if cell.low in best
                else "local max"
                if cell.low in tops
                else ""
            )

        function = self.voice.call(
            self.letter if self.voice.is_map or not self.is_alone or "$" not in self.subject else self.voice.letter,
            self.x,
        )
        page.table(
            [self.x, *[label(cell) for cell, _ in parts]],
            [f"${self.derivative}$", *[_SIGNS[sign] for _, sign in parts]],
            [f"${function}$", *[mark(cell, sign) for cell, sign in parts]],
        )

    def _compare(self, is_said: bool = False) -> None:
        page, ascent = self.page, self.ascent
        if len(ascent.candidates) > 1:
            page.say("There is more than one local maximum, so compare the logarithms there, up to a common constant:")
            _heights_table(ascent, self.voice)
        is_plain = len(ascent.candidates) == 1 and ascent.peaks[0].attained and not ascent.peaks[0].choices[0].span
        if not is_said and not is_plain and ascent.tied:
            page.say("So @ @.", self.subject, outcome(ascent.peaks, self.voice, own_only=True))

    def _search(self) -> None:
        page, search = self.page, self.ascent.searches[0]
        if search.concave:
            self._sign_sentence(self.slopes[0])
            page.say("So there is one mode at most. If the derivative changes sign, the maximum is where it vanishes.")
            page.say(
                "If not, @ is constant or rises toward an end of the range of @, and has a maximum only if that end is included.",
                self.subject,
                self.x,
            )
        else:
            page.say("There may be several local maxima, and they have no closed form.")
        page.say("The proof covers this reduction; on data, the maximum is located by a search with certified bounds.")

    def _by_ratio(self) -> None:
        voice, page, x = self.voice, self.page, self.x
        letter = voice.letter if self.is_alone and "$" in self.subject else "M"
        if letter == "M":
            page.say("Write $@$ for what is left to maximise, up to a constant factor.", voice.call("M", x))
        page.say("Since @ is an integer, compare neighbouring values.", x)
        for slope in self.slopes:
            page.say(
                "For @," if slope.region is not TRUE else "", *[voice.words(slope.region)] * (slope.region is not TRUE)
            )
            page.display(r"\frac{@}{@} = @.", voice.call(letter, x), voice.call(letter, x - 1), slope.forms[-1])
        turns = [cell.low for cell, sign in self.ascent.slopes if sign == 0 and cell.is_point]
        if self.slopes[0].sign_of is not None and self.slopes[0].sign_of.has(x) and len(self.slopes) == 1:
            page.say("This exceeds $1$ exactly when @.", gt(self.slopes[0].sign_of, 0))
        if runs(self.ascent) == [1, -1] and len(turns) == 1:
            if turns[0].op == "root":
                page.say("The ratio passes $1$ once, at the solution $@^*$ of", x)
                page.display("@.", equation_of(turns[0], voice))
                page.tex = page.tex.naming({turns[0]: page.tex(x) + "^*"})
            page.say("So @ rises while $@ < @$ and falls once $@ > @$.", self.subject, x, turns[0], x, turns[0])
            page.say(sentence(f"{self._lead()}it {outcome(self.ascent.peaks, voice, own_only=True)}."))
            return
        if len(signs := runs(self.ascent)) == 1 and signs[0] and self.guard is TRUE:
            page.say("This is @ than $1$.", "greater" if signs[0] > 0 else "less")
        for stage in self.stages:
            lead = self._lead() if stage.region is TRUE else f"if {voice.words(stage.region)}, "
            page.say(sentence(f"{lead or 'so '}{self.subject} {behaviour(stage.ascent, voice, own_only=True)}."))

    def _without_calculus(self) -> None:
        voice, page, ascent = self.voice, self.page, self.ascent
        if ascent.method == "path":
            if not self.done:
                state_logarithm(voice)
            page.say(
                sentence(
                    f"{self._lead()}no term of this tends to $-\\infty$ {approach(ascent.peaks[0], voice)}, and one tends to $+\\infty$."
                )
            )
        elif len(ascent.candidates) > 1 and len(self.stages) == 1:
            if not self.done:
                state_logarithm(voice)
            page.say(sentence(f"{self._lead()}there are only {len(ascent.candidates)} values to compare:"))
            _heights_table(ascent, voice)
            page.say(f"So {self.subject} {outcome(ascent.peaks, voice)}." if ascent.tied else "")
        else:
            for stage in self.stages:
                lead = self._lead() if stage.region is TRUE else f"if {voice.words(stage.region)}, "
                page.say(sentence(f"{lead}{self.subject} {behaviour(stage.ascent, voice, own_only=True)}."))

    def _by_multiplier(self) -> None:
        voice, page = self.voice, self.page
        state_logarithm(voice)
        weights = [
            stretch.slope * x
            for stretch, x in zip(self.ascent.stretches, voice.parameters, strict=True)
            if stretch.slope
        ]
        page.say(sentence(rf"{self._lead()}use a Lagrange multiplier $\nu$ for the constraint. At a stationary point,"))
        page.display(
            r"@ = \nu,",
            " = ".join(
                rf"\frac{{{page.tex(c)}}}{{{page.tex(x)}}}" for c, x in zip(weights, voice.parameters, strict=True)
            ),
        )
        page.say(r"and since the probabilities add up to $1$, $\nu = @$.", add(*weights))
        page.say(
            r"This is the global maximum: by $\ln u \le u - 1$, which is strict unless $u = 1$, moving away from it lowers $@$.",
            voice.log_letter,
        )


def _heights_table(ascent: Ascent, voice: Voice) -> None:
    page, x = voice.page, ascent.variable
    peaks = list({peak.choices[0]: peak for peak in ascent.candidates}.values())
    voice.name_statistics(*[peak.height for peak in peaks])
    rows = [
        [page.prose(r"$\to @$" if peak.choices[0].is_limit else "@", peak.choices[0].value), peak.height]
        for peak in peaks
    ]
    page.table([x, f"${voice.log_letter}$, up to a constant"], *rows)
