"""Custom properties, as Python values: a class is a dict, and an object is its id."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from fastmove.levels import fields
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record
from fastmove.levels.model import Properties

_LARGEST_FLOAT = sys.float_info.max
_LARGEST_INT = 2**53  # that a float holds exactly


class Context(NamedTuple):
    """What a property's value depends on, besides its own record."""

    defaults: Callable[[str], Properties]  # the members of a class, by its name
    declared: Callable[[str], list[Record]]  # the records of those members in the project
    locate: Callable[[str], str]  # a file's name, made relative to the map


def read_properties(owner: Record, context: Context, depth: int = 0) -> Properties:
    if "properties" not in owner:
        return {}
    if isinstance(owner["properties"], dict):  # JSON before Tiled 1.2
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
            properties[fields.text(entry, "name")] = _value(entry, context, depth)
    return properties


def _value(entry: Record, context: Context, depth: int) -> Any:
    fields.check_depth(depth)
    match fields.text(entry, "type", ""), entry.get("value"):
        case ("bool", _) | ("", bool()):
            return fields.flag(entry, "value")
        case ("int" | "object", _) | ("", int()):
            return fields.whole(entry, "value", None, -_LARGEST_INT, _LARGEST_INT)
        case ("float", _) | ("", float()):
            return fields.number(entry, "value", None, -_LARGEST_FLOAT, _LARGEST_FLOAT)
        case ("class", _) | ("", dict()):
            # A map spells this key in lower case, and a project does not.
            name = fields.text(entry, "propertytype", "") or fields.text(entry, "propertyType", "")
            defaults, value = context.defaults(name), entry.get("value", {})
            if isinstance(value, dict):
                value = _typed_members(value, context.declared(name))
            return _overlaid(defaults, read_properties({"properties": value}, context, depth + 1))
        case ("list", _) | ("", list()):
            return [_value(item, context, depth + 1) for item in fields.children(entry, "value")]
        case "file", _:
            return context.locate(fields.text(entry, "value"))
        case _:
            return fields.text(entry, "value")


def _typed_members(values: Record, declared: list[Record]) -> list[Record]:
    """JSON gives the members of a class no types, so its project says which can hold a file."""
    holds = {"file": str, "class": dict}
    typed = {
        member["name"]: member
        for member in declared
        if isinstance(values.get(member["name"]), holds.get(member.get("type", ""), ()))
    }
    return [typed.get(name, {}) | {"name": name, "value": value} for name, value in values.items()]


def _overlaid(defaults: Properties, members: Properties) -> Properties:
    """A class's defaults under the members that are set, and likewise for classes within it."""
    merged = defaults | members
    for name, value in members.items():
        if isinstance(value, dict) and isinstance(defaults.get(name), dict):
            merged[name] = _overlaid(defaults[name], value)
    return merged
