"""`JumpMap`: where one kind of platformer hero can go."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastmove._base import checks, state
from fastmove._base.snapshots import Restorable
from fastmove._base.types import BoolArray, FloatArray, Point, PointLike, RectLike
from fastmove._base.views import read_only
from fastmove.characters.navigation import _questions
from fastmove.characters.navigation._fields import Fields
from fastmove.characters.navigation.abilities import abilities_of
from fastmove.characters.navigation.mapper import USUAL_EFFORT, Mapper
from fastmove.characters.platformer import DEFAULT_TUNING
from fastmove.characters.tuning import PlatformerTuning
from fastmove.collision._body import checked_size
from fastmove.collision.options import DEFAULT_MAX_SLOPE, Options
from fastmove.collision.scene._zone_table import ZoneTable
from fastmove.collision.shapes import ALL
from fastmove.collision.world import World
from fastmove.collision.zones import Zone

_MAX_EFFORT = 256
# Seconds. A hero splits a longer step and rounds each part, so it could not stop on an exact point.
_MAX_DT = 1 / 29
_BODY_OPTIONS = "collision_mask", "step_height", "max_slope"
_RECT = "(x, y, width, height)"


@dataclass(frozen=True, eq=False)
class JumpRoute(state.Saved):
    """What a piloted hero did on its way to a goal, from `find_route`. Falsy if there is no way.

    Attributes:
        seconds: How long it took to come to rest on the goal; infinite if there is no way.
    """

    __module__ = "fastmove"

    seconds: float
    _feet: bytes = field(repr=False)

    @property
    def found(self) -> bool:
        """Whether the hero arrived."""
        return self.seconds < math.inf

    @property
    def points(self) -> FloatArray:
        """Its feet at the start and after each step: (n, 2), read-only; empty if none was found."""
        return np.frombuffer(self._feet, "<f8").reshape(-1, 2)

    def __bool__(self) -> bool:
        return self.found


class JumpMap(Restorable):
    """Where one kind of hero can stand and go, by walking, dropping, climbing and jumping.

    Each of its moves has been made by a hidden hero, so a route that it finds can be completed.
    Not finding one proves nothing. It follows edits to the world's tiles and statics by itself, and
    leaves out platforms and bodies. Every point is a hero's feet.

    Args:
        world: The world to map.
        size: The hero's (width, height), or one number for both.
        tuning: The hero's tuning.
        dt: The seconds of each of its updates, up to 1/29.
        avoid: What it must not touch: `Zone`s, or (x, y, width, height) rects.
        run: Whether it runs, or else walks.
        effort: How many random moves to try from each spot, from 1 to 256.
        thorough: Whether to search much longer for tight moves between parts that stay apart.
        collision_mask: As for the hero's body.
        step_height: As for the hero's body.
        max_slope: As for the hero's body.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If a number is out of range, the tuning has no gravity, or the world is too
            large. An edit that makes it so is reported by the next call that needs the map.

    Example:
        >>> tiles = [[0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 1]]
        >>> jumps = fm.JumpMap(fm.World(fm.TileLayer(tiles, 32, {1: fm.SOLID})), (20, 30))
        >>> jumps.can_reach((16, 64), (112, 64))
        True
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_settings", "_mapper", "_thorough"})
    _thorough: bool

    def __init__(
        self,
        world: World,
        size: float | PointLike,
        tuning: PlatformerTuning = DEFAULT_TUNING,
        dt: float = 1 / 60,
        *,
        avoid: Iterable[Zone | RectLike] = (),
        run: bool = True,
        effort: int = USUAL_EFFORT,
        thorough: bool = False,
        collision_mask: int = ALL,
        step_height: float | None = None,
        max_slope: float = DEFAULT_MAX_SLOPE,
    ) -> None:
        kind = {"size": size, "tuning": tuning, "dt": dt, "avoid": avoid, "run": run}
        body = dict(zip(_BODY_OPTIONS, (collision_mask, step_height, max_slope), strict=True))
        self._load({"world": world, "effort": effort, "thorough": thorough, **kind, **body})
        self._current()

    @property
    def world(self) -> World:
        """The world that it maps."""
        world: World = self._settings["world"]
        return world

    @property
    def size(self) -> Point:
        """The hero's (width, height)."""
        size: Point = self._settings["size"]
        return size

    @property
    def tuning(self) -> PlatformerTuning:
        """The hero's tuning."""
        tuning: PlatformerTuning = self._settings["tuning"]
        return tuning

    @property
    def dt(self) -> float:
        """The seconds by which heroes must be updated."""
        return float(self._settings["dt"])

    @property
    def avoid(self) -> tuple[Zone, ...]:
        """What the hero must not touch. Each rect has become a zone."""
        return tuple(self._settings["avoid"])

    @property
    def thorough(self) -> bool:
        """Whether it searches for tight moves. Once a question has asked for that, it stays so."""
        return self._thorough

    @property
    def floors(self) -> list[FloatArray]:
        """The spots of each floor and ladder, as read-only (n, 2) arrays, from left or top."""
        feet, floors, _ = self._current().graph.survey.table()
        order = np.argsort(floors, kind="stable")
        starts = np.flatnonzero(np.diff(floors[order], prepend=-1))
        return np.split(read_only(feet[order]), starts)[1:]

    @property
    def moves(self) -> FloatArray:
        """The two spots of each move from one floor to another: (n, 2, 2), read-only."""
        graph = self._current().graph
        return read_only(graph.survey.table()[0][graph.table()[:, :2]])

    def can_reach(self, start: PointLike, goal: PointLike, *, thorough: bool = False) -> bool:
        """Test whether a hero can get from one point to another, and stand or hang there.

        Args:
            start: Where it is put. In the air it falls first, or holds on to a ladder.
            goal: A point on a floor or a ladder, or within half a tile above or below one.
            thorough: Whether to make the map thorough first.

        Returns:
            True if there is a way. False is no proof that there is none.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If a coordinate is out of range.
        """
        ends = checks.point("start", start), checks.point("goal", goal)
        return _questions.can_reach(self._current(thorough), *ends)

    def can_touch(self, start: PointLike, rects: ArrayLike, *, thorough: bool = False) -> BoolArray:
        """Test which rects a hero can touch, and then come to rest unhurt.

        Args:
            start: Where it is put, as for `can_reach`. It starts there for each rect.
            rects: Rows of (x, y, width, height), or one such rect.
            thorough: Whether to make the map thorough first.

        Returns:
            A boolean for each rect. False is no proof.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If a number is out of range, or a rect has a negative size.
        """
        feet, array = checks.point("start", start), checks.numbers("rects", rects)
        rows = checks.rows("rects", array[None] if array.shape == (4,) else array, 4, _RECT)
        listed = [checks.rect("each of rects", row) for row in rows.tolist()]
        return _questions.can_touch(self._current(thorough).graph, feet, listed)

    def find_route(self, start: PointLike, goal: PointLike, *, thorough: bool = False) -> JumpRoute:
        """Pilot a hidden hero from one point to another, among the tiles and statics.

        Args:
            start: Where it is put, as for `can_reach`.
            goal: Where it should come to rest, as for `can_reach`.
            thorough: Whether to make the map thorough first.

        Returns:
            Its route, which is falsy if it found no way.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If a coordinate is out of range.
        """
        ends = checks.point("start", start), checks.point("goal", goal)
        fields = self._current(thorough)
        trials = [self._mapper.new_trial(sees_moving=False) for _ in range(2)]
        feet = _questions.play_route(fields, trials[0], trials[1], *ends)
        if feet is None:
            return JumpRoute(math.inf, b"")
        return JumpRoute((len(feet) - 1) * self.dt, feet.astype("<f8").tobytes())

    def __repr__(self) -> str:
        return f"<JumpMap for a hero of {self.size[0]:g}x{self.size[1]:g}>"

    def _current(self, thorough: bool = False) -> Fields:
        wanted = checks.flag("thorough", thorough) or self._thorough
        fields = self._live_mapper().fields(wanted)
        self._thorough = wanted
        return fields

    def _live_mapper(self) -> Mapper:
        if self._mapper.is_cut_off:
            self._load(self._fields())
        return self._mapper

    def _fields(self) -> state.State:
        return {**self._settings, "thorough": self._thorough}

    def _load(self, fields: state.State) -> None:
        """The map is built when it is first needed."""
        world = checks.instance("world", fields["world"], World)
        tuning = checks.instance("tuning", fields["tuning"], PlatformerTuning)
        tuning._checked_fields()  # a loaded one has not been through its constructor
        size, dt = checked_size(fields["size"]), _checked_dt(fields["dt"])
        avoid, run = _checked_hazards(fields["avoid"]), checks.flag("run", fields["run"])
        effort = checks.integer("effort", fields["effort"], 1, _MAX_EFFORT)
        thorough = checks.flag("thorough", fields["thorough"])
        mask, step_height, max_slope = (fields[name] for name in _BODY_OPTIONS)
        options = Options(mask, False, None, False, False, 1, step_height, max_slope).checked()
        abilities = abilities_of(world, size, tuning, dt, run)
        self._mapper = Mapper(world, size, options, tuning, ZoneTable(avoid), abilities, effort)
        self._settings: state.State = {name: getattr(options, name) for name in _BODY_OPTIONS}
        self._settings.update(world=world, size=size, tuning=tuning, dt=dt)
        self._settings.update(avoid=avoid, run=run, effort=effort)
        self._thorough = thorough

    def _dependencies(self) -> tuple[World]:
        return (self.world,)

    def _capture(self) -> state.State:
        return {name: vars(self)[name] for name in JumpMap._OWN}

    def _restore(self, captured: state.State) -> None:
        vars(self).update(captured)


def _checked_dt(dt: float) -> float:
    seconds = checks.positive("dt", dt)
    if seconds > _MAX_DT:
        raise ValueError(
            f"dt must be at most 1/29, not {seconds:g}; give the heroes several shorter updates"
        )
    return seconds


def _checked_hazards(avoid: Iterable[Zone | RectLike]) -> tuple[Zone, ...]:
    listed: list[Any] = list(avoid) if np.iterable(avoid) else [avoid]
    if listed and isinstance(listed[0], int | float | np.number):  # one rect
        listed = [listed]
    return tuple(
        each if isinstance(each, Zone) else Zone("avoid", rect=checks.rect("each of avoid", each))
        for each in listed
    )
