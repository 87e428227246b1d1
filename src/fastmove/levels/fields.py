"""The fields of a parsed file, checked. XML holds only text, so numbers and flags may be text.

A field with no default is required. Whatever is wrong raises `ValueError`, and gathers the places
that it passes through on its way out.
"""

from collections.abc import Collection
from typing import Any, TypeAlias

from fastmove._base.checks import show
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import Rect
from fastmove.levels.errors import LevelError

Record: TypeAlias = dict[str, Any]

MAX_DEPTH = 64  # of groups, and of properties

_FLAGS = {"1": True, "true": True, "0": False, "false": False}


class Within:
    """Turns a complaint into a `LevelError` that says where it arose."""

    def __init__(self, place: str, name: object = None) -> None:
        self.place, self.name = place, name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, ValueError | RecursionError):
            place = self.place if self.name is None else f"{self.place} {show(self.name)}"
            cause = error if isinstance(error, ValueError) else "it is nested too deeply"
            raise LevelError(f"{place}: {cause}") from None


def number(
    record: Record,
    key: str,
    default: float | None = None,
    low: float = -MAX_COORDINATE,
    high: float = MAX_COORDINATE,
) -> float:
    value: Any = record.get(key, default)
    try:
        if type(value) is not bool and low <= (result := float(value)) <= high:
            return result
    except (TypeError, ValueError, OverflowError):
        pass
    raise _wrong(record, key, f"a number from {low:,} to {high:,}")


def whole(
    record: Record,
    key: str,
    default: int | None = None,
    low: int = 0,
    high: int = MAX_COORDINATE,
) -> int:
    result = number(record, key, default, low, high)
    if not result.is_integer():
        raise _wrong(record, key, "a whole number")
    return int(result)


def flag(record: Record, key: str, default: bool | None = None) -> bool:
    value = record.get(key, default)
    if isinstance(value, str):
        value = _FLAGS.get(value.strip().lower())
    if value not in (False, True):
        raise _wrong(record, key, "true or false")
    return bool(value)


def text(record: Record, key: str, default: str | None = None) -> str:
    value = record.get(key, default)
    if not isinstance(value, str):
        raise _wrong(record, key, "text")
    return value


def choice(record: Record, key: str, options: Collection[str], default: str | None = None) -> str:
    value = text(record, key, default)
    if value not in options:
        raise _wrong(record, key, " or ".join(repr(option) for option in options if option))
    return value


def child(record: Record, key: str) -> Record:
    value = record.get(key, {})
    if not isinstance(value, dict):
        raise _wrong(record, key, "an object")
    return value


def children(record: Record, key: str) -> list[Record]:
    value = record.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise _wrong(record, key, "a list of objects")
    return value


def class_of(record: Record) -> str:
    """Of a tile or an object. Only Tiled 1.9 saved it as `class`."""
    return text(record, "type", "") or text(record, "class", "")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError


def check_reach(rect: Rect) -> None:
    x, y, width, height = rect
    if max(-x, -y, x + width, y + height) > MAX_COORDINATE:
        raise ValueError(f"its bounds {rect} pass the limit on coordinates, {MAX_COORDINATE:,}")


def _wrong(record: Record, key: str, expected: str) -> ValueError:
    if key not in record:
        return ValueError(f"{key} is missing")
    return ValueError(f"{key} must be {expected}, not {show(record[key])}")
