"""Floods: flow fields to the nearest goal, and the cells within a budget of a start."""
