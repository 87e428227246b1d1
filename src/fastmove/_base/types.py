"""Names for the shapes of arguments and results."""

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray


class Indexable(Protocol):
    """A tuple, list, numpy array, `pygame.Vector2`, `pygame.Rect` or the like."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


CellLike: TypeAlias = Indexable
CellsLike: TypeAlias = Indexable | set[tuple[int, int]] | frozenset[tuple[int, int]]
PointLike: TypeAlias = Indexable
RectLike: TypeAlias = Indexable

Cell: TypeAlias = tuple[int, int]
Point: TypeAlias = tuple[float, float]
Rect: TypeAlias = tuple[float, float, float, float]

BoolArray: TypeAlias = NDArray[np.bool_]
IntArray: TypeAlias = NDArray[np.int32]
FloatArray: TypeAlias = NDArray[np.float64]
