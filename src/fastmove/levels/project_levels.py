"""Some levels of a project as one `Level`, which chooses and builds as any other does."""

from dataclasses import replace
from typing import Any

from fastmove.collision.world_grid import union
from fastmove.levels.building.world import WorldBuilder
from fastmove.levels.errors import LevelError
from fastmove.levels.level import Level
from fastmove.levels.model import LevelData
from fastmove.levels.walls import default_walls
from fastmove.levels.walls.selection import Select


class JoinedLevels(Level):
    """Has every layer of some levels that are in world coordinates. It has no cells of its own."""

    def __init__(self, source: str, parts: list[LevelData]) -> None:
        x, y, width, height = union([part.rect for part in parts])
        self.parts = parts
        self._data = LevelData(
            source=source,
            name="",
            size=(0, 0),
            tile_size=min(part.tile_size for part in parts),
            origin=(x, y),
            pixel_size=(width, height),
            layers=[layer for part in parts for layer in part.layers],
        )

    def _wall_rule(self, method: str) -> Select:
        return shared_wall_rule(
            self._data.source,
            self.parts,
            lambda likely: default_walls.advise_call(method, likely).replace(
                " with level.", " with project.", 1
            ),
        )

    def _builder(self, *arguments: Any, **options: Any) -> WorldBuilder:
        return replace(super()._builder(*arguments, **options), parts=self.parts)


def shared_wall_rule(source: str, levels: list[LevelData], advise: default_walls.Advise) -> Select:
    """The walls that every level marks in the same way. A level may leave their layer empty."""
    rules = [default_walls.plain_rule(level) for level in levels]
    marked = {rule: level.name for rule, level in zip(rules, levels, strict=True) if rule}
    if len(marked) > 1:
        ways = ", ".join(f"{name!r} as {rule}" for rule, name in marked.items())
        raise LevelError(
            f"the levels of {source} mark their walls differently: {ways}. {advise([*marked])}"
        )
    rule = next(iter(marked), None)
    for level, own in zip(levels, rules, strict=True):
        if not own and not _leaves_empty(level, rule):
            default_walls.wall_rule(level, advise)  # which raises, and lists what it holds
    return rule or default_walls.wall_rule(levels[0], advise)


def _leaves_empty(level: LevelData, rule: Select | None) -> bool:
    """Whether a level has nothing in the layers that a rule names, or else nothing at all."""
    named = [layer for layer in level.layers if rule and rule._matches_layer(layer)]
    return not any(layer.objects or layer.ids.any() for layer in named or level.layers)
