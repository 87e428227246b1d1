from typing import Any, final

from numpy.typing import NDArray

from fastmove._base.types import Point
from fastmove.crowd._solids import Solids
from fastmove.paths._navmap import NavMap

@final
class AgentStore:
    used: int
    version: int
    solids: Solids | None
    def __new__(
        cls, nav_map: NavMap, origin: Point, cell_size: Point, capacity: int
    ) -> AgentStore: ...
    @property
    def nav_map(self) -> NavMap: ...
    @property
    def arrays(self) -> dict[str, NDArray[Any]]: ...
    @property
    def routes(self) -> list[bytes]: ...
    @property
    def end(self) -> int: ...
    def set_end(self, end: int) -> None: ...
