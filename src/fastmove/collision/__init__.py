"""Worlds of tiles and shapes, the bodies that move through them, and rays, shots and sensors."""
