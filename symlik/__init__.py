"""Proved maximum-likelihood estimators and decision rules."""
