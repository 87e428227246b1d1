"""The error for bad level data."""

from fastmove._base.limits import check_size


class LevelError(ValueError):
    """A file, image or text cannot be read as a map. The message names it, and says why."""


def check_level_size(name: str, width: int, height: int) -> None:
    try:
        check_size(name, width, height)
    except ValueError as error:
        raise LevelError(str(error)) from None
