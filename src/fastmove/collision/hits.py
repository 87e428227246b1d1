"""What rays and shots have hit. Each is a named tuple, which also keeps who was hit."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks, state
from fastmove._base.types import BoolArray, Cell, FloatArray, Point
from fastmove.collision._body import describe
from fastmove.collision.registry import Owner
from fastmove.collision.results import Contact
from fastmove.collision.scene._rays import NOTHING, rows_named
from fastmove.collision.targets import (
    FIRST_GROUP,
    Target,
    checked_target,
    checked_targets,
    name_among,
)


class _ReadOnly:
    """Refuses attributes, as a plain named tuple does. A game's subclass takes them."""

    def __setattr__(self, name: str, value: Any) -> None:
        if type(self).__module__ == "fastmove":
            raise AttributeError(f"a {type(self).__name__} is read-only: {name} cannot be set")
        super().__setattr__(name, value)


class _RayHitFields(NamedTuple):
    collider: Any
    cell: Cell | None
    tile: int | None
    normal: Point
    point: Point
    distance: float
    fraction: float


class RayHit(_RayHitFields, _ReadOnly):
    """The first shape on a segment, from `World.raycast`.

    Attributes:
        collider: The `TileLayer`, `Static`, `Platform`, `Body`, `Crowd` or `Formation`. None for a
            bounded world's edge, or for something that has been removed.
        cell: The (x, y) of a layer's cell, or else None.
        tile: The id that the cell had at the time, or None.
        normal: A unit vector out of the shape; (0, 0) if the ray starts inside it.
        point: Where the ray hits, as (x, y).
        distance: From the ray's start to `point`, in world units.
        fraction: That distance as a part of the ray's length, from 0 to 1.
    """

    __module__ = "fastmove"

    @property
    def row(self) -> int | None:
        """The id of a crowd's agent or the index of a formation's member, or else None."""
        return vars(self).get("_row")


class _NamedHits(_ReadOnly):
    """Arrays of hits. `_names` is the world, the targets, and a (source, index, tile) for each."""

    normals: FloatArray

    @classmethod
    def _named(
        cls, fields: Any, world: Owner, targets: tuple[Target, ...], names: NDArray[np.int64]
    ) -> Self:
        hits: Self = tuple.__new__(cls, fields)  # type: ignore[type-var]
        hits.__dict__["_names"] = world, targets, names
        return hits

    def _known_names(self) -> tuple[Owner, tuple[Target, ...], NDArray[np.int64]]:
        if "_names" not in vars(self):
            raise ValueError(
                f"these {type(self).__name__} do not know what was hit: they were made by hand, "
                "or saved by an earlier release"
            )
        return vars(self)["_names"]  # type: ignore[no-any-return]

    def rows_in(self, target: Target) -> NDArray[np.int64]:
        """Find which row of something each hit was on.

        Args:
            target: A `Crowd`, a `Formation`, a `Bodies` or a `Body`, whose one row is 0. Solid
                bodies need not have been among the targets.

        Returns:
            A new array with, for each entry, the agent's id or the member's or body's row. It is
            -1 where anything else was hit, or nothing.

        Raises:
            TypeError: `target` is of another kind.
            ValueError: It is another world's, or these hits were made by hand or saved by a
                release that did not name them.
        """
        world, targets, names = self._known_names()
        return rows_named(names, *name_among(targets, checked_target("target", target, world)))

    def contact(self, index: int | tuple[int, int]) -> Contact | None:
        """Describe one hit.

        Args:
            index: Its place in these arrays: one number, or a (row, ray) for rows of rays.

        Returns:
            What was hit, or None for a ray that missed. For an agent or a member, `collider` is
            the crowd or the formation.

        Raises:
            TypeError: `index` is not a whole number, or a pair of them for rows of rays.
            IndexError: It is outside the arrays.
            ValueError: These hits were made by hand, or saved by a release that did not name them.
        """
        world, targets, names = self._known_names()
        shape = names.shape[:-1]
        parts = (index,) if len(shape) == 1 else checks.items("index", index, 2, "(row, ray)")
        place = tuple([checks.integer("index", part) for part in parts])
        for axis, part in enumerate(place):
            if not -shape[axis] <= part < shape[axis]:
                raise IndexError(f"index {checks.show(index)} is outside hits of shape {shape}")
        source, row, tile = names[place].tolist()
        if source == NOTHING:
            return None
        x, y = self.normals[place].tolist()
        if source >= FIRST_GROUP:
            return Contact(targets[source - FIRST_GROUP], None, None, (x, y))
        return Contact(*describe(world, world._registry.bodies, source, row, tile), (x, y))

    def __reduce__(self) -> tuple[Any, ...]:
        fields: Any = self
        saved = state.stamped(arrays=[state.packed(np.asarray(each)) for each in fields])
        added = vars(self).copy()
        if "_names" in added:
            world, targets, names = added.pop("_names")
            saved |= {"world": world, "targets": targets, "names": state.packed(names)}
        return self._restored, (saved,), added or None

    @classmethod
    def _restored(cls, saved: state.State) -> Self:
        """This method's name is part of the saved format."""
        with state.loading(cls.__name__):
            fields = state.upgraded(cls, saved)
            hits: Self = cls._make(map(state.unpacked, fields["arrays"]))  # type: ignore[attr-defined]
            if "names" not in fields:
                return hits
            world, names = fields["world"], state.unpacked(fields["names"])
            targets = checked_targets(fields["targets"], world)
            fits = names.dtype == np.int64 and names.shape == (*hits.normals.shape[:-1], 3)
            state.require(cls.__name__, fits, "its names do not match its arrays")
            state.require(cls.__name__, _are_known(world, targets, names), "a name is unknown")
            return cls._named(hits, world, targets, names)


