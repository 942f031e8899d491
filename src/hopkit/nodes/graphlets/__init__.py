"""Counting small induced subgraphs around nodes and edges."""
