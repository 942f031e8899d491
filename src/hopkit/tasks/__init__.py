"""Predictors, and their honest scores."""
