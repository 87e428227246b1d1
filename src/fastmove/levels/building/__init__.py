"""Turns the outlines of chosen tiles and objects into shapes, worlds, grids and zones."""
