"""Argument checks. Each returns the value in its plain form, or raises an error that names it.

Games make many small calls. So a check first copies plain numbers, tuples, lists and arrays of the
right type in C. Any other value, and any that fails, takes the general way, which words the errors.
"""

cimport numpy
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_AsDouble, PyFloat_Check
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.sequence cimport PySequence_Fast_GET_ITEM, PySequence_Fast_GET_SIZE
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, NAN, fabs, isfinite
from libc.stdint cimport int64_t
from libc.string cimport memset

import math
import operator
import reprlib
from collections.abc import Mapping, Set

import numpy as np

from fastmove._base import limits

numpy.import_array()

cdef object INT32 = np.int32, INT64 = np.int64, FLOAT32 = np.float32
cdef object MAX_COORDINATE = limits.MAX_COORDINATE
cdef double FARTHEST = MAX_COORDINATE
cdef double MAX_EXACT = 2.0 ** 53  # every whole number up to this is a double

_SHORT = reprlib.Repr()
_SHORT.maxother = 60  # room for the repr of any of our own objects
show = _SHORT.repr  # keeps a huge argument from becoming a huge message


cdef inline bint is_plain_whole(value) noexcept:
    """Ids that come from an array are numpy's."""
    return type(value) is int or type(value) is INT64 or type(value) is INT32


cdef inline double plain_number(value) except? -1:
    """A float, or an int that fits one. Anything else gives NaN, which is in no range."""
    cdef int overflow
    cdef double whole
    if PyFloat_Check(value):
        return PyFloat_AS_DOUBLE(value)
    if type(value) is FLOAT32:
        return PyFloat_AsDouble(value)
    if not is_plain_whole(value):
        return NAN
    whole = PyLong_AsLongLongAndOverflow(value, &overflow)
    return NAN if overflow or fabs(whole) >= MAX_EXACT else whole


cdef inline bint is_listed(value) noexcept:
    return isinstance(value, tuple) or type(value) is list


cdef inline bint is_plain_array(value, int type_number, int dimensions) noexcept:
    return (
        numpy.PyArray_CheckExact(value) and numpy.PyArray_NDIM(value) == dimensions
        and numpy.PyArray_TYPE(value) == type_number and numpy.PyArray_ISCARRAY_RO(value)
    )


cdef inline bint copy_coordinates(value, double* copy, Py_ssize_t count) except -1:
    """Whether it is a plain row of so many numbers, each within the limit."""
    cdef Py_ssize_t place
    if is_listed(value) and PySequence_Fast_GET_SIZE(value) == count:
        for place in range(count):
            copy[place] = plain_number(<object>PySequence_Fast_GET_ITEM(value, place))
    elif is_plain_array(value, numpy.NPY_FLOAT64, 1) and numpy.PyArray_DIM(value, 0) == count:
        for place in range(count):
            copy[place] = doubles_of(value)[place]
    else:
        return False
    return are_coordinates(copy, count)


cdef inline bint are_coordinates(const double* values, Py_ssize_t count) noexcept:
    return are_within(values, count, -FARTHEST, FARTHEST)


cdef inline bint are_within(
    const double* values, Py_ssize_t count, double low, double high
) noexcept:
    """And finite."""
    cdef Py_ssize_t place
    cdef int64_t inside = 0
    low, high = -DBL_MAX if low == -INFINITY else low, DBL_MAX if high == INFINITY else high
    for place in range(count):
        inside += (low <= values[place]) & (values[place] <= high)
    return inside == count


cdef inline double* doubles_of(value) noexcept:
    return <double*>numpy.PyArray_DATA(value)


cdef object new_array(int type_number, Py_ssize_t count, Py_ssize_t columns=0):
    """Uninitialised, and of one dimension if it has no columns."""
    cdef numpy.npy_intp[2] shape = [count, columns]
    return numpy.PyArray_EMPTY(2 if columns else 1, shape, type_number, False)


