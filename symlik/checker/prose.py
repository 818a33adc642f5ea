"""What the words around a formula say about its part in the argument.

Words never verify a step. They say what it should be compared with, and whether a mismatch is a slip.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from symlik.latex.reading.clauses import MathClause, Prose
from symlik.latex.reading.documents import Part, SectionTitle

FORMULA = "§"
_MEMORY = 400  # characters
_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bw\.r\.t)(?<!\beq)(?<!\bvs)(?<!\bresp)[.?!](?:\s|$)|\n\n(?=\s*[A-Z])"
)


def _cue(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})", re.IGNORECASE)


DEFINES = _cue(
    r"let\b|defin|denot|call\b|writ(e|ing)\b(?! (this|it|the \w+) )|put\b|introduc|suppos|consider|assum|instead"
    r"|another|other\b|now\b|new\b|second (model|sample)|alternativ|similarly|example|if\b|under\b|general|special"
    r"|case\b|take\b|choos|moment|unbiased|correct|reparam|with respect to the new"
)
POSES = _cue(
    r"set(s|ting)?\b|equat(e|es|ing)\b|solv|requir|vanish|zero\b|must\b|need|want|such that|so that|satisf|choos"
    r"|condition|cross|intersect|threshold|boundary|constrain|subject to|root|stationary|critical|if\b|when|suppos"
    r"|assum"
)
TO_ZERO = _cue(
    r"zero\b|vanish|stationary|critical point|score equation|likelihood equation|first.order|normal equation"
    r"|at the (maximum|optimum)"
)
STATIONARY = _cue(
    r"(?<!second )(derivative|differentiat|score|gradient)[^.]{0,80}(zero|vanish)|(score|likelihood) equation"
    r"|first.order condition|(stationary|critical) point|at the (maximum|optimum)"
)
DIFFERENTIATES = _cue(r"(?<!second )(derivative|differentiat)")
SCORE = _cue(r"score( function)?( is| equals| is given by)?\W*$")
QUOTES_A_MISTAKE = _cue(
    r"(common|typical|frequent|usual|classic) (mistake|error|slip) (is|would be)|mistakenly|wrongly|incorrectly"
    r"|(is|be) (wrong|incorrect|a mistake|tempting) to|(do not|don't|never) (write|conclude)"
)
FOLLOWS = _cue(
    r"so\b|hence|thus|therefore|giv(e|es|ing)\b|yield|get\b|obtain|find\b|solv|follow|impl(y|ies)|leads?\b"
    r"|becomes?\b|reduc|simplif|rearrang|divid|multipl|taking|take (the )?log|i\.e|that is|equivalent|means\b|whence"
    r"|root|solution|arriv|answer|cancel"
    r"|tidy|collect|expand|develop|combin|substitut|plug|rewrit|be written|which is|this is\W*$|or\W*$"
)
EQUIVALENT = re.compile(
    r"\W*(?:(?:and |which |this |that )?(?:is |holds |happens )?(?:if and only if|iff|exactly when|precisely when"
    r"|exactly where|equivalent to)|that is|i\.e\.?|or,? equivalently|equivalently|in other words)\W*(?:when|if"
    r"|for)?\W*",
    re.IGNORECASE,
)
ASIDE = re.compile(
    r"\W*(?:and )?(?:where|with|since|because|as|using|given|provided|here|noting|recalling|assuming|(?P<case>for|if"
    r"|when|whenever|on|as long as))\b[^§]{0,60}(?:§[^§]{0,60}){0,3}",
    re.IGNORECASE,
)
CASE = _cue(r"if\b|when|for\b|at\b|on\b|case|otherwise|unless|under\b|between|beyond|below|above|while")
CONDITIONAL = _cue(r"if\b|when|case|otherwise|unless|provided|as long as|for §|unconstrained|ignoring")
DECIDES = _cue(r"declar|decid|reject|choos|accept|say|pick|announc|favou?r|region|rule\b|test is|detector|guess")
IDENTITY = _cue(
    r"note|recall|identity|expand|simplif|rewrit|since|because|using|use\b|observe|completing|decompos|factor|we have"
)
HIDDEN_VALUES = _cue(
    r"standard (normal|gaussian)|unit\b|zero.mean|fair\b|equal(ly)? (prior|likely|prob|var|cost)|equiprob"
    r"|uniform prior|flat\b|symmetr"
)
CONSTRAINS = _cue(
    r"cent(e?red|ring)|orthogonal|(sum|add)s? (up )?to (one|zero|1|0)|normali[sz]ed|standardi[sz]ed|binary|bernoulli"
    r"|indicator variables|residuals sum"
)
FIXES = _cue(r"known|fixed|function of|conditional")
LOOSELY = _cue(r"up to|constant|ignor|drop|omit|neglect|proportional|irrelevant|not depend|free of|not involv|without")
APPROXIMATES = _cue(r"approx|large|stirling|taylor|asymptot|roughly|first.order|leading|limit")
REASONS = _cue(r"since|because|as\W*$|by\W*$|note|clearly")
ASSUMES = _cue(r"let\b|suppos|assum|throughout|given")
OTHER_RULE = _cue(
    r"instead|another|other|now\b|suppos|compar|similarly|otherwise|whereas|while|equal priors|special|example"
    r"|with §|for §|miss|alarm|error|H0 (if|when)|accept"
)
HYPOTHESES = _cue(r"under\b|H[01]\b|hypothes|if\b|when")
BOUNDARY = _cue(r"otherwise|boundary|end.?point|negative|if §|if not|unless|clip|truncat|constrain|nearest|round")
LIKELIHOOD_ALONE = _cue(r"mle?\b|maximum.likelihood")
OTHER_ESTIMATOR = _cue(
    r"moment|unbiased|corrected|another|instead|alternativ|posterior mean|bayes|unconstrained|naive|ignoring|flat"
    r"|uniform prior|tends|limit"
)
IN_WORDS = _cue(
    r"otherwise|unless|unconstrained|ignoring|other case|(if|when|case)\b(?![^.,]{0,12}§)|§ (is|are"
    r"|lies) (?!(not )?(an integer|(all )?equal)|largest)|every §"
)
COVERS = _cue(
    r"boundary|no estimate|not all|all (the )?§? ?(are )?equal|undefined|not exist|degenerate|distinct|at least (one"
    r"|two)"
)
ANOTHER_RULE = _cue(
    r"instead|another|suppos|would|were\b|might|naive|rule of thumb|compar|whereas|tempt|also|randomi|with probability"
)
PART_OF_A_RULE = _cue(r"or\b|and\W*(\||$)")
PEAK = _cue(r"largest|maximum|maximi[sz]ed|peaks?\b|greatest|highest")
ROOT = _cue(r"(changes|vanishes|is zero|zero|root)\b[^.§]{0,32}\b(at|for|when)\s*$")
TREND = _cue(
    r"(?:(?P<up>ris(es|ing)|increas\w+|exceeds|positive)|falls|decreas\w+|negative)\W*(?:§\W*)?(?:exactly when"
    r"|if and only if|iff|while|once|as long as|for|when)\W*$"
)
EXACTLY = _cue(r"exactly|only if|iff|while|once|as long as")
PUTS_BACK = _cue(r"(put|substitut|plugg?)\w* (this|it|these|them)( \w+)? (back|in)|profile")
TAKES_LOGS = _cue(
    r"(its|the|take|taking) (natural )?log(arithm)?s?\b(?![- ](like|prior|odds|ratio|dens|of the (prior|dens)))"
    r"|log.posterior"
)
NEGATED = _cue(r"negative|minus|divid|averag|multipl|scal")
SETS_UP = _cue(
    r"suppos|consider|let\b|assum|distribut|density|drawn|i\.?i\.?d|independent(ly)? (of each|and|\w+ variables)"
    r"|a sample|we (see|observe|flip|toss|have §)|follows? an?\b|prior"
)
SMALLEST = _cue(r"smallest|least|minimum|need|suffic")
CHANCE = _cue(r"with probability\W*$")
INTRODUCES_A_CASE = _cue(r"(if|iff|when|whenever|for|is)\W*$")
CHOOSES = _cue(r"choos\w* §|§ (is )?chosen")
RESULTS = _cue(r"then\W*$|gives?\W*$|get\W*$")
SETS_APART = _cue(r"suppose|case\b|assum")
POSTERIOR = _cue(r"posterior|kernel")
INTERVAL = _cue(r"interval")
EXACT = _cue(r"exact|credible")
NAMES_A_FUNCTION = _cue(r"fisher|information|cdf|distribution function|survival")
OBSERVED_INFORMATION = _cue(r"observed")
LOGARITHM = _cue(r"log")
OTHER_OBJECTIVE = _cue(
    r"negative|loss|average|per.observation|single|one observation|each observation|posterior|penali[sz]|profile"
    r"|lagrang|ratio|cost|objective"
)
OTHER_ESTIMATE = _cue(
    r"moment|unbiased|correct|another|instead|alternativ|defin|consider|let\b|compar|posterior mean|bayes|smooth"
    r"|shrink|boundary|constrain|naive|usual"
)
ANNOUNCES = _cue(r"theorem|show that|prove|claim|given by")
COUNTS = _cue(r"integer|whole number|count|number of")


@dataclass
class Surroundings:
    before: str = ""  # the sentence so far, with FORMULA for each formula in it
    lead: str = ""  # the words since the last relation
    after: str = ""  # the words up to the next relation or the end of the sentence
    earlier: str = ""  # the last few sentences
    sentence: int = 0
    is_aside: bool = False  # a "where ..." or "for ..." that qualifies the formula before it
    following: MathClause | None = None  # the next relation, if no words come between

    @property
    def is_solved_next(self) -> bool:
        return bool(self.following and self.following.arrow) or EQUIVALENT.fullmatch(self.after) is not None

    @property
    def leads_on(self) -> bool:
        """Whether an arrow, or the next row, works on this relation."""
        is_above_a_row = self.following and self.following.joint == "row" and not self.following.is_continuation
        return not self.is_aside and (self.is_solved_next or bool(is_above_a_row))

    def says(self, cue: re.Pattern[str]) -> bool:
        return cue.search(self.before) is not None

    def mentions(self, cue: re.Pattern[str]) -> bool:
        return cue.search(self.earlier + self.after) is not None


def contexts(parts: Sequence[Part]) -> tuple[dict[int, Surroundings], list[int]]:
    """By the position of each clause that has a sign. Also the number of the sentence that each part starts in."""
    sentences = []
    found: dict[int, Surroundings] = {}
    before = lead = earlier = ""
    last: Surroundings | None = None
    sentence, is_open = 0, False
    for position, part in enumerate(parts):
        sentences.append(sentence)
        if isinstance(part, Prose | SectionTitle):
            text = part.text if isinstance(part, Prose) else f". {part.text}: "
            if position and _is_displayed(parts, position - 1) and re.match(r"\s*(?!I\b)[A-Z]", text):
                text = ". " + text  # the full stop after a display is often left out
            first, *rest = _SENTENCE_END.split(text)
            if last and is_open:
                last.after += first[:_MEMORY]
            is_open &= not rest
            sentence += len(rest)
            before, lead = (rest[-1], rest[-1]) if rest else (before + first, lead + first)
            if (
                len(rest) > 1
                and not rest[-1].strip()
                or (rest and not rest[-1].strip() and isinstance(part, Prose) and first.strip())
            ):
                before = lead = (
                    next(piece for piece in (*rest[::-1], first, "-") if piece.strip()) + ". "
                    if _is_displayed(parts, position + 1)
                    else ""
                )
            before, lead, earlier = before[-_MEMORY:], lead[-_MEMORY:], (earlier + text)[-_MEMORY:]
        elif isinstance(part, MathClause) and part.signs:
            context = found[position] = Surroundings(before, lead, "", earlier, sentence)
            if last and not lead.strip(" \n,"):
                last.following = part
            last, lead, is_open = context, "", True
            before, earlier = before + FORMULA, earlier + FORMULA
        elif isinstance(part, MathClause):
            text = FORMULA + "".join(
                f"H{digit}" for digit in re.findall(r"^(?:\\mathcal)?\W*H\W*_\W*(\w)", part.operands[0].text)
            )
            text += " zero" * (part.operands[0].text == "0" and re.search(r"\b(to|be|equals?) $", before) is not None)
            before, lead, earlier = before + text, lead + text, earlier + text
            if last and is_open:
                last.after += text
    return found, sentences


def _is_displayed(parts: Sequence[Part], position: int) -> bool:
    """A sentence that ends just before a display, as "Set it to zero." does, still introduces it."""
    return position < len(parts) and isinstance(part := parts[position], MathClause) and part.display
