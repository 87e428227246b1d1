"""Chooses which tiles and objects of a level are walls, and in which collision layers."""
