"""Predicting links, and what an edge is like."""
