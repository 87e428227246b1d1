"""LDtk's JSON files, and the kinds of field that all their parts share."""

from typing import Any

from fastmove._base import checks
from fastmove._base.checks import show
from fastmove._base.limits import MAX_COORDINATE
from fastmove.levels import fields
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record
from fastmove.levels.files import open_bytes
from fastmove.levels.model import Properties

MAX_ID = 2**31 - 1
MAX_TILE = MAX_ID - 1  # LDtk counts tiles from 0, which here is empty, so each id gains 1


def read_json(path: str) -> Record:
    with open_bytes(path) as file, Within(path):
        document = fields.parse_json(file.read(), parse_float=_finite, parse_constant=_finite)
    return without_nulls(document)


def _finite(digits: str) -> float:
    return checks.number("every number", float(digits))


def without_nulls(record: Record) -> Record:
    """LDtk writes null for a field that has no value, which is the same as leaving it out."""
    return {key: value for key, value in record.items() if value is not None}


def records(owner: Record, key: str, *, required: bool = False) -> list[Record]:
    return [without_nulls(each) for each in fields.children(owner, key, required=required)]


def positive(record: Record, key: str) -> int:
    return fields.whole(record, key, None, 1)


def read_properties(owner: Record) -> Properties:
    """The custom fields of a level or an entity."""
    properties = {}
    for field in fields.children(owner, "fieldInstances"):
        name, value = fields.text(field, "__identifier"), field.get("__value")
        with Within("field", name):
            if isinstance(value, list):
                properties[name] = [_field_value(item) for item in value]
            else:
                properties[name] = _field_value(value)
    return properties


def _field_value(value: Any) -> Any:
    """A plain value, a point as its cell, or the flat record of a tile or of a reference."""
    parts = value if isinstance(value, dict) else {"": value}
    if any(isinstance(part, list | dict) for part in parts.values()):
        raise ValueError(f"it must be a value with none nested in it, not {show(value)}")
    if parts.keys() == {"cx", "cy"}:
        return tuple(fields.whole(parts, key, None, -MAX_COORDINATE) for key in ("cx", "cy"))
    return value
