"""Pictures for debugging and docs."""

from fastmove.drawing.overlays import draw

__all__ = ["draw"]
