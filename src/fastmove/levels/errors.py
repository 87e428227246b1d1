"""The error for bad level data, and the checks of limits that raise it."""

from collections.abc import Sequence
from typing import Any

from fastmove._base import state
from fastmove._base.checks import show
from fastmove._base.limits import MAX_COORDINATE, check_size
from fastmove._base.types import Rect
from fastmove.levels import migrations


class LevelError(state.Saved, ValueError):
    """A file, image or text cannot be read as a map. The message names it, and says why.

    It is a `ValueError`. A level also raises it when its walls or shapes cannot be worked out.
    """

    _lines: Sequence[str] = ()  # of a message that has several; a name may hold a line break too

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args, self.__getstate__()  # an exception's own omits slots

    def __setstate__(self, saved: Any) -> None:
        super().__setstate__(migrations.numbered(saved))


def error_of_lines(lines: Sequence[str]) -> LevelError:
    error = LevelError("\n".join(lines))
    error._lines = lines
    return error


def lines_of(error: Exception) -> Sequence[str]:
    """The lines that a message was written in, whatever the names in it hold."""
    return error._lines if isinstance(error, LevelError) and error._lines else [str(error)]


class Within:
    """Turns a `ValueError` into a `LevelError` whose message starts with where it arose.

    These nest, to give messages such as "cave.tmx: layer 'Ground': width is missing".
    """

    def __init__(self, place: str, name: object = None) -> None:
        self.place, self.name = place, name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, ValueError | RecursionError):
            place = self.place if self.name is None else f"{self.place} {show(self.name)}"
            cause = error if isinstance(error, ValueError) else "it is nested too deeply"
            raise LevelError(f"{place}: {cause}") from None


def check_level_size(name: str, width: int, height: int) -> None:
    try:
        check_size(name, width, height)
    except ValueError as error:
        raise LevelError(str(error)) from None


def check_bounds(rect: Rect) -> None:
    """Refuse a rect that reaches past the limit on coordinates. Call it `Within` a place."""
    x, y, width, height = rect
    if not max(-x, -y, x + width, y + height) <= MAX_COORDINATE:
        raise LevelError(f"it reaches past the limit on coordinates, {MAX_COORDINATE:,}, at {rect}")
