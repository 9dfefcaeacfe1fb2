"""Predictors and stackers for star ratings."""
