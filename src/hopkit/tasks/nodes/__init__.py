"""Predicting labels or numbers for nodes."""
