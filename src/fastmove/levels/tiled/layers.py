"""Flattens the tree of layers, and gives each a unique name.

A layer inherits the offset, visibility, opacity and properties of the groups that it is in.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record
from fastmove.levels.model import Properties
from fastmove.levels.tiled.classes import Classes
from fastmove.levels.tiled.documents import Budget

_KINDS = ("tilelayer", "objectgroup", "imagelayer", "group")


class Layer(NamedTuple):
    record: Record
    path: tuple[str, ...]  # the names of its groups, then its own
    offset: Point
    visible: bool
    opacity: float
    properties: Properties


def flatten(level: Record, classes: Classes, entries: Budget) -> list[Layer]:
    """The tile and object layers, from the back to the front."""
    return list(_descend(Layer(level, (), (0.0, 0.0), True, 1.0, {}), classes, entries))


def unique_names(layers: list[Layer]) -> list[str]:
    """Each layer's own name; where those clash, "Group/Name"; where those do, "Name (2)"."""
    uses = Counter(layer.path[-1] for layer in layers)
    wanted = ["/".join(path) if uses[path[-1]] > 1 else path[-1] for _, path, *_ in layers]
    reserved, copies, names = set(wanted), Counter[str](), []
    for stem in wanted:
        name = stem
        copies[stem] += 1
        if copies[stem] > 1:
            while (name := f"{stem} ({copies[stem]})") in reserved:
                copies[stem] += 1
        names.append(name)
    return names


def _descend(group: Layer, classes: Classes, entries: Budget) -> Iterator[Layer]:
    fields.check_depth(len(group.path))
    for record in fields.children(group.record, "layers"):
        with Within("layer", record.get("name", "")):
            kind = fields.choice(record, "type", _KINDS)
            if kind == "imagelayer":
                continue
            x, y = fields.number(record, "offsetx", 0), fields.number(record, "offsety", 0)
            defaults = classes.defaults(fields.text(record, "class", ""), "layer")
            layer = Layer(
                record,
                path=(*group.path, fields.text(record, "name", "")),
                offset=(group.offset[0] + x, group.offset[1] + y),
                visible=fields.flag(record, "visible", True) and group.visible,
                opacity=fields.opacity(record) * group.opacity,
                properties=group.properties | defaults | classes.properties(record),
            )
            entries.spend(len(layer.properties) + sum(map(len, group.path)))
        yield from _descend(layer, classes, entries) if kind == "group" else [layer]
