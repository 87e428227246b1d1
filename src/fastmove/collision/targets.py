"""The targets of rays and shots, and the numbers by which the kernels name their rows.

A name is a (source, row). A body's source is its serial number, as in contacts. That of a crowd or
a formation is `FIRST_GROUP` plus its place among the targets.
"""

from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks
from fastmove.collision._body import Body, row_of
from fastmove.collision.bodies import Bodies
from fastmove.collision.motion._body_store import BodyMovers
from fastmove.collision.registry import Owner
from fastmove.collision.scene._movers import Movers
from fastmove.collision.scene._rays import NOTHING
from fastmove.collision.scene._targets import EVERY_ROW, Targets

FIRST_GROUP = 2**62  # above every serial number
NO_NAME = NOTHING, 0
KINDS = "a Body, Bodies, a Crowd or a Formation"

Name: TypeAlias = tuple[int, int]


class Target(Protocol):
    """A body, a batch, a crowd or a formation."""

    def _movers(self) -> Movers: ...


Ignored: TypeAlias = Body | tuple[Target, ArrayLike]


def body_hint(value: object) -> str:
    """The end of an error's message, for a controller that was given in place of its body."""
    return "; give its `body`" if hasattr(type(value), "body") else ""


def is_target(value: object) -> bool:
    return hasattr(type(value), "_movers")


def checked_target(name: str, value: Any, world: Owner) -> Target:
    if not is_target(value):
        raise TypeError(f"{name} must be {KINDS}, not {checks.show(value)}{body_hint(value)}")
    if isinstance(value, (Body, Bodies)):
        owner = value.world if isinstance(value, Body) else value._world
        if owner is not world and owner is not None:  # a removed body is saved with no world
            raise ValueError(f"{name} must belong to this world, and {value} does not")
    target: Target = value
    return target


def checked_targets(value: Any, world: Owner) -> tuple[Target, ...]:
    """One target or several."""
    listed = (value,) if is_target(value) or not isinstance(value, Iterable) else value
    return tuple([checked_target("each of targets", each, world) for each in listed])


def name_among(targets: tuple[Target, ...], thing: Target) -> Name:
    """The name of a body, or of every row of something. A removed body keeps its name."""
    if isinstance(thing, Body):
        store, row, serial = row_of(thing)
        return NO_NAME if store is None else (serial, row if store.is_batch else 0)
    if isinstance(thing, Bodies):
        return thing._serial, EVERY_ROW
    for place, target in enumerate(targets):
        if target is thing:
            return FIRST_GROUP + place, EVERY_ROW
    return NO_NAME


def ignored_rows(
    ignore: Any, targets: tuple[Target, ...], world: Owner
) -> tuple[int, tuple[int] | NDArray[np.int64]]:
    """The source and the rows that an `ignore` names, which is a body or a (group, rows)."""
    if isinstance(ignore, Body):
        source, row = name_among(targets, checked_target("ignore", ignore, world))
        return source, (row,)
    if not isinstance(ignore, (tuple, list)) or len(ignore) != 2 or isinstance(ignore[0], Body):
        raise TypeError(
            "ignore must be a Body, a pair such as (crowd, ids), or None, not "
            f"{checks.show(ignore)}{body_hint(ignore)}"
        )
    group: Any = checked_target("the first of ignore", ignore[0], world)
    row_count = len(group) if isinstance(group, Bodies) else len(group.positions)
    return name_among(targets, group)[0], checks.indices("the rows of ignore", ignore[1], row_count)


def compile_targets(targets: tuple[Target, ...]) -> Targets:
    return Targets([*map(_movers_of, targets)], [name_among(targets, each) for each in targets])


def _movers_of(target: Target) -> Movers:
    """Those of removed bodies are inactive, until a snapshot brings the bodies back."""
    if isinstance(target, Body):
        store, row, serial = row_of(target)
        return Movers() if store is None else BodyMovers(store, row, 1, serial)
    if isinstance(target, Bodies):
        return BodyMovers(target._own_store, 0, len(target), target._serial)
    return target._movers()
