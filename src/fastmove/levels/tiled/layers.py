"""Flattens the tree of layers, and gives each a unique name.

A layer inherits the offset, visibility, opacity, tint, parallax and properties of its groups.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.colors import Rgba, multiplied, parsed_color
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record
from fastmove.levels.model import Properties
from fastmove.levels.numbering import numbered_names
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
    tint: Rgba | None = None
    parallax: Point = (1.0, 1.0)


def flatten(level: Record, classes: Classes, entries: Budget) -> list[Layer]:
    """The tile, object and image layers, from the back to the front."""
    return list(_descend(Layer(level, (), (0.0, 0.0), True, 1.0, {}), classes, entries))


def unique_names(layers: list[Layer]) -> list[str]:
    """Each layer's own name; where those clash, "Group/Name"; where those do, "Name (2)".

    Image layers are named last, so that adding art never renames a layer of walls.
    """
    is_image = [layer.record["type"] == "imagelayer" for layer in layers]
    paths = [(layer.path, image) for layer, image in zip(layers, is_image, strict=True)]
    others = _names([path for path, image in paths if not image], set())
    names = iter(others), iter(_names([path for path, image in paths if image], set(others)))
    return [next(names[image]) for image in is_image]


def _names(paths: list[tuple[str, ...]], taken: set[str]) -> list[str]:
    uses = Counter([*taken, *(path[-1] for path in paths)])
    wanted = ["/".join(path) if uses[path[-1]] > 1 else path[-1] for path in paths]
    return numbered_names(wanted, taken)


def _descend(group: Layer, classes: Classes, entries: Budget) -> Iterator[Layer]:
    fields.check_depth(len(group.path))
    for record in fields.children(group.record, "layers"):
        with Within("layer", record.get("name", "")):
            kind = fields.choice(record, "type", _KINDS)
            # In early versions, an image layer's offset was its x and y.
            is_early = kind == "imagelayer" and record.keys().isdisjoint(("offsetx", "offsety"))
            x, y = (
                fields.number(record, axis if is_early else f"offset{axis}", 0) for axis in "xy"
            )
            across, down = (fields.number(record, f"parallax{axis}", 1) for axis in "xy")
            defaults = classes.defaults(fields.text(record, "class", ""), "layer")
            layer = Layer(
                record,
                path=(*group.path, fields.text(record, "name", "")),
                offset=(group.offset[0] + x, group.offset[1] + y),
                visible=fields.flag(record, "visible", True) and group.visible,
                opacity=fields.opacity(record) * group.opacity,
                properties=group.properties | defaults | classes.properties(record),
                tint=multiplied(group.tint, parsed_color(record.get("tintcolor"))),
                parallax=(group.parallax[0] * across, group.parallax[1] * down),
            )
            entries.spend(len(layer.properties) + sum(map(len, group.path)))
        yield from _descend(layer, classes, entries) if kind == "group" else [layer]
