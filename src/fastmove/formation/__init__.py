"""Formations: rows and columns that march from edge to edge, as arcade invaders do."""
