"""Boxes that sweep through tile maps."""
