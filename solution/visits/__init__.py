"""Predictors, stackers and decisions for visits."""
