"""Grids, and the questions that games ask of them."""
