"""Every key of a problem, with the kinds of problem that take it. Each is a flag too."""

from dataclasses import dataclass
from typing import Literal, get_args

ProblemKind = Literal["estimation", "decision", "test", "questions"]
ANY: tuple[ProblemKind, ...] = get_args(ProblemKind)
ESTIMATION: tuple[ProblemKind, ...] = ("estimation",)
DECISION: tuple[ProblemKind, ...] = ("decision",)
TEST: tuple[ProblemKind, ...] = ("test",)


@dataclass(frozen=True)
class Keyword:
    name: str
    kinds: tuple[ProblemKind, ...]
    metavar: str
    help: str
    is_repeatable: bool = False
    other_flag: str = ""


KEYWORDS = (
    Keyword(
        "model", (*ESTIMATION, *TEST, "questions"), "STATEMENT", "A `~` statement, or a definition. Repeatable.", True
    ),
    Keyword("likelihood", ESTIMATION, "FORMULA", "A bare likelihood, in place of a model."),
    Keyword("log_likelihood", ESTIMATION, "FORMULA", "A bare log-likelihood, in place of a model."),
    Keyword("estimate", ESTIMATION, "NAMES", "The parameters to estimate, such as mu,sigma.", True, "--for"),
    Keyword(
        "prior",
        (*ESTIMATION, "questions"),
        "STATEMENT",
        "A `~` statement on a parameter, or `p ~ Jeffreys`. Repeatable.",
        True,
    ),
    Keyword("method", ESTIMATION, "METHOD", "ml, map, moments, umvue, bayes or linear. Default: ml, or map."),
    Keyword("loss", ESTIMATION, "LOSS", 'For bayes: squared, absolute, or a formula such as "(p_hat - p)^2/p".'),
    Keyword("estimator", ESTIMATION, "FORMULA", 'Your own: "2*mean(x)" or, of several, "mu = mean(x)".', True),
    Keyword("compare", ESTIMATION, "RIVALS", "Methods or formulas to set beside the estimator. Repeatable.", True),
    Keyword("show", ESTIMATION, "SECTIONS", "Any of sufficiency,bias,information,asymptotics,posterior,risk.", True),
    Keyword("level", ESTIMATION, "P", "The level of a confidence or credible interval, such as 0.95."),
    Keyword("interval", ESTIMATION, "KIND", "exact, likelihood, wald, score, or one bound: lower, upper."),
    Keyword("h1", DECISION, "STATEMENT", "A `~` statement that holds under H1. Repeatable.", True),
    Keyword("h0", DECISION, "STATEMENT", "A `~` statement that holds under H0. Repeatable.", True),
    Keyword("hypotheses", DECISION, "NAME=STATEMENT", "In place of --h1 and --h0, for any number. Repeatable.", True),
    Keyword("priors", DECISION, "PAIRS", 'With --hypotheses: "low=0.5 mid=0.3 high=0.2".', True),
    Keyword("solve", DECISION, "NAME", "A constant to fix, so that --region has size --alpha or the rule has --power."),
    Keyword("labels", DECISION, "PAIRS", 'Names for the hypotheses: "h1=person present, h0=room empty".', True),
    Keyword("pi0", DECISION, "P", "The prior probability of H0."),
    Keyword("pi1", DECISION, "P", "The prior probability of H1."),
    Keyword("costs", DECISION, "PAIRS", '"false_alarm=1 miss=5", or a row for each true hypothesis: "0,1; 5,0".', True),
    Keyword("tau", DECISION, "T", "A threshold on the likelihood ratio."),
    Keyword("alpha", DECISION + TEST, "P", "A bound on the size, or false-alarm probability."),
    Keyword("power", DECISION + TEST, "P", "With --alpha: find the smallest sample with this power."),
    Keyword("region", DECISION, "CONDITION", 'Your own rule, whose errors are wanted: "x >= 1" declares H1 there.'),
    Keyword(
        "rule",
        DECISION + TEST,
        "RULE",
        "ml, map, bayes, lrt, neyman-pearson, minimax; ump, glrt, wald, score.",
    ),
    Keyword("ties", DECISION, "h0|h1", "Who gets a ratio that equals the threshold. Default: h0."),
    Keyword("null", TEST, "CONDITION", 'The null hypothesis, such as "mu = mu0" or "p <= 1/2". Repeatable.', True),
    Keyword("alternative", TEST, "CONDITION", "Default: the rest of the space. Repeatable.", True),
    Keyword("unknown", (*TEST, "questions"), "NAMES", "All the unknown parameters. Default: the null's.", True),
    Keyword("approximate", TEST, "true|false", "Refer the ratio to chi-squared even where its exact law is derived."),
    Keyword("shapes", ANY, "PAIRS", 'The sizes of vectors and matrices: "y=n X=n,p beta=p".', True),
    Keyword("observe", ANY, "NAMES", "The variables that are seen. The others are hidden.", True),
    Keyword("weights", ANY, "NAME", "A column of counts: each row stands for that many observations."),
    Keyword("let", ANY, "NAME=FORMULA", 'A name for a formula: "T = sum(x[i])". Repeatable.', True),
    Keyword("find", ANY, "QUESTION", 'A question about the model, such as "E[x | x > 1]". Repeatable.', True),
    Keyword("assume", ANY, "RELATION", 'A relation that holds, such as "0 <= p <= 1". Repeatable.', True),
    Keyword("integers", ANY, "NAMES", "Names that are integers, such as k,n.", True),
    Keyword("data", ANY, "VALUES", 'Values for a worked example: "k=3 n=10", x=2,2,3 or a CSV file.', True, "--at"),
    Keyword("title", ANY, "TEXT", "The write-up's heading."),
    Keyword("statement", ANY, "TEXT", "The problem in your own words, as Markdown."),
    Keyword("voice", ANY, "VOICE", "detection or statistics. Default: statistics for a test, otherwise detection."),
    Keyword("symbols", ANY, "PAIRS", r'Your own notation: "L=\mathcal L, ln=log, hat=tilde".', True),
)
KEYS = {keyword.name: keyword for keyword in KEYWORDS}
