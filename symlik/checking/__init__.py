"""The checker: which steps of a hand derivation hold, which one is wrong, and why."""

from symlik.checking.candidates import check_formula, check_steps
from symlik.checking.documents import check
from symlik.checking.report import Finding, Report

__all__ = ["Finding", "Report", "check", "check_formula", "check_steps"]
