"""Random walks and the vectors learned from them."""
