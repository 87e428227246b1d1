"""Keeps the graph of one kind of hero up to date with its world.

The graph follows from the world's tiles and statics alone, whatever edits led to them. So it is
never saved, and a snapshot has nothing to put back.
"""

from collections.abc import Iterator
from typing import Any

from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import Point, Rect
from fastmove.characters.navigation import thorough
from fastmove.characters.navigation._fields import Fields
from fastmove.characters.navigation._graph import JumpGraph, Trials
from fastmove.characters.navigation._survey import Edits, Survey
from fastmove.characters.navigation._trial_hero import TrialHero
from fastmove.characters.tuning import PlatformerTuning
from fastmove.collision.options import Options
from fastmove.collision.scene._zone_table import ZoneTable
from fastmove.collision.world import World
from fastmove.collision.world_grid import union

MAX_TILES = 2**22  # in the rect that holds every shape
MAX_SPOTS = 2**18  # at the usual effort or less
USUAL_EFFORT = 12
_MAX_EDITS = 2**14  # rects; after more, it starts afresh
_FAR = 4.0 * MAX_COORDINATE


class Mapper:
    def __init__(
        self,
        world: World,
        size: Point,
        options: Options,
        tuning: PlatformerTuning,
        hazards: ZoneTable,
        abilities: dict[str, Any],
        effort: int,
    ) -> None:
        self._world, self._mask, self._effort = world, options.collision_mask, effort
        self._kind = size, options, tuning, hazards, abilities
        self._tile = abilities["tile"]
        self._registry = world._registry
        self._scene = self._registry.scene.fixed_part(self._registry.sides)
        self._probe = self.new_trial(sees_moving=False)
        self._rect: Rect | None = None  # that was surveyed
        self._trials: Trials | None = None
        self._edits: list[Rect] = []  # since then
        self._searches: thorough.Searches = {}
        self._fields: dict[bool, Fields] = {}  # by whether they are thorough
        self.edit_count = 0
        self._registry.watchers.add(self)

    @property
    def is_cut_off(self) -> bool:
        """Whether a state has been loaded into its world, which then has other shapes."""
        return self._registry is not self._world._registry

    def new_trial(self, *, sees_moving: bool) -> TrialHero:
        return TrialHero(self._registry.scene if sees_moving else self._scene, *self._kind)

    def after_edit(self, rect: Rect) -> None:
        self.edit_count += 1
        self._fields = {}
        if len(self._edits) >= _MAX_EDITS:
            self._trials, self._edits = None, []
        self._edits.append(rect)

    def fields(self, is_thorough: bool) -> Fields:
        """The graph of the world as it is now. If this is interrupted, nothing is lost."""
        while is_thorough not in self._fields:  # a signal's handler may edit the world meanwhile
            current = self._fields
            graph = JumpGraph(self._catch_up())
            if is_thorough:
                graph = thorough.with_tight_moves(graph, self._searches)
            current[is_thorough] = Fields(graph)
        return self._fields[is_thorough]

    def _catch_up(self) -> Trials:
        earlier, edit_count, rect = self._trials, self.edit_count, self._extent()
        if earlier is not None and not self._edits:
            return earlier
        self._scene.follow(self._registry.scene)
        changed = [(-_FAR, -_FAR, 2 * _FAR, 2 * _FAR)]
        if earlier is not None and self._rect is not None:
            changed = [*dict.fromkeys(self._edits), *_beyond_moved_sides(self._rect, rect)]
        edits = Edits(self._probe, changed)
        max_spots = MAX_SPOTS * USUAL_EFFORT // max(self._effort, USUAL_EFFORT)
        survey = Survey(self._probe, rect, max_spots, earlier and earlier.survey, edits)
        trials = Trials(survey, self._effort, earlier, edits)
        self._searches = thorough.unaffected(self._searches, edits)
        if edit_count == self.edit_count:
            self._trials, self._rect, self._edits = trials, rect, []
        return trials

    def _extent(self) -> Rect:
        statics = [each for each in self._world.statics if each.collision_layer & self._mask]
        rects = [layer.rect for layer in self._world.layers] + [each.rect for each in statics]
        _, _, width, height = rect = union(rects or [(0.0, 0.0, 0.0, 0.0)])
        body_width, body_height = self._kind[0]
        columns, rows = (width + body_width) / self._tile, (height + body_height) / self._tile
        if max(columns, 1) * max(rows, 1) > MAX_TILES:
            raise ValueError(
                f"this world is too large to survey: with the body, its layers and statics span "
                f"{columns:,.0f} by {rows:,.0f} tiles of {self._tile:g}, and a JumpMap takes "
                f"{MAX_TILES:,} in all"
            )
        return rect


def _beyond_moved_sides(old: Rect, new: Rect) -> Iterator[Rect]:
    """A move that left the world there may now end differently."""
    lefts, tops = (old[0], new[0]), (old[1], new[1])
    rights, bottoms = ([each[axis] + each[axis + 2] for each in (old, new)] for axis in (0, 1))
    if lefts[0] != lefts[1]:
        yield -_FAR, -_FAR, _FAR + max(lefts), 2 * _FAR
    if tops[0] != tops[1]:
        yield -_FAR, -_FAR, 2 * _FAR, _FAR + max(tops)
    if rights[0] != rights[1]:
        yield min(rights), -_FAR, _FAR, 2 * _FAR
    if bottoms[0] != bottoms[1]:
        yield -_FAR, min(bottoms), 2 * _FAR, _FAR
