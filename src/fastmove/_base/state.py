"""Saved state. Pickles are save games: a dict of plain data under a format version."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar, Self, SupportsIndex, TypeAlias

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


def copied_part(part: Any, memo: dict[int, Any]) -> Any:
    """A deep copy of a handle that is saved as a call on its owner.

    Left to itself, `deepcopy` would make that call on the original owner.
    """
    find, key = part.__reduce__()
    return copy.deepcopy(find, memo)(*key)


class Extensible:
    """Saves its own state by hand, and beside it any attributes that a game has added."""

    _OWN: ClassVar[frozenset[str]]  # the attributes that `_load` sets

    def __getstate__(self) -> State:
        raise NotImplementedError

    def _load(self, fields: State) -> None:
        raise NotImplementedError

    def _additions(self) -> State:
        added = {name: value for name, value in vars(self).items() if name not in self._OWN}
        return {"added": added}

    def _load_additions(self, fields: State) -> None:
        vars(self).update(fields["added"])

    def __setstate__(self, saved: State) -> None:
        fields = opened(type(self).__name__, saved)
        if "added" in fields:
            self._load_additions(fields)
        else:
            self._load(fields)

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if type(self).__setstate__ is not Extensible.__setstate__:
            return super().__reduce_ex__(protocol)
        # In two stages, since what was added may need the object whole: a world's hero does.
        return self._restored, (self.__getstate__(),), stamped(**self._additions())

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        if type(self).__setstate__ is not Extensible.__setstate__:
            twin = memo[id(self)] = type(self).__new__(type(self))
            twin.__setstate__(copy.deepcopy(self.__getstate__(), memo))
            return twin
        saved = copy.deepcopy(self.__getstate__(), memo)
        if id(self) not in memo:  # or else a part led back here: a layer that keeps a door does
            twin = memo[id(self)] = self._restored(saved)
            twin._load_additions(copy.deepcopy(self._additions(), memo))
        return memo[id(self)]

    @classmethod
    def _restored(cls, saved: State) -> Self:
        """This method's name is part of the saved format."""
        restored = cls.__new__(cls)
        restored.__setstate__(saved)
        return restored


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