def _are_known(world: Owner, targets: tuple[Target, ...], names: NDArray[np.int64]) -> bool:
    """Whether saved names lie within the targets, and within the bodies that they stand for."""
    sources, rows = names[..., 0], names[..., 1]
    for source in np.unique(sources).tolist():
        if found := world._registry.bodies.find(source):
            chosen = rows[sources == source]
            if chosen.min() < 0 or chosen.max() >= found[2]:
                return False
    return bool((sources < FIRST_GROUP + len(targets)).all())


class _RayHitsFields(NamedTuple):
    hit: BoolArray
    fractions: FloatArray
    points: FloatArray
    normals: FloatArray


class RayHits(_RayHitsFields, _NamedHits):
    """What each ray of a batch hits first, from `World.raycasts`.

    The arrays are new. They have shape (n,) or (n, k), and the last two a further axis for (x, y).
    Saving these hits saves their world and targets too; `tuple(hits)` is the arrays alone.

    Attributes:
        hit: Whether the ray hits anything.
        fractions: How far it gets, as a part of its length from 0 to 1; 1 for a miss.
        points: Where it hits; its end for a miss.
        normals: A unit vector out of the shape; (0, 0) for a miss, or a ray that starts inside.
    """

    __module__ = "fastmove"


class _ProjectileHitsFields(NamedTuple):
    shots: NDArray[np.int64]
    points: FloatArray
    normals: FloatArray


class ProjectileHits(_ProjectileHitsFields, _NamedHits):
    """The shots that one `Projectiles.update` stopped, at a wall or a target.

    It is true if anything was hit. The arrays are new, and have an entry for each hit, so
    `len(hits.shots)` counts those. Saving these hits saves their world and targets too;
    `tuple(hits)` is the arrays alone.

    Attributes:
        shots: The rows of those shots in their pool, in increasing order.
        points: Each point of contact, on the surface that was hit, as an (n, 2) array.
        normals: A unit vector out of that surface; (0, 0) if the shot's centre started inside.
    """

    __module__ = "fastmove"

    def __bool__(self) -> bool:
        """Whether anything was hit."""
        return len(self.shots) > 0


def ray_hit(world: Owner, targets: tuple[Target, ...], found: tuple[Any, ...]) -> RayHit:
    """From what `_rays.cast` gives."""
    source, index, tile, normal, point, distance, fraction = found
    if source < FIRST_GROUP:
        collider, cell, tile = describe(world, world._registry.bodies, source, index, tile)
        return tuple.__new__(RayHit, (collider, cell, tile, normal, point, distance, fraction))
    hit = RayHit(targets[source - FIRST_GROUP], None, None, normal, point, distance, fraction)
    vars(hit)["_row"] = index
    return hit
