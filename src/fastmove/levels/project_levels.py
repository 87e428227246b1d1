"""Some levels of a project as one `Level`, which chooses and builds as any other does."""

from dataclasses import replace
from typing import Any

from fastmove.collision.world_grid import union
from fastmove.levels.building.world import WorldBuilder
from fastmove.levels.contents import is_filled
from fastmove.levels.errors import LevelError, error_of_lines
from fastmove.levels.level import Level
from fastmove.levels.model import LevelData, LevelLayer
from fastmove.levels.walls import default_walls
from fastmove.levels.walls.selection import Select, Selector
from fastmove.levels.walls.suggestion import likely_shared_walls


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
        builder = super()._builder(*arguments, **options)
        self._check_case([select for select, _ in builder.collision_layers._rules])
        return replace(builder, parts=self.parts)

    def _layers_named(self, layer: str | None) -> list[LevelLayer]:
        found = super()._layers_named(layer)
        self._check_case([Select(layer=layer)])
        return found

    def _checked_selects(self, role: str, selector: Selector | None) -> list[Select]:
        chosen = super()._checked_selects(role, selector)
        self._check_case(chosen)
        return chosen

    def _check_case(self, chosen: list[Select]) -> None:
        """One level's match is enough, which would hide a slip of letter case in another."""
        wanted = dict.fromkeys(select.layer for select in chosen if select.layer)
        for part in self.parts:
            names = {name for layer in part.layers for name in (layer.name, layer.own_name)}
            missing = {name.casefold(): name for name in wanted if name not in names}
            for layer in part.layers:
                own = layer.name, layer.own_name
                meant = missing.get(own[0].casefold()) or missing.get(own[1].casefold())
                if meant and wanted.keys().isdisjoint(own) and is_filled(layer):
                    raise LevelError(
                        f"{part.source} has a layer {layer.name!r}, which differs from {meant!r} "
                        "only in letter case; rename it, or choose both"
                    )


def shared_wall_rule(source: str, levels: list[LevelData], advise: default_walls.Advise) -> Select:
    """The walls that every level marks in the same way. A level may leave their layer empty."""
    rules = [default_walls.plain_rule(level) for level in levels]
    marked = {rule: level.name for rule, level in zip(rules, levels, strict=True) if rule}
    rule = next(iter(marked), None)
    unclear = [
        level
        for level, own in zip(levels, rules, strict=True)
        if not own and not _leaves_empty(level, rule)
    ]
    if rule and len(marked) == 1 and not unclear:
        return rule
    advice = advise(likely_shared_walls(unclear, [*marked]))
    if len(marked) > 1:
        ways = ", ".join(f"{name!r} as {rule}" for rule, name in marked.items())
        raise error_of_lines(
            [f"the levels of {source} mark their walls differently: {ways}.", advice]
        )
    return default_walls.wall_rule((unclear or levels)[0], lambda _: advice)  # which raises


def _leaves_empty(level: LevelData, rule: Select | None) -> bool:
    """Whether a level has nothing in the layers that a rule names, or else nothing at all."""
    named = [layer for layer in level.layers if rule and rule._matches_layer(layer)]
    return not any(map(is_filled, named or level.layers))
