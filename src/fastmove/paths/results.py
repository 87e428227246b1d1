"""What the questions return."""

from fastmove.paths._path import Path
from fastmove.paths.status import Status

__all__ = ["Path", "Status"]
