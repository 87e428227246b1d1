from typing import Any, final

from numpy.typing import NDArray

from fastmove._base.types import FloatArray
from fastmove.paths._navmap import NavMap
from fastmove.paths.map._cells import CellList

@final
class FieldFlood:
    def __new__(
        cls,
        nav_map: NavMap,
        goals: CellList,
        values: FloatArray | None,
        blocked: CellList,
        agent_size: int,
        outward: bool,
        distance: FloatArray,
        direction: NDArray[Any],
    ) -> FieldFlood: ...
    @property
    def nav_map(self) -> NavMap: ...
    @property
    def direction(self) -> NDArray[Any]: ...
    @property
    def hops(self) -> list[int]: ...
    def update(self) -> int: ...
