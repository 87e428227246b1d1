"""`Project` and `load_project`: the levels of an LDtk project or a Tiled world."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from fastmove._base import checks, state
from fastmove._base.types import PointLike, Rect
from fastmove.collision.world import World
from fastmove.collision.zones import Zone
from fastmove.levels.building.pasting import paste_level
from fastmove.levels.building.world import Overrides
from fastmove.levels.errors import LevelError
from fastmove.levels.files import FilePath, file_name
from fastmove.levels.ldtk import is_ldtk, read_ldtk_project
from fastmove.levels.level import Level
from fastmove.levels.model import LevelData, LevelObject
from fastmove.levels.project_data import Place, moved_level, placed_rect, within_limits
from fastmove.levels.project_levels import JoinedLevels
from fastmove.levels.tiled import is_world, read_world
from fastmove.levels.walls.collision_layers import BitsBySelector
from fastmove.levels.walls.selection import Selector
from fastmove.paths.grid import Grid


class Project(state.Saved):
    """The levels of an LDtk project or a Tiled world. Get one from `load_project`.

    Iterating gives the levels' names, in the editor's order. `project[name]` is a `Level` in its
    own coordinates, or else raises `KeyError`. An LDtk level's iid serves wherever its name does.
    The project's methods all work in world coordinates.
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_source", "_places", "_rects", "_names", "_names_by_depth", "_moved_levels"})
    _KINDS: ClassVar = {"_levels": dict}

    def __init__(self, source: str, levels: Iterable[tuple[LevelData, Place]]) -> None:
        self._levels: dict[str, Level] = {}
        rows = []
        for data, place in within_limits(source, levels):
            if data.name in self._levels:
                raise LevelError(f"{source} has two levels named {data.name!r}")
            self._levels[data.name] = Level(data)
            rows.append((data.name, placed_rect(data, place.position), *place))
        self._load({"source": source, "places": rows})

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._names

    def __getitem__(self, name: str) -> Level:
        return self._levels[self._name(name, KeyError)]

    def rect_of(self, name: str) -> Rect:
        """Where a level is.

        Args:
            name: The level's name.

        Returns:
            Its `(x, y, width, height)` in the world.

        Raises:
            LevelError: If no level has that name.
        """
        return self._rects[self._name(name)]

    def depth_of(self, name: str) -> int:
        """Which of LDtk's stacked floors a level is on.

        Args:
            name: The level's name.

        Returns:
            Its depth, which in Tiled is always 0.

        Raises:
            LevelError: If no level has that name.
        """
        return self._places[self._name(name)].depth

    def neighbours(self, name: str) -> list[str]:
        """The levels that overlap a level or touch it, if only at a corner.

        Args:
            name: The level's name.

        Returns:
            Their names, in the editor's order. All are at its depth and in its LDtk world.

        Raises:
            LevelError: If no level has that name.
        """
        name = self._name(name)
        place, rect = self._places[name], self._rects[name]
        alongside = self._at_depth(place.depth, place.world)
        return [
            each for each in alongside if each != name and _rects_touch(rect, self._rects[each])
        ]

    def level_at(
        self, point: PointLike, depth: int | None = 0, *, in_world: str | None = None
    ) -> str | None:
        """Which level a point is in. A level includes its left and top edges.

        Args:
            point: An `(x, y)` in the world.
            depth: The depth to look at, or None for all.
            in_world: The name of an LDtk world. By default, the first.

        Returns:
            The name of the first level there, or None.

        Raises:
            LevelError: If no world is named `in_world`.
            ValueError: If `point` is not finite.
        """
        x, y = checks.point("point", point)
        for name in self._at_depth(depth, in_world):
            left, top, width, height = self._rects[name]
            if left <= x < left + width and top <= y < top + height:
                return name
        return None

    def level_of(self, thing: LevelObject) -> str:
        """Which level an object belongs to, even if it lies outside it.

        Args:
            thing: An object from `find` or `follow`, or the `source` of a static or a zone.

        Returns:
            The level's name.

        Raises:
            LevelError: If the object did not come from this project.
        """
        checks.instance("thing", thing, LevelObject)
        alike = [
            (own is not thing, name)
            for name in self
            for own in self._objects_with(name, thing.id)
            if (own.layer, own.rect) == (thing.layer, thing.rect)  # a copy is found too
        ]
        if not alike:
            raise LevelError(
                f"object {thing.id!r} at {thing.rect} is not from {self._source} in world "
                "coordinates; get it from project.find, since a level's find gives its own"
            )
        return min(alike, key=lambda each: each[0])[1]

    def follow(self, reference: Mapping[str, Any]) -> LevelObject:
        """The entity that an LDtk reference points to, such as the far side of a door.

        Args:
            reference: The value of an EntityRef field, which has an `entityIid` and a `levelIid`.

        Returns:
            The entity, in world coordinates, at whatever depth and in whichever world it is.

        Raises:
            LevelError: If the level or the entity does not exist.
            TypeError: If `reference` is not a reference. A field that was left empty is None.
        """
        if not (isinstance(reference, Mapping) and {"entityIid", "levelIid"} <= reference.keys()):
            raise TypeError(
                f"reference must be the value of an EntityRef field, not {checks.show(reference)}"
            )
        name, id = self._name(reference["levelIid"]), reference["entityIid"]
        if not (found := self._objects_with(name, id)):
            raise LevelError(f"{self._source}: level {name!r} has no entity {checks.show(id)}")
        return found[0]

    def find(
        self,
        *,
        layer: str | None = None,
        name: str | None = None,
        type: str | None = None,
        depth: int | None = 0,
        in_world: str | None = None,
        levels: Iterable[str] | None = None,
    ) -> list[LevelObject]:
        """The objects that match every argument given, as for `Level.find`.

        Args:
            layer: The name of their layer.
            name: Their name.
            type: Their class in Tiled, or their identifier in LDtk.
            depth: The depth of the levels to search, or None for all.
            in_world: The name of an LDtk world. By default, the first.
            levels: The names of the levels to search, in place of `depth` and `in_world`.

        Returns:
            The objects, in world coordinates, level by level. `level_of` gives each one's level.

        Raises:
            LevelError: As for `Level.find`, or if no level is chosen, a name is unknown, a level
                is not orthogonal, or one has the layer's name only in another letter case.
        """
        return self._joined(depth, in_world, levels).find(layer=layer, name=name, type=type)

    def zones(
        self,
        selector: Selector,
        *,
        depth: int | None = 0,
        in_world: str | None = None,
        levels: Iterable[str] | None = None,
    ) -> list[Zone]:
        """Make a `Zone` of each chosen object, as for `Level.zones`.

        Args:
            selector: A layer's name, a `Select`, or a list of them. One level's match is enough.
            depth: As for `find`.
            in_world: As for `find`.
            levels: As for `find`.

        Returns:
            The zones, in world coordinates and in the order of `find`.

        Raises:
            LevelError: As for `Level.zones` and `find`.
        """
        return self._joined(depth, in_world, levels).zones(selector)

    def world(
        self,
        *,
        solid: Selector | None = None,
        one_way: Selector | None = None,
        ladders: Selector | None = (),
        shapes: Overrides | None = None,
        collision_layers: BitsBySelector | None = None,
        bounded: bool | str | Iterable[str] = False,
        depth: int | None = 0,
        in_world: str | None = None,
        levels: Iterable[str] | None = None,
    ) -> World:
        """Build one `World` of many levels, as for `Level.world`.

        Layers of one name become one `TileLayer` where their cells line up, and any others are
        numbered, as in "Walls (2)". A selector need match in only one level, and its ids are each
        level's own.

        Args:
            solid: A selector for the walls, by default the `wall_rule()` that the levels share.
            one_way: A selector for the floors that block only from above.
            ladders: A selector for the ladders.
            shapes: Replaces the shapes of chosen things.
            collision_layers: The layer bits of chosen things.
            bounded: Which edges of the box round all the levels block.
            depth: As for `find`.
            in_world: As for `find`.
            levels: As for `find`.

        Returns:
            A new world, in which the space between levels is open.

        Raises:
            LevelError: As for `Level.world` and `find`.
            ValueError: As for `Level.world`.
        """
        return self._joined(depth, in_world, levels).world(
            solid=solid,
            one_way=one_way,
            ladders=ladders,
            shapes=shapes,
            collision_layers=collision_layers,
            bounded=bounded,
        )

    def paste(self, world: World, name: str) -> None:
        """Put a level's tiles back in a world, with their own shapes and flips.

        Use this to stream a level in, since its own ids may have other shapes in a joined layer.
        Its empty cells change nothing, and no statics are added. The world's grids follow.

        Args:
            world: A world that `Project.world` built from levels that include this one.
            name: The level's name.

        Raises:
            LevelError: If no level has that name, or the world was not built from it.
            TypeError: If `world` is not a `World`.
        """
        paste_level(checks.instance("world", world, World), self._in_world(self._name(name)))

    def grid(
        self,
        *,
        solid: Selector | None = None,
        shapes: Overrides | None = None,
        depth: int | None = 0,
        in_world: str | None = None,
        levels: Iterable[str] | None = None,
        **options: Any,
    ) -> Grid:
        """Build one `Grid` over many levels, as for `Level.grid`.

        Args:
            solid: A selector for the walls, as for `world`.
            shapes: Replaces the shapes of chosen things.
            depth: As for `find`.
            in_world: As for `find`.
            levels: As for `find`.
            **options: Passed to `Grid`. A `cell_size` divides the same extent into other cells.

        Returns:
            A new, editable grid, in which a cell is closed if any of it is outside every level.

        Raises:
            LevelError: As for `Level.grid` and `find`, or if the levels lie too far apart.
            ValueError: As for `Level.grid`.
        """
        return self._joined(depth, in_world, levels).grid(solid=solid, shapes=shapes, **options)

    def _name(self, name: str, error: type[Exception] = LevelError) -> str:
        if checks.instance("a level's name", name, str) not in self._names:
            raise error(f"{self._source} has no level {name!r}, only {checks.show([*self])}")
        return self._names[name]

    def _at_depth(self, depth: int | None, world: str | None) -> list[str]:
        depth = None if depth is None else checks.integer("depth", depth)
        worlds = self._names_by_depth
        checks.optional("in_world", world, str)
        if world is None:
            world = next(iter(worlds))
        elif world not in worlds:
            named = f"only {[*worlds]}" if any(worlds) else "and needs no in_world"
            raise LevelError(f"{self._source} has no world {world!r}, {named}")
        return worlds[world].get(depth, [])

    def _joined(
        self, depth: int | None, world: str | None, levels: Iterable[str] | None
    ) -> JoinedLevels:
        names = self._at_depth(depth, world)
        if levels is not None:
            listed = [levels] if isinstance(levels, str) else levels
            if not (names := list(dict.fromkeys(map(self._name, listed)))):
                raise LevelError(f"levels must name at least one level of {self._source}")
        elif not names:
            depths = sorted({self._places[name].depth for name in self._at_depth(None, world)})
            raise LevelError(f"{self._source} has no level at depth {depth}, only at {depths}")
        return JoinedLevels(self._source, [self._in_world(name) for name in names])

    def _in_world(self, name: str) -> LevelData:
        """A level in world coordinates. It is kept, so that every call gives the same objects."""
        if name not in self._moved_levels:
            level, source = self._levels[name]._data, f"{self._source}: level {name!r}"
            if level.orientation != "orthogonal":
                raise LevelError(
                    f"{source} is {level.orientation}, and only orthogonal levels are joined; "
                    f"use project[{name!r}] by itself"
                )
            moved = moved_level(level, self._places[name].position)
            self._moved_levels.setdefault(name, replace(moved, source=source))
        return self._moved_levels[name]

    def _objects_with(self, name: str, id: object) -> list[LevelObject]:
        if self._levels[name].orientation != "orthogonal":
            return []
        layers = self._in_world(name).layers
        return [thing for layer in layers for thing in layer.objects if thing.id == id]

    def __repr__(self) -> str:
        return f"<Project of {len(self)} level{'' if len(self) == 1 else 's'}>"

    def _fields(self) -> state.State:
        rows = [(name, self._rects[name], *place) for name, place in self._places.items()]
        return {"source": self._source, "places": rows}

    def _load(self, fields: state.State) -> None:
        self._source: str = fields["source"]
        self._places = {name: Place(*place) for name, _, *place in fields["places"]}
        self._rects: dict[str, Rect] = {name: rect for name, rect, *_ in fields["places"]}
        self._names = _by_any_name(self._places)
        self._names_by_depth: dict[str, dict[int | None, list[str]]] = {}  # for each world
        for name, place in self._places.items():
            for depth in place.depth, None:
                self._names_by_depth.setdefault(place.world, {}).setdefault(depth, []).append(name)
        self._moved_levels: dict[str, LevelData] = {}

    def _check_loaded(self) -> None:
        super()._check_loaded()
        are_levels = all(isinstance(level, Level) for level in self._levels.values())
        is_whole = are_levels and self._places and self._levels.keys() == self._places.keys()
        state.require("Project", is_whole, "its levels do not match their places")


