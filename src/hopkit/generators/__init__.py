"""Graphs that come from a model, from points, or from another graph."""
