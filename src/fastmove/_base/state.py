"""How every object is saved. Pickles are save games: plain data under a format number.

A saved state is a dict of:

    format      the number of the format that it was written in
    attributes  the object's `__dict__`, less what its class saves by hand
    slots       likewise for the `__slots__` of a game's subclass
    parts       handles that the object owns, such as a world's platforms
    ...         the fields that its class saves by hand

A change to the name or meaning of anything saved needs a migration: a function in the package's
`migrations.py`, listed in the class's `_MIGRATIONS`, whose nth entry upgrades from format n.
"""

import copy
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

FORMAT = 2

State: TypeAlias = dict[str, Any]
Call: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...]]  # a function and its arguments
# Rewrites a state in place for the next format. The first argument is the object being loaded.
Migration: TypeAlias = Callable[[Any, State], None]

_ADDITIONS = "attributes", "slots", "parts"
_CONTAINERS = list, set, dict, deque, np.ndarray


class Saved:
    """The base of everything that pickles.

    Attributes are saved as they are, so they must be plain data or other saved objects. A class
    that holds anything else names those attributes in `_OWN`, and writes `_fields` and `_load`.
    """

    __slots__ = ()
    _OWN: ClassVar[frozenset[str]] = frozenset()
    _MIGRATIONS: ClassVar[Sequence[Migration]] = ()

    def _fields(self) -> State:
        """The attributes in `_OWN`, as plain data."""
        return {}

    def _load(self, fields: State) -> None:
        """Set the attributes in `_OWN` from what `_fields` gave."""

    def _parts(self) -> list[Any]:
        """The handles that this object keeps. Saving them saves what a game has added to them."""
        return []

    def _constructor(self, fields: State) -> Call:
        """The call that remakes this object, less its attributes. A handle calls on its owner."""
        return self._restored, (fields,)

    @classmethod
    def _restored(cls, saved: State) -> Self:
        """This method's name is part of the saved format."""
        restored = cls.__new__(cls)
        restored.__setstate__(saved)
        return restored

    def __getstate__(self) -> State:
        held: Any = object.__getstate__(self)
        attributes, slots = (
            {name: value for name, value in (values or {}).items() if name not in self._OWN}
            for values in (held if isinstance(held, tuple) else (held, None))
        )
        additions = zip(_ADDITIONS, (attributes, slots, self._parts()), strict=True)
        return stamped(**self._fields(), **{key: value for key, value in additions if value})

    def __setstate__(self, saved: State) -> None:
        fields = upgraded(self, saved, self._MIGRATIONS)
        attributes, slots, _ = (fields.pop(key, {}) for key in _ADDITIONS)
        if fields:
            self._load(fields)
        if attributes:
            vars(self).update(attributes)
        for name, value in slots.items():
            object.__setattr__(self, name, value)

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if not self._OWN or type(self).__setstate__ is not Saved.__setstate__:
            return super().__reduce_ex__(protocol)
        # In two stages, since an attribute may need the object whole: a world's hero does.
        fields = dict(self.__getstate__())
        additions = {key: fields.pop(key) for key in _ADDITIONS if key in fields}
        return *self._constructor(fields), stamped(**additions)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return deep_copy(self, memo)

    def __copy__(self) -> Any:
        """A twin that shares the objects that this one was given, but none of its progress."""
        make, arguments, saved = self.__reduce_ex__(4)[:3]  # type: ignore[str-unpack]
        twin = make(*arguments)
        if twin is not self:  # a handle is its own copy
            twin.__setstate__(saved)
            for name, value in getattr(twin, "__dict__", {}).items():
                if name.startswith("_") and name not in self._OWN and type(value) in _CONTAINERS:
                    vars(twin)[name] = copy.copy(value)
        return twin


def deep_copy(original: Any, memo: dict[int, Any]) -> Any:
    """Copy as pickle would. Left to itself, `deepcopy` asks the original owner for a handle."""
    make, arguments, *saved = original.__reduce_ex__(4)[:3]
    make, arguments = copy.deepcopy((make, arguments), memo)
    if id(original) not in memo:  # or else an argument led back here, and made the twin
        twin = memo[id(original)] = make(*arguments)
        if saved:
            twin.__setstate__(copy.deepcopy(saved[0], memo))
    return memo[id(original)]


def stamped(**fields: Any) -> State:
    return {"format": FORMAT, **fields}


def upgraded(target: object, saved: Any, migrations: Sequence[Migration] = ()) -> State:
    """A saved state for `target` in today's format, without the format's number."""
    found = saved.get("format") if isinstance(saved, dict) else None
    if type(found) is not int or not 1 <= found <= FORMAT:
        raise ValueError(
            f"this {type(target).__name__} was saved in format {found!r}, and this release of "
            f"fastmove reads formats 1 to {FORMAT}; a later format needs a later release"
        )
    fields = {key: value for key, value in saved.items() if key != "format"}
    if found == 1 and "added" in fields:
        fields["attributes"] = fields.pop("added")
    for migrate in migrations[found - 1 :]:
        migrate(target, fields)
    return fields


def packed(array: NDArray[Any]) -> tuple[str, tuple[int, ...], bytes]:
    """An array as its type, shape and bytes, which no release of numpy can fail to read."""
    return array.dtype.str, array.shape, array.tobytes()


def unpacked(saved: tuple[str, tuple[int, ...], bytes]) -> NDArray[Any]:
    kind, shape, data = saved
    return np.frombuffer(data, kind).reshape(shape).copy()
