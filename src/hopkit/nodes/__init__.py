"""Measures of a node, one to a file."""
