from collections.abc import Container, Iterator, Sequence
from typing import Any, final, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastmove._base.state import State
from fastmove._base.types import Cell, IntArray
from fastmove.paths.status import Status

@final
class Path(Sequence[Cell]):
    """A sequence of (x, y) cells from start to goal; empty, and so falsy, when there is none."""

    @property
    def status(self) -> Status:
        """How the search ended."""
    @property
    def found(self) -> bool:
        """Whether the path ends at the goal."""
    @property
    def cost(self) -> float:
        """The sum of the costs of its steps; infinite for an empty path."""
    @property
    def expanded(self) -> int:
        """How many cells the search expanded: a measure of its work."""
    @property
    def cells(self) -> IntArray:
        """Every cell, start and goal included: (n, 2) int32, read-only."""
    @property
    def corners(self) -> IntArray:
        """The first cell, each cell where the path turns, and the last: (n, 2) int32, read-only."""
    @property
    def links(self) -> tuple[int, ...]:
        """Each i at which `cells[i]` hops to `cells[i + 1]` by a link. Both are corners."""
    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, index: int, /) -> Cell: ...
    @overload
    def __getitem__(self, index: slice, /) -> list[Cell]: ...
    def __iter__(self) -> Iterator[Cell]: ...
    def __reversed__(self) -> Iterator[Cell]: ...
    def __contains__(self, cell: object, /) -> bool: ...
    def count(self, cell: Any) -> int:
        """Count a cell's visits.

        Args:
            cell: Its (x, y).

        Returns:
            How many times the path has it.

        Raises:
            TypeError: The cell is not a pair.
        """
    def index(self, cell: Any) -> int:  # type: ignore[override]
        """Find a cell in the path.

        Args:
            cell: Its (x, y).

        Returns:
            Its first position.

        Raises:
            ValueError: The path does not have it.
        """
    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]: ...
    def __setstate__(self, saved: State) -> None: ...

def path_through(indices: list[int], width: int, cost: float, hops: Container[int]) -> Path: ...
def trace_directions(direction: NDArray[np.int8 | np.int16], start: Cell) -> list[int]: ...
