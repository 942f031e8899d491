"""The immutable graph, and its conversions."""
