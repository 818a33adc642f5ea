"""What the checker says about a document."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

Verdict = Literal["proved", "tested", "wrong", "given", "unchecked"]
VERDICTS: tuple[Verdict, ...] = ("proved", "tested", "wrong", "given", "unchecked")


class Ruling(NamedTuple):
    """A verdict that has not been given its place yet."""

    verdict: Verdict
    message: str
    slip: str = ""

    @property
    def holds(self) -> bool:
        return self.verdict in ("proved", "tested")


@dataclass(frozen=True)
class Finding:
    """One step: a relation sign, an implication with the relation that it leads to, or an entry of a matrix."""

    file: str
    line: int
    column: int
    verdict: Verdict
    message: str
    source: str = ""  # the line as its author wrote it
    slip: str = ""  # a stable name for a common slip, such as "lost-sign"
    conclusion: bool = False  # whether it states a final estimate or rule

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.verdict}: {self.message}"


@dataclass(frozen=True)
class Report:
    file: str
    findings: tuple[Finding, ...]
    notes: tuple[str, ...] = ()  # what the argument leaves out

    @property
    def counts(self) -> dict[Verdict, int]:
        found = Counter(finding.verdict for finding in self.findings)
        return {verdict: found[verdict] for verdict in VERDICTS}

    @property
    def wrong(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.verdict == "wrong")

    def status(self, strict: bool = False) -> int:
        """The exit status: 1 if a step is wrong, 3 if too much is unchecked, and otherwise 0."""
        counts = self.counts
        if counts["wrong"]:
            return 1
        verified = counts["proved"] + counts["tested"]
        open_end = any(finding.conclusion and finding.verdict == "unchecked" for finding in self.findings)
        return 3 if open_end or counts["unchecked"] > (0 if strict else verified) or not self.findings else 0

    @property
    def ok(self) -> bool:
        return self.status() == 0

    def to_dict(self) -> dict[str, Any]:
        findings = [asdict(finding) for finding in self.findings]
        return {"file": self.file, "counts": self.counts, "findings": findings, "notes": list(self.notes)}

    def __str__(self) -> str:
        return "\n".join([*map(str, self.findings), *(f"{self.file}: note: {note}" for note in self.notes)])
