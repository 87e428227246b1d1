"""Argument checks. Each returns the value in its plain form, or raises an error that names it."""

import math
import operator
import reprlib
from collections.abc import Callable, Collection, Mapping, Set
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import BoolArray, FloatArray, Point, Rect

Kind = TypeVar("Kind")

_SHORT = reprlib.Repr()
_SHORT.maxother = 60  # room for the repr of any of our own objects
show = _SHORT.repr  # keeps a huge argument from becoming a huge message
_PLAIN = float, int


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number from `low` to `high`."""
    try:
        if type(value) not in _PLAIN and isinstance(value, np.complexfloating):
            raise TypeError  # numpy would only warn, and drop the imaginary part
        finite = math.isfinite(value)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a number, not {show(value)}") from None
    except OverflowError:
        raise ValueError(f"{name} is too large to be a float") from None
    if not finite:
        raise ValueError(f"{name} must be finite, not {value}")
    result = float(value)  # before comparing, since a limit may not fit a narrower type
    if not low <= result <= high:
        raise ValueError(f"{name} must be {_span(low, high)}, not {value}")
    return result


def is_infinite(value: Any) -> bool:
    """Whether `value` is positive infinity, which some limits take to mean none."""
    return isinstance(value, float) and value == math.inf


def positive(name: str, value: Any, high: float = MAX_COORDINATE) -> float:
    """A number above zero."""
    result = number(name, value)
    if not 0 < result <= high:
        raise ValueError(f"{name} must be above 0 and at most {high:,}, not {value}")
    return result


def integer(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> int:
    """A whole number from `low` to `high`. Floats are refused, even round ones."""
    try:
        result = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {show(value)}") from None
    if not low <= result <= high:
        raise ValueError(f"{name} must be {_span(low, high)}, not {show(result)}")
    return result


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {show(value)}")
    return bool(value)


def instance(name: str, value: Any, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {show(value)}")
    return value


def optional(name: str, value: Any, kind: type[Kind]) -> Kind | None:
    return None if value is None else instance(name, value, kind)


def choice(name: str, value: Any, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {listed}, not {show(value)}")
    return str(value)


def items(name: str, value: Any, count: int, form: str) -> tuple[Any, ...]:
    """Exactly `count` ordered items; `form` shows the user what they stand for."""
    ordered = type(value) is tuple or not isinstance(value, str | bytes | Set | Mapping)
    try:
        length = len(value) if ordered else None
    except TypeError:
        length = None
    if length != count:
        error = TypeError if length is None else ValueError
        raise error(f"{name} must be {form}, not {show(value)}")
    return tuple(value)


def coordinate(name: str, value: Any) -> float:
    return number(name, value, -MAX_COORDINATE, MAX_COORDINATE)


def point(name: str, value: Any) -> Point:
    x, y = items(name, value, 2, "an (x, y) pair")
    return coordinate(f"the x of {name}", x), coordinate(f"the y of {name}", y)


def extent(name: str, value: Any) -> Point:
    """A width and a height above zero, given as a pair or as one number for both."""
    if np.isscalar(value):
        return (positive(name, value),) * 2
    width, height = items(name, value, 2, "a number or a (width, height) pair")
    return positive(f"{name}'s width", width), positive(f"{name}'s height", height)


def box(name: str, value: Any) -> Point:
    """A width and a height, either of which may be zero."""
    width, height = items(name, value, 2, "a (width, height) pair")
    return (
        number(f"{name}'s width", width, 0, MAX_COORDINATE),
        number(f"{name}'s height", height, 0, MAX_COORDINATE),
    )


def rect(name: str, value: Any) -> Rect:
    x, y, width, height = items(name, value, 4, "(x, y, width, height)")
    return (
        *point(name, (x, y)),
        number(f"{name}'s width", width, 0, 2 * MAX_COORDINATE),
        number(f"{name}'s height", height, 0, 2 * MAX_COORDINATE),
    )


def bounded_rect(name: str, value: Any) -> Rect:
    """A rect that lies wholly within the limit on coordinates."""
    x, y, width, height = rect(name, value)
    point(f"the far corner of {name}", (x + width, y + height))
    return x, y, width, height


def _has_masked(value: Any) -> bool:
    # The first two tests are quick, and spare most programs the import of `numpy.ma`.
    return (
        type(value) is not np.ndarray and isinstance(value, np.ndarray) and np.ma.is_masked(value)
    )


def filled(value: Any, missing: float) -> Any:
    """`value`, with `missing` for each entry that is masked, as raster readers mark "no data"."""
    return np.where(value.mask, missing, value.data) if _has_masked(value) else value


def array(name: str, value: Any) -> NDArray[Any]:
    if _has_masked(value):
        raise ValueError(f"{name} has masked entries: give them a value with `filled`")
    try:
        return np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths: {show(value)}") from None


def numbers(name: str, value: Any) -> NDArray[Any]:
    result = array(name, value)
    if result.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold numbers, not {show(value)}")
    return result


def rows(name: str, value: Any, columns: int, form: str) -> FloatArray:
    """Any number of rows of coordinates, as a contiguous array that may be `value` itself."""
    result = np.ascontiguousarray(numbers(name, value), dtype=np.float64)
    if result.shape == (0,):
        return result.reshape(0, columns)
    if result.ndim != 2 or result.shape[1] != columns:
        raise ValueError(f"{name} must be rows of {form}, not shape {result.shape}")
    if not -MAX_COORDINATE <= result.min(initial=0) <= result.max(initial=0) <= MAX_COORDINATE:
        row = np.argmin((abs(result) <= MAX_COORDINATE).all(axis=1))
        raise ValueError(
            f"{name} must be finite and within {MAX_COORDINATE:,} of zero, and row {row} is "
            f"{result[row].tolist()}"
        )
    return result


def numbers_for(
    name: str, value: Any, count: int, low: float, high: float = math.inf
) -> FloatArray:
    """`count` numbers from `low` to `high`, from one for all or one each."""
    result = numbers(name, value)
    if result.shape not in ((), (count,)):
        raise ValueError(f"{name} must be one number, or {count}, not shape {result.shape}")
    for extreme in (result.min(), result.max()) if result.size else ():
        number(name, extreme, low, high)
    return np.full(count, result, np.float64)


def flags_for(name: str, value: Any, count: int, noun: str) -> BoolArray:
    """One flag for each of `count` things, from one for all or one each."""
    result = array(name, value)
    if result.dtype != np.bool_ and result.size:
        raise TypeError(
            f"{name} must be True or False, or one of those for each {noun}, not {show(value)}"
        )
    if result.shape not in ((), (count,)):
        raise ValueError(
            f"{name} must be True or False, or one for each of {count} {noun}s, "
            f"not shape {result.shape}"
        )
    return np.full(count, result, dtype=np.bool_)


def points_for(name: str, value: Any, count: int) -> FloatArray:
    """A (count, 2) array, from one point for all or one each."""
    if array(name, value).shape == (2,):
        return np.broadcast_to(point(name, value), (count, 2))
    result = rows(name, value, 2, "two numbers")
    if len(result) != count:
        raise ValueError(f"{name} must be one pair, or one for each of {count}, not {len(result)}")
    return result


def indices(name: str, value: Any, count: int) -> NDArray[np.int64]:
    """Rows of something `count` long: one, several, or a boolean for each."""
    result = array(name, sorted(value) if isinstance(value, Set) else value)
    if result.dtype == np.bool_ and result.shape == (count,):
        return np.flatnonzero(result).astype(np.int64)
    if result.ndim > 1 or (result.size and result.dtype.kind not in "iu"):
        raise TypeError(f"{name} must be whole numbers, or {count} booleans, not {show(value)}")
    outside = result[(result < 0) | (result >= count)]
    if outside.size:
        raise IndexError(f"{name} must be at least 0 and below {count}, not {outside[0]}")
    return result.astype(np.int64).reshape(-1)


def fields(settings: object, check: Callable[..., Any], names: str, *limits: float) -> None:
    """Replace each of some fields of a frozen dataclass by its checked value."""
    for name in names.split():
        object.__setattr__(settings, name, check(name, getattr(settings, name), *limits))


class Checked(Generic[Kind]):
    """An attribute that is checked when set. It is read, and saved, as a plain one."""

    def __init__(self, check: Callable[..., Any], *limits: Any) -> None:
        self._check, self._limits = check, limits

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, holder: object, value: Kind) -> None:
        vars(holder)[self._name] = self._check(self._name, value, *self._limits)

    if TYPE_CHECKING:

        def __get__(self, holder: object, owner: type) -> Kind: ...


def _span(low: float, high: float) -> str:
    return f"at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
