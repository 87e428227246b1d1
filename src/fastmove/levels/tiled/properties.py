"""Custom properties, as Python values: a class is a dict, and an object is its id."""

import sys
from typing import Any

from fastmove.levels import fields
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record
from fastmove.levels.model import Properties

_LARGEST_FLOAT = sys.float_info.max
_LARGEST_INT = 2**53  # that a float holds exactly


def read_properties(owner: Record, depth: int = 0) -> Properties:
    if "properties" not in owner:
        return {}
    if isinstance(owner["properties"], dict):  # JSON before Tiled 1.2, and its classes since
        types = fields.child(owner, "propertytypes")
        entries = [
            {"name": name, "type": types.get(name, ""), "value": value}
            for name, value in owner["properties"].items()
        ]
    else:
        entries = fields.children(owner, "properties")

    properties = {}
    for entry in entries:
        with Within("property", entry.get("name", "")):
            properties[fields.text(entry, "name")] = _value(entry, depth)
    return properties


def _value(entry: Record, depth: int) -> Any:
    fields.check_depth(depth)
    match fields.text(entry, "type", ""), entry.get("value"):
        case ("bool", _) | ("", bool()):
            return fields.flag(entry, "value")
        case ("int" | "object", _) | ("", int()):
            return fields.whole(entry, "value", None, -_LARGEST_INT, _LARGEST_INT)
        case ("float", _) | ("", float()):
            return fields.number(entry, "value", None, -_LARGEST_FLOAT, _LARGEST_FLOAT)
        case ("class", _) | ("", dict()):
            return read_properties({"properties": entry.get("value", {})}, depth + 1)
        case ("list", _) | ("", list()):
            return [_value(item, depth + 1) for item in fields.children(entry, "value")]
        case _:
            return fields.text(entry, "value")
