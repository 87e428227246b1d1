"""Checked access to the fields of a parsed Tiled or LDtk file.

A field with no default is required. Numbers and flags may be text, since XML holds nothing else.
A bad field raises a `ValueError` that names it, and `errors.Within` adds the file and the place.
"""

import json
from collections.abc import Collection
from typing import Any, TypeAlias

from fastmove._base.checks import show
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import Point

Record: TypeAlias = dict[str, Any]

MAX_DEPTH = 64  # how deeply layer groups, or properties, may nest

_FLAGS = {"1": True, "true": True, "0": False, "false": False}


def parse_json(content: bytes, **options: Any) -> Record:
    """The object that a file holds. The options are those of `json.loads`."""
    try:
        document = json.loads(content, **options)
    except ValueError as error:
        raise ValueError(f"it cannot be read as JSON: {error}") from None
    if not isinstance(document, dict):
        raise ValueError(f"the top level must be an object, not {show(document)}")
    return document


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
    value: Any = record.get(key, default)
    if type(value) is int and low <= value <= high:
        return value
    try:
        if type(value) is not bool and low <= (result := float(value)) <= high and not result % 1:
            return int(result)
    except (TypeError, ValueError, OverflowError):
        pass
    raise _wrong(record, key, f"a whole number from {low:,} to {high:,}")


def whole_numbers(record: Record, key: str, high: int) -> list[int]:
    """A list of whole numbers from 0 to `high`."""
    values = record.get(key)
    if not isinstance(values, list):
        raise _wrong(record, key, "a list")
    for index, value in enumerate(values):
        if type(value) is not int or not 0 <= value <= high:
            raise ValueError(
                f"{key}[{index}] must be a whole number from 0 to {high:,}, not {show(value)}"
            )
    return values


def point(record: Record, key: str) -> Point:
    match record.get(key):
        case [x, y]:
            return number({key: x}, key), number({key: y}, key)
    raise _wrong(record, key, "[x, y]")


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


def children(record: Record, key: str, *, required: bool = False) -> list[Record]:
    value = record.get(key, None if required else [])
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise _wrong(record, key, "a list of objects")
    return value


def class_of(record: Record) -> str:
    """The class of a Tiled tile or object. Its key is `type`, except in Tiled 1.9."""
    return text(record, "type", "") or text(record, "class", "")


def opacity(record: Record) -> float:
    """The opacity of a Tiled layer or object, clamped from 0 to 1."""
    return min(max(number(record, "opacity"), 0.0), 1.0) if "opacity" in record else 1.0


def check_depth(depth: int) -> None:
    """`Within` reports this as it does Python's own limit: "it is nested too deeply"."""
    if depth > MAX_DEPTH:
        raise RecursionError


def _wrong(record: Record, key: str, expected: str) -> ValueError:
    if key not in record:
        return ValueError(f"{key} is missing")
    return ValueError(f"{key} must be {expected}, not {show(record[key])}")
