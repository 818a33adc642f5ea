"""The checker: which steps of a hand derivation hold, which one is wrong, and why."""

from symlik.checker.candidates import check_formula, check_steps
from symlik.checker.documents import check
from symlik.checker.report import Finding, Report

__all__ = ["Finding", "Report", "check", "check_formula", "check_steps"]
