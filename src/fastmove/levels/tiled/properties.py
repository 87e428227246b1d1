"""Custom properties, as Python values: a class is a dict, and an object is its id."""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from fastmove.levels import fields
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record
from fastmove.levels.model import Properties

Defaults: TypeAlias = Callable[[str], Properties]  # the members of a class, by its name

_LARGEST_FLOAT = sys.float_info.max
_LARGEST_INT = 2**53  # that a float holds exactly


def read_properties(owner: Record, defaults: Defaults, depth: int = 0) -> Properties:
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
            properties[fields.text(entry, "name")] = _value(entry, defaults, depth)
    return properties


def _value(entry: Record, defaults: Defaults, depth: int) -> Any:
    fields.check_depth(depth)
    match fields.text(entry, "type", ""), entry.get("value"):
        case ("bool", _) | ("", bool()):
            return fields.flag(entry, "value")
        case ("int" | "object", _) | ("", int()):
            return fields.whole(entry, "value", None, -_LARGEST_INT, _LARGEST_INT)
        case ("float", _) | ("", float()):
            return fields.number(entry, "value", None, -_LARGEST_FLOAT, _LARGEST_FLOAT)
        case ("class", _) | ("", dict()):
            members = read_properties({"properties": entry.get("value", {})}, defaults, depth + 1)
            # A map spells this key in lower case, and a project does not.
            name = fields.text(entry, "propertytype", "") or fields.text(entry, "propertyType", "")
            return _overlaid(defaults(name), members)
        case ("list", _) | ("", list()):
            return [_value(item, defaults, depth + 1) for item in fields.children(entry, "value")]
        case _:
            return fields.text(entry, "value")


def _overlaid(defaults: Properties, members: Properties) -> Properties:
    """A class's defaults under the members that are set, and likewise for classes within it."""
    merged = defaults | members
    for name, value in members.items():
        if isinstance(value, dict) and isinstance(defaults.get(name), dict):
            merged[name] = _overlaid(defaults[name], value)
    return merged
