"""Paths that jump: where a platformer's hero can go, and the inputs that take it there."""
