"""Saved state. Pickles are save games: a dict of plain data under a format version."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

FORMAT = 1

State: TypeAlias = dict[str, Any]


def stamped(**fields: Any) -> State:
    return {"format": FORMAT, **fields}


def opened(kind: str, state: Any) -> State:
    """The fields of a saved `kind`, if this release knows its format."""
    found = state.get("format") if isinstance(state, dict) else None
    if found != FORMAT:
        raise ValueError(
            f"this {kind} was saved in format {found!r}, and this release of fastmove reads "
            f"format {FORMAT}; a later format needs a later release"
        )
    return {key: value for key, value in state.items() if key != "format"}


def packed(array: NDArray[Any]) -> tuple[str, tuple[int, ...], bytes]:
    """An array as its type, shape and bytes, which no release of numpy can fail to read."""
    return array.dtype.str, array.shape, array.tobytes()


def unpacked(saved: tuple[str, tuple[int, ...], bytes]) -> NDArray[Any]:
    kind, shape, data = saved
    return np.frombuffer(data, kind).reshape(shape).copy()


class Saved:
    """Saves an object as its attributes, which must be plain data or other saved objects.

    Their names are part of the format, so renaming one needs a new format and a migration.
    """

    def __getstate__(self) -> State:
        return stamped(attributes=dict(vars(self)))

    def __setstate__(self, saved: State) -> None:
        vars(self).update(opened(type(self).__name__, saved)["attributes"])


class Settings(Saved):
    """The base of frozen dataclasses."""

    def _check(self, check: Callable[..., Any], names: str, *limits: float) -> None:
        """Replace each of some fields by its checked value."""
        for name in names.split():
            object.__setattr__(self, name, check(name, getattr(self, name), *limits))
