"""Crowds: many round agents that follow shared flow fields and avoid each other."""
