"""Which tiles and objects of a level the user means."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

from fastmove._base import checks
from fastmove._base.state import Saved
from fastmove.levels.contents import describe, tile_counts
from fastmove.levels.errors import error_of_lines
from fastmove.levels.model import NO_INFO, LevelData, LevelLayer, LevelObject, Properties

# A property is text in old files, and wherever its author left the editor's default type.
_TEXT_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0", "0.0", "none", "null", ""), False
)
_MOST_LISTED = 40  # layers in a message; a project may have thousands


@dataclass(frozen=True, kw_only=True, repr=False)
class Select(Saved):
    """The tiles and objects of a level that match every field given.

    Each argument is a keyword, and is kept as a read-only attribute.

    Args:
        layer: A layer's exact name.
        ids: A tile id, or a collection or range of them. Along with a `layer`, objects that are
            not tiles go by their own ids.
        type: A tile's or object's class, an entity's identifier, or an IntGrid value's name.
        name: An object's name, or an IntGrid value's.
        property: The name of a property that must be true, or a dict of the values that some
            must have. A layer's properties count for everything in it. Text such as "False", "no"
            or "0" is false, in any letter case.
        exclude_ids: Ids to leave out, given like `ids`.
        optional: Whether it may match nothing, so that one loader serves every level.

    Raises:
        TypeError: If an argument has the wrong type, or `ids` holds text without a `layer`.
    """

    __module__ = "fastmove"

    layer: str | None = None
    ids: int | str | Iterable[int | str] | None = None
    type: str | None = None
    name: str | None = None
    property: str | Mapping[str, Any] | None = None
    exclude_ids: int | str | Iterable[int | str] = ()
    optional: bool = False

    def __post_init__(self) -> None:
        for name in "layer", "type", "name":
            checks.optional(name, getattr(self, name), str)
        checks.fields(
            self, _id_collection, "exclude_ids" if self.ids is None else "ids exclude_ids"
        )
        checks.fields(self, checks.flag, "optional")
        if self.layer is None and isinstance(self.ids, tuple) and str in map(type, self.ids):
            raise TypeError(f"ids are whole numbers, or entities' ids along with a layer: {self}")
        if not isinstance(self.property, str | Mapping | None):
            raise TypeError(f"property must be a name or a dict, not {checks.show(self.property)}")

    def __hash__(self) -> int:
        return hash((self.layer, self.ids, self.type, self.name))

    def __repr__(self) -> str:
        given = ((each.name, getattr(self, each.name)) for each in fields(self))
        shown = (
            f"{name}={(list(value) if isinstance(value, tuple) else value)!r}"
            for name, value in given
            if value is not None and value is not False and (value != () or name == "ids")
        )
        return f"Select({', '.join(shown)})"

    def _matches_layer(self, layer: LevelLayer) -> bool:
        return self.layer in (None, layer.name, layer.own_name)

    def _matches_tile(self, layer: LevelLayer, tile: int) -> bool:
        info = layer.tiles.get(tile, NO_INFO)
        name = info.type if layer.kind == "intgrid" else None
        return self._matches(layer, tile, info.type, name, info.properties)

    def _matches_object(self, layer: LevelLayer, thing: LevelObject) -> bool:
        id = thing.tile or (thing.id if self.layer else "")  # or ids=1 would match object 1
        return self._matches(layer, id, thing.type, thing.name, thing.properties)

    def _matches(
        self, layer: LevelLayer, id: int | str, type: str, name: str | None, own: Properties
    ) -> bool:
        ids, excluded = vars(self)["ids"], vars(self)["exclude_ids"]  # normalised on creation
        properties = layer.properties | own
        if isinstance(self.property, str):
            has_property = is_true(properties.get(self.property))
        else:
            has_property = all(
                _equals(properties.get(key), value) for key, value in (self.property or {}).items()
            )
        return (
            has_property
            and self._matches_layer(layer)
            and (self.type is None or self.type == (type or layer.type))
            and self.name in (None, name)
            and (ids is None or _holds(ids, id))
            and not _holds(excluded, id)
        )


Selector: TypeAlias = str | Select | Iterable[str | Select]


def selects(name: str, selector: Selector) -> list[Select]:
    """A layer's name, a Select, or a list of them, as a list."""
    listed: Any = selector if isinstance(selector, list | tuple | set) else [selector]
    if not all(isinstance(each, str | Select) for each in listed):
        raise TypeError(
            f"{name} must be a layer's name, a Select or a list of them, not "
            f"{checks.show(selector)}; tiles are chosen by fm.Select(ids=...)"
        )
    return [Select(layer=each) if isinstance(each, str) else each for each in listed]


def check_matches(
    level: LevelData, name: str, select: Select, *, objects_only: bool = False
) -> None:
    """A selector that matches nothing is a mistake, unless it is optional or names an empty layer.

    Several layers have one name if `level` joins a project's levels, and then all must be empty.
    """
    if select.optional:
        return
    is_filled: dict[str, bool] = {}
    for layer in level.layers:
        if layer.kind == "image" or not select._matches_layer(layer):
            continue
        if _matches_any(select, layer, objects_only):
            return
        is_filled[layer.name] = bool(
            is_filled.get(layer.name) or layer.objects or tile_counts(layer)
        )
    if select.layer is not None and not all(is_filled.values()):
        return
    nothing = "no object" if objects_only else "nothing"
    heading = f"{name}={select} matches {nothing} in {level.source}, which holds:"
    lines = [heading, *_listed_layers(level)]
    if select.layer and not is_filled and select == Select(layer=select.layer):
        for meant in Select(type=select.layer), Select(name=select.layer):
            if any(_matches_any(meant, layer, objects_only) for layer in level.layers):
                lines.append(f"A string is a layer's name; for those things, pass fm.{meant}")
                break
    raise error_of_lines(lines)


def _matches_any(select: Select, layer: LevelLayer, objects_only: bool) -> bool:
    return any(select._matches_object(layer, thing) for thing in layer.objects) or (
        not objects_only and any(select._matches_tile(layer, tile) for tile in tile_counts(layer))
    )


def _listed_layers(level: LevelData) -> list[str]:
    """A line for each layer, where those that a project's levels share count as one."""
    alike: dict[tuple[str, str], list[LevelLayer]] = {}
    for layer in level.layers:
        alike.setdefault((layer.name, layer.kind), []).append(layer)
    listed = list(alike.values())[:_MOST_LISTED]
    lines = [f"  layer {layers[0].name!r}, {describe(*layers)}" for layers in listed]
    if len(alike) > _MOST_LISTED:
        lines.append(f"  and {len(alike) - _MOST_LISTED:,} more layers")
    return lines


def is_true(value: Any) -> bool:
    """Whether a property with this value is set."""
    return _as_flag(value) not in (None, False)


def _as_flag(value: Any) -> Any:
    return _TEXT_FLAGS.get(value.strip().casefold(), value) if isinstance(value, str) else value


def _equals(value: Any, wanted: Any) -> bool:
    return bool((_as_flag(value) if isinstance(wanted, bool) else value) == wanted)


def _holds(ids: range | tuple[int | str, ...], id: int | str) -> bool:
    return not (isinstance(ids, range) and isinstance(id, str)) and id in ids


def _id_collection(name: str, ids: Any) -> range | tuple[int | str, ...]:
    if isinstance(ids, range):
        return ids
    listed = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    return tuple(each if isinstance(each, str) else checks.integer(name, each) for each in listed)