cdef double read_number(name, value, double low, double high) except? -2:
    """`number`, for limits that are whole or infinite."""
    cdef double plain = plain_number(value)
    if low <= plain <= high and isfinite(plain):
        return plain
    return number(name, value, *[int(each) if isfinite(each) else each for each in (low, high)])


cdef Point read_point(name, value) except *:
    cdef Point result
    if not copy_coordinates(value, <double*>&result, 2):
        pair = items(name, value, 2, "an (x, y) pair")
        if not copy_coordinates(pair, <double*>&result, 2):
            x, y = pair
            result.x = coordinate(f"the x of {name}", x)
            result.y = coordinate(f"the y of {name}", y)
    return result


cdef Rectangle read_rect(name, value) except *:
    cdef Rectangle result
    if copy_rect(value, &result):
        return result
    row = items(name, value, 4, "(x, y, width, height)")
    if not copy_rect(row, &result):
        x, y, width, height = row
        result.x, result.y = point(name, (x, y))
        result.width = number(f"{name}'s width", width, 0, 2 * MAX_COORDINATE)
        result.height = number(f"{name}'s height", height, 0, 2 * MAX_COORDINATE)
    return result


cdef inline bint copy_rect(value, Rectangle* copy) except -1:
    return copy_coordinates(value, <double*>copy, 4) and copy.width >= 0 and copy.height >= 0


def number(name, value, low=-math.inf, high=math.inf):
    """A finite number from `low` to `high`."""
    cdef double plain = plain_number(value)
    if plain_number(low) <= plain <= plain_number(high) and isfinite(plain):
        return plain
    try:
        if isinstance(value, np.complexfloating):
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


def is_infinite(value):
    """Whether `value` is positive infinity, which some limits take to mean none."""
    return isinstance(value, (float, np.floating)) and float(value) == math.inf


def positive(name, value, high=MAX_COORDINATE):
    """A number above zero."""
    result = number(name, value)
    if not 0 < result <= high:
        raise ValueError(f"{name} must be above 0 and at most {high:,}, not {value}")
    return result


def integer(name, value, low=-math.inf, high=math.inf):
    """A whole number from `low` to `high`. Floats are refused, even round ones."""
    try:
        result = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {show(value)}") from None
    if not low <= result <= high:
        raise ValueError(f"{name} must be {_span(low, high)}, not {show(result)}")
    return result


def flag(name, value):
    if value is True or value is False:
        return value
    if not isinstance(value, np.bool_):
        raise TypeError(f"{name} must be True or False, not {show(value)}")
    return bool(value)


def instance(name, value, kind):
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {show(value)}")
    return value


def optional(name, value, kind):
    return None if value is None else instance(name, value, kind)


def choice(name, value, options):
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {listed}, not {show(value)}")
    return str(value)


def items(name, value, count, form):
    """Exactly `count` ordered items; `form` shows the user what they stand for."""
    ordered = is_listed(value) or not isinstance(value, (str, bytes, Set, Mapping))
    try:
        length = len(value) if ordered else None
    except TypeError:
        length = None
    if length != count:
        error = TypeError if length is None else ValueError
        raise error(f"{name} must be {form}, not {show(value)}")
    return tuple(value)


def coordinate(name, value):
    return read_number(name, value, -FARTHEST, FARTHEST)


def point(name, value):
    cdef Point result = read_point(name, value)
    return result.x, result.y


def extent(name, value):
    """A width and a height above zero, given as a pair or as one number for both."""
    cdef Point size
    if copy_coordinates(value, <double*>&size, 2) and size.x > 0 and size.y > 0:
        return size.x, size.y
    if isfinite(plain_number(value)) or np.isscalar(value):
        return (positive(name, value),) * 2
    width, height = items(name, value, 2, "a number or a (width, height) pair")
    return positive(f"{name}'s width", width), positive(f"{name}'s height", height)


