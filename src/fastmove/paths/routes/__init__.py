"""Routes: straight segments in continuous space, for a box of any size."""
