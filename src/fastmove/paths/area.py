"""The result of `Grid.reachable`."""

import math
from collections.abc import Iterator
from functools import cached_property

from fastmove._base import state
from fastmove._base.types import Cell, CellLike, FloatArray, IntArray
from fastmove.paths._cells import checked_cell, whole_pair
from fastmove.paths._path import Path, path_through


class Area:
    """The cells within a budget of a start, cheapest first, as the grid was when asked."""

    __module__ = "fastmove"

    def __init__(
        self, size: tuple[int, int], cells: IntArray, costs: FloatArray, parents: IntArray
    ) -> None:
        """`parents` holds the cell before each; the start's is itself."""
        self._size = size
        self._cells, self._costs, self._parents = cells, costs, parents
        cells.flags.writeable = costs.flags.writeable = False

    @property
    def cells(self) -> IntArray:
        """(n, 2) int32, read-only. The start comes first."""
        return self._cells

    @property
    def costs(self) -> FloatArray:
        """The cost of reaching each of `cells`."""
        return self._costs

    @cached_property
    def _rows(self) -> dict[Cell, int]:
        return {cell: row for row, cell in enumerate(self)}

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[Cell]:
        return ((x, y) for x, y in self._cells.tolist())

    def __contains__(self, cell: CellLike) -> bool:
        return whole_pair("cell", cell) in self._rows

    def cost_to(self, cell: CellLike) -> float:
        """Infinite for a cell outside the area."""
        row = self._rows.get(checked_cell("cell", cell, *self._size))
        return math.inf if row is None else float(self._costs[row])

    def path_to(self, cell: CellLike) -> Path:
        """The cheapest path from the start; empty for a cell outside the area."""
        row = self._rows.get(checked_cell("cell", cell, *self._size))
        if row is None:
            return Path()
        rows = [row]
        while rows[-1]:
            x, y = self._parents[rows[-1]].tolist()
            rows.append(self._rows[x, y])
        return path_through(self._cells[rows[::-1]], self._costs[row])

    def __repr__(self) -> str:
        return f"<Area of {len(self)} cells>"

    def __getstate__(self) -> state.State:
        return state.stamped(
            size=self._size,
            cells=state.packed(self._cells),
            costs=state.packed(self._costs),
            parents=state.packed(self._parents),
        )

    def __setstate__(self, saved: state.State) -> None:
        fields = state.opened("Area", saved)
        arrays = [state.unpacked(fields[name]) for name in ("cells", "costs", "parents")]
        Area.__init__(self, fields["size"], *arrays)