def box(name, value):
    """A width and a height, either of which may be zero."""
    cdef Point size
    if copy_coordinates(value, <double*>&size, 2) and size.x >= 0 and size.y >= 0:
        return size.x, size.y
    width, height = items(name, value, 2, "a (width, height) pair")
    return (
        number(f"{name}'s width", width, 0, MAX_COORDINATE),
        number(f"{name}'s height", height, 0, MAX_COORDINATE),
    )


def rect(name, value):
    cdef Rectangle result = read_rect(name, value)
    return result.x, result.y, result.width, result.height


def bounded_rect(name, value):
    """A rect that lies wholly within the limit on coordinates."""
    cdef Rectangle result = read_rect(name, value)
    if max(result.x + result.width, result.y + result.height) > FARTHEST:
        point(f"the far corner of {name}", (result.x + result.width, result.y + result.height))
    return result.x, result.y, result.width, result.height


cdef bint _has_masked(value) except -1:
    # The first two tests are quick, and spare most programs the import of `numpy.ma`.
    return (
        numpy.PyArray_Check(value) and not numpy.PyArray_CheckExact(value)
        and np.ma.is_masked(value)
    )


def filled(value, missing):
    """`value`, with `missing` for each entry that is masked, as raster readers mark "no data"."""
    return np.where(value.mask, missing, value.data) if _has_masked(value) else value


def array(name, value):
    if numpy.PyArray_CheckExact(value):
        return value
    if _has_masked(value):
        raise ValueError(f"{name} has masked entries: give them a value with `filled`")
    try:
        return np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths: {show(value)}") from None


def numbers(name, value):
    result = array(name, value)
    if not (numpy.PyArray_ISINTEGER(result) or numpy.PyArray_ISFLOAT(result)):
        raise TypeError(f"{name} must hold numbers, not {show(value)}")
    return result


def rows(name, value, columns, form):
    """Any number of rows of coordinates, as a contiguous array that may be `value` itself."""
    if (result := plain_rows(value, columns)) is not None:
        return result
    result = np.ascontiguousarray(numbers(name, value), dtype=np.float64)
    if result.shape == (0,):
        return result.reshape(0, columns)
    if result.ndim != 2 or result.shape[1] != columns:
        raise ValueError(f"{name} must be rows of {form}, not shape {result.shape}")
    if not result.flags.aligned:
        result = result.copy()
    if not are_coordinates(doubles_of(result), result.size):
        row = np.argmin((abs(result) <= MAX_COORDINATE).all(axis=1))
        raise ValueError(
            f"{name} must be finite and within {MAX_COORDINATE:,} of zero, and row {row} is "
            f"{result[row].tolist()}"
        )
    return result


cdef object plain_rows(value, Py_ssize_t columns):
    """The same for a plain value, or else None."""
    cdef Py_ssize_t row
    if is_plain_array(value, numpy.NPY_FLOAT64, 2) and numpy.PyArray_DIM(value, 1) == columns:
        return value if are_coordinates(doubles_of(value), numpy.PyArray_SIZE(value)) else None
    if not is_listed(value):
        return None
    result = new_array(numpy.NPY_FLOAT64, PySequence_Fast_GET_SIZE(value), columns)
    for row in range(numpy.PyArray_DIM(result, 0)):
        item = <object>PySequence_Fast_GET_ITEM(value, row)
        if not copy_coordinates(item, doubles_of(result) + row * columns, columns):
            return None
    return result


