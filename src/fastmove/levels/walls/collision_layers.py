"""Which collision layer each chosen object and tile layer of a level goes in."""

from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

from fastmove._base import checks
from fastmove.collision.shapes import checked_bits
from fastmove.levels.errors import LevelError
from fastmove.levels.model import LevelLayer, LevelObject
from fastmove.levels.walls.selection import selects

BitsBySelector: TypeAlias = Mapping[Any, int]  # by a layer's name, a Select, or a tuple of them

DEFAULT_BITS = 1  # as for a TileLayer or a static


class CollisionLayers:
    """The `collision_layers` of one call of `Level.world`. The last key that matches wins."""

    def __init__(self, given: BitsBySelector) -> None:
        if not isinstance(given, Mapping):
            raise TypeError(
                f"collision_layers must be a dict such as {{'Doors': 2}}, not {checks.show(given)}"
            )
        self._rules = [
            (select, checked_bits(f"the collision layer for {select}", bits))
            for key, bits in given.items()
            for select in selects("a key of collision_layers", key)
        ]
        self._used: set[int] = set()  # the indices of the rules that have matched

    def __bool__(self) -> bool:
        return bool(self._rules)

    def of_object(self, layer: LevelLayer, thing: LevelObject) -> int:
        return self._last_match([select._matches_object(layer, thing) for select, _ in self._rules])

    def of_tiles(self, layer: LevelLayer, tiles: Collection[int]) -> int:
        """The bits of a whole tile layer, on which its chosen `tiles` must agree."""
        example_of = {
            self._last_match([select._matches_tile(layer, tile) for select, _ in self._rules]): tile
            for tile in tiles
        }
        if len(example_of) > 1:
            (bits, tile), (other_bits, other_tile), *_ = example_of.items()
            raise LevelError(
                f"collision_layers gives {bits} to tile {tile} and {other_bits} to tile "
                f"{other_tile}, but a tile layer has one collision layer; move one of them to "
                "another layer in the editor"
            )
        return next(iter(example_of), DEFAULT_BITS)

    def of_empty_layer(self, layer: LevelLayer) -> int:
        """A key may name a layer that is empty in this level, as a selector may."""
        return self._last_match(
            [select.layer is not None and select._matches_layer(layer) for select, _ in self._rules]
        )

    def check_used(self, source: str) -> None:
        for index, (select, _) in enumerate(self._rules):
            if index not in self._used and not select.optional:
                raise LevelError(
                    f"collision_layers has {select}, which matches nothing that is chosen in "
                    f"{source}; choose it with solid, one_way or ladders too"
                )

    def _last_match(self, matches: list[bool]) -> int:
        """The bits of the last rule that matches, given whether each does."""
        found = [index for index, is_match in enumerate(matches) if is_match]
        self._used.update(found)
        return self._rules[found[-1]][1] if found else DEFAULT_BITS
