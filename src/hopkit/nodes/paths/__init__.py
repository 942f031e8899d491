"""Measures that follow shortest paths."""
