"""Graph kernels: how alike whole graphs are."""
