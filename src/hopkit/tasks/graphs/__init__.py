"""Predicting a label or a number for whole graphs."""