def _by_any_name(places: dict[str, Place]) -> dict[str, str]:
    """Each level's name by itself, by its iid, and without its world if that leaves it unique."""
    short: dict[str, list[str]] = {}
    for name, place in places.items():
        if place.world:
            short.setdefault(name.removeprefix(f"{place.world}/"), []).append(name)
    return (
        {key: names[0] for key, names in short.items() if len(names) == 1}
        | {place.iid: name for name, place in places.items() if place.iid}
        | {name: name for name in places}
    )


def _rects_touch(a: Rect, b: Rect) -> bool:
    return all(a[i] <= b[i] + b[i + 2] and b[i] <= a[i] + a[i + 2] for i in (0, 1))


def load_project(path: FilePath) -> Project:
    """Read every level of an LDtk project or a Tiled world.

    Args:
        path: An LDtk project, or a Tiled `.world` that lists its maps or matches them by pattern.

    Returns:
        The project.

    Raises:
        LevelError: If a file is missing or malformed, there are no levels, or they together pass
            the limits on a level.
        TypeError: If `path` is not a string or a path.

    Example:
        >>> project = fm.load_project("docs/examples/castle.world")
        >>> world = project.world(solid=["Walls", "Ground"])
        >>> list(project), project.level_at((100, 100))
        (['keep', 'cave'], 'cave')
    """
    source = file_name(path)
    if is_world(source):
        return Project(source, read_world(source))
    if is_ldtk(source):
        return Project(source, read_ldtk_project(source))
    raise LevelError(
        f"{source} is neither an LDtk project nor a Tiled .world; for one map, use load_level"
    )
