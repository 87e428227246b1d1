"""The error for bad level data."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastmove._base.limits import MAX_COORDINATE, check_size
from fastmove._base.types import Rect


class LevelError(ValueError):
    """A file, image or text cannot be read as a map. The message names it, and says why."""


@contextmanager
def naming(place: str) -> Iterator[None]:
    """When level data passes one of the engine's own limits, the fault is the file's."""
    try:
        yield
    except ValueError as error:
        raise LevelError(f"{place}: {error}") from None


def check_level_size(name: str, width: int, height: int) -> None:
    try:
        check_size(name, width, height)
    except ValueError as error:
        raise LevelError(str(error)) from None


def check_reach(name: str, rect: Rect) -> None:
    x, y, width, height = rect
    if not all(abs(edge) <= MAX_COORDINATE for edge in (x, y, x + width, y + height)):
        raise LevelError(
            f"{name} reaches past the limit of {MAX_COORDINATE:,} on coordinates, at {rect}"
        )
