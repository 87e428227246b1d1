"""How every object is saved. Pickles are save games: plain data under a format number.

A saved state is a dict of:

    format      the number of the format that it was written in
    attributes  the object's `__dict__` and `__slots__`, less what its class saves by hand
    parts       handles that it owns, such as a world's platforms, if a game has added to them
    ...         the fields that its class saves by hand

An object that saves fields by hand is loaded in two stages: first the fields, and then the rest,
which may need the object whole. A body kept in `world.hero` does, since it is found in its world.

A change to the name or meaning of anything saved needs a migration: a function in the package's
`migrations.py`, listed in the class's `_MIGRATIONS`, whose nth entry upgrades from format n. It
is called for each stage, so it must allow for keys that are absent.
"""

import copy
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields as dataclass_fields
from dataclasses import is_dataclass
from types import MemberDescriptorType, UnionType
from typing import Any, ClassVar, Self, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmove._base.checks import show

FORMAT = 3

State: TypeAlias = dict[str, Any]
Call: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...]]  # a function and its arguments
# Rewrites a state in place for the next format. The first argument is the object being loaded.
Migration: TypeAlias = Callable[[Any, State], None]


_ADDITIONS = "attributes", "parts"
_CONTAINERS = list, set, dict, deque, np.ndarray


class Saved:
    """The base of everything that pickles.

    Attributes are saved as they are, so they must be plain data or other saved objects. A class
    that holds anything else names those attributes in `_OWN`, and writes `_fields` and `_load`.
    """

    __slots__ = ()
    _OWN: ClassVar[frozenset[str]] = frozenset()
    _MIGRATIONS: ClassVar[Sequence[Migration]] = ()
    # Attributes that a save must hold, and their classes. A dataclass's fields need only be there.
    _KINDS: ClassVar[Mapping[str, type | UnionType]] = {}

    def _fields(self) -> State:
        """The attributes in `_OWN`, as plain data."""
        return {}

    def _load(self, fields: State) -> None:
        """Set the attributes in `_OWN` from what `_fields` gave."""

    def _check_loaded(self) -> None:
        """Refuse attributes that later calls could not use. In a cycle, they may be unfinished."""
        for name, kind in {**_declared_fields(type(self)), **self._KINDS}.items():
            if not isinstance(value := getattr(self, name), kind):
                raise damaged(type(self).__name__, f"its {name} is {show(value)}")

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
        with loading(cls.__name__):
            restored._load_stage(saved)  # a subclass's `__setstate__` is for the second stage
        require(cls.__name__, len(saved) > 1 or not cls._OWN, "it has no fields")
        return restored

    def __getstate__(self) -> State:
        return stamped(**self._fields(), **_additions(self))

    def __setstate__(self, saved: State) -> None:
        with loading(type(self).__name__):
            self._load_stage(saved)
            self._check_loaded()

    def _load_stage(self, saved: State) -> None:
        fields = upgraded(self, saved, self._MIGRATIONS)
        attributes, _ = (fields.pop(key, {}) for key in _ADDITIONS)
        # Loading the same fields twice would cut off the handles made since the first time.
        if fields and not (_is_loaded(self) and self._fields() == fields):
            self._load(fields)
        for name, value in attributes.items():
            if isinstance(getattr(type(self), name, None), MemberDescriptorType):  # a slot
                object.__setattr__(self, name, value)
            else:
                vars(self)[name] = value

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        kind = type(self)
        if kind.__reduce__ is not object.__reduce__:
            return self.__reduce__()
        if not self._OWN:
            if is_dataclass(self):  # a set or a layer in a cycle reads its fields while loading
                attributes = _all_attributes(self)
                if not _is_constant(tuple(attributes.values())):
                    constants = stamped(attributes=_constants(attributes))
                    return self._restored, (constants,), self.__getstate__()
            return super().__reduce_ex__(protocol)
        if kind.__setstate__ is not Saved.__setstate__:
            # Only the subclass can read its state, so the second stage gets all of it.
            return *self._constructor(_unshared(stamped(**self._fields()))), self.__getstate__()
        fields = dict(self.__getstate__())
        additions = {key: fields.pop(key) for key in _ADDITIONS if key in fields}
        return *self._constructor(_unshared(fields)), stamped(**additions)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return deep_copy(self, memo)

    def __copy__(self) -> Self:
        """A copy that shares the objects that this one was given, but none of its progress."""
        recipe: Any = self.__reduce_ex__(4)
        make, arguments, *saved = recipe[:3]
        twin: Self = make(*arguments)
        if twin is self:  # a handle is its own copy
            return twin
        if saved and saved[0] is not None:
            twin.__setstate__(saved[0])
        for name, value in getattr(twin, "__dict__", {}).items():
            if name.startswith("_") and name not in self._OWN and type(value) in _CONTAINERS:
                vars(twin)[name] = copy.copy(value)
        for part, twin_part in zip(self._parts(), twin._parts(), strict=True):
            if twin_part is not part:
                twin_part.__setstate__(stamped(**_additions(part)))
        return twin