def numbers_for(name, value, Py_ssize_t count, low, high=math.inf):
    """`count` numbers from `low` to `high`, from one for all or one each."""
    cdef double one
    cdef Py_ssize_t place
    if isfinite(plain_number(value)):
        one, result = number(name, value, low, high), new_array(numpy.NPY_FLOAT64, count)
        for place in range(count):
            doubles_of(result)[place] = one
        return result
    if is_plain_array(value, numpy.NPY_FLOAT64, 1) and numpy.PyArray_DIM(value, 0) == count and (
        are_within(doubles_of(value), count, plain_number(low), plain_number(high))
    ):
        return value.copy()
    result = numbers(name, value)
    if result.shape not in ((), (count,)):
        raise ValueError(f"{name} must be one number, or {count}, not shape {result.shape}")
    for extreme in (result.min(), result.max()) if result.size else ():
        number(name, extreme, low, high)
    return np.full(count, result, np.float64)


def booleans(name, value):
    """An array of any shape, to assign to one of booleans. Whole numbers are taken too."""
    result = array(name, value)
    if result.size and result.dtype.kind not in "biu":
        raise TypeError(f"{name} must hold booleans, not {show(value)}")
    return result


def flags_for(name, value, Py_ssize_t count, noun):
    """One flag for each of `count` things, from one for all or one each."""
    if value is True or value is False:
        result = new_array(numpy.NPY_BOOL, count)
        memset(numpy.PyArray_DATA(result), value is True, count)
        return result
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


cpdef bint is_pair(name, value) except -1:
    """Whether it is one point, and not rows of them."""
    cdef Point one
    if copy_coordinates(value, <double*>&one, 2):
        return True
    if is_listed(value) and len(value) and is_listed(value[0]):
        return False
    return array(name, value).shape == (2,)


def points_for(name, value, Py_ssize_t count):
    """A (count, 2) array, from one point for all or one each."""
    cdef Point one
    cdef Py_ssize_t row
    if is_pair(name, value):
        one, result = read_point(name, value), new_array(numpy.NPY_FLOAT64, count, 2)
        for row in range(count):
            (<Point*>doubles_of(result))[row] = one
        return result
    result = rows(name, value, 2, "two numbers")
    if len(result) != count:
        raise ValueError(f"{name} must be one pair, or one for each of {count}, not {len(result)}")
    return result


def indices(name, value, count):
    """Rows of something `count` long: one, several, or a boolean for each."""
    if (result := plain_indices((value,) if is_plain_whole(value) else value, count)) is not None:
        return result
    result = array(name, sorted(value) if isinstance(value, Set) else value)
    if result.dtype == np.bool_ and result.shape == (count,):
        return np.flatnonzero(result).astype(np.int64)
    if result.ndim > 1 or (result.size and result.dtype.kind not in "iu"):
        raise TypeError(f"{name} must be whole numbers, or {count} booleans, not {show(value)}")
    outside = result[(result < 0) | (result >= count)]
    if outside.size:
        raise IndexError(f"{name} must be at least 0 and below {count}, not {outside[0]}")
    return result.astype(np.int64).reshape(-1)


cdef object plain_indices(value, Py_ssize_t count):
    """The same for a plain value, or else None."""
    cdef bint is_array = is_plain_array(value, numpy.NPY_INT64, 1)
    if not (is_array or is_listed(value)):
        return None
    cdef Py_ssize_t place
    cdef double index
    size = numpy.PyArray_DIM(value, 0) if is_array else PySequence_Fast_GET_SIZE(value)
    result = new_array(numpy.NPY_INT64, size)
    for place in range(numpy.PyArray_DIM(result, 0)):
        if is_array:
            index = (<int64_t*>numpy.PyArray_DATA(value))[place]
        else:
            item = <object>PySequence_Fast_GET_ITEM(value, place)
            index = plain_number(item) if is_plain_whole(item) else NAN
        if not 0 <= index < count:
            return None
        (<int64_t*>numpy.PyArray_DATA(result))[place] = <int64_t>index
    return result


def fields(settings, check, names, *limits):
    """Replace each of some fields of a frozen dataclass by its checked value."""
    for name in names.split():
        object.__setattr__(settings, name, check(name, getattr(settings, name), *limits))


def _span(low, high):
    return f"at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
