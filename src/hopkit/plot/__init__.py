"""Matplotlib plots. Each takes an Axes as `ax`, or makes one, and returns it."""

from hopkit.plot.graphlets import graphlet_atlas, orbit_signature
from hopkit.plot.kernels import color_refinement, gram_matrix, substructure
from hopkit.plot.networks import graph
from hopkit.plot.nodes import centralities, degree_distribution, embedding
from hopkit.plot.scores import calibration, confusion, precision_recall, roc

__all__ = [
    "calibration",
    "centralities",
    "color_refinement",
    "confusion",
    "degree_distribution",
    "embedding",
    "gram_matrix",
    "graph",
    "graphlet_atlas",
    "orbit_signature",
    "precision_recall",
    "roc",
    "substructure",
]
