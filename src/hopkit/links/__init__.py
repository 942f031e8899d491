"""Scores for pairs of nodes, and the best unlinked pairs by each."""