def _declared_fields(kind: type) -> dict[str, type]:
    """The fields of our own dataclass. A game's subclass may leave its own out of a save."""
    ours = next(base for base in kind.__mro__ if base.__module__.partition(".")[0] == "fastmove")
    return {each.name: object for each in dataclass_fields(ours)} if is_dataclass(ours) else {}


def _all_attributes(thing: Saved) -> State:
    """What an object has in its `__dict__` and its `__slots__`."""
    held: Any = object.__getstate__(thing)
    attributes, slots = held if isinstance(held, tuple) else (held, {})
    return {**(attributes or {}), **slots}


def _additions(thing: Saved) -> State:
    """The attributes of a saved state, and those of its parts that have any."""
    attributes = {
        name: value for name, value in _all_attributes(thing).items() if name not in thing._OWN
    }
    parts = [part for part in thing._parts() if any(_additions(part).values())]
    return {"attributes": attributes} | ({"parts": parts} if parts else {})


def _unshared(fields: State) -> State:
    """The fields, in new lists and dicts.

    In a cycle, pickle saves an object again from within its own fields. A list that both saves
    shared would still be empty when the inner one was loaded. A dict keyed by names, such as a
    level's properties, stays shared: it may hold the object itself, and loading does not read it.
    """
    result = dict(fields)
    for name, value in fields.items():
        is_table = type(value) is dict and not all(type(key) is str for key in value)
        if is_table or type(value) is list:
            result[name] = value.copy()
    return result


def _is_loaded(thing: Saved) -> bool:
    return any(name.startswith("_") and name in thing._OWN for name in _all_attributes(thing))


def _constants(values: State) -> State:
    return {name: value for name, value in values.items() if _is_constant(value)}


def _is_constant(value: object) -> bool:
    """Whether a value is immutable plain data, which cannot lead back to its holder."""
    if type(value) is tuple:
        return all(map(_is_constant, value))
    return value is None or type(value) in (bool, int, float, str)


def deep_copy(original: Any, memo: dict[int, Any]) -> Any:
    """Copy as pickle would. Left to itself, `deepcopy` asks the original owner for a handle."""
    make, arguments, *saved = original.__reduce_ex__(4)[:3]
    make, arguments = copy.deepcopy((make, arguments), memo)
    if id(original) not in memo:  # or else an argument led back here, and made the twin
        twin = memo[id(original)] = make(*arguments)
        if saved and saved[0] is not None:
            twin.__setstate__(copy.deepcopy(saved[0], memo))
    return memo[id(original)]


def stamped(**fields: Any) -> State:
    """A saved state: the fields, with the number of today's format."""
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


def require(kind: str, condition: object, fault: str) -> None:
    """Refuse a save of that kind of object, unless a condition holds."""
    if not condition:
        raise damaged(kind, fault)


def damaged(kind: str, fault: str) -> ValueError:
    return ValueError(f"the saved {kind} is damaged: {fault}")


@contextmanager
def loading(kind: str) -> Iterator[None]:
    """Reports a field that is missing, of another class or too large as damage to the save."""
    try:
        yield
    except (AttributeError, KeyError, OverflowError) as error:
        raise damaged(kind, repr(error)) from error


def packed(array: NDArray[Any]) -> tuple[str, tuple[int, ...], bytes]:
    """An array as its type, shape and bytes, which no release of numpy can fail to read."""
    return array.dtype.str, array.shape, array.tobytes()


def unpacked(saved: tuple[str, tuple[int, ...], bytes]) -> NDArray[Any]:
    kind, shape, data = saved
    return np.frombuffer(data, kind).reshape(shape).copy()
