"""Arrays that users hold while kernels write to them."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = TypeVar("Array", bound=NDArray[Any])


def read_only(array: Array) -> Array:
    """A view that cannot be made writable again, since kernels trust what is in it."""
    return np.asarray(array.data.toreadonly())  # type: ignore[return-value]


def writable(array: Array) -> Array:
    """A view that cannot be resized under the kernels."""
    return np.asarray(array.data)  # type: ignore[return-value]
