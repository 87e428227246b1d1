from typing import Any, final

from numpy.typing import NDArray

from fastmove.paths._navmap import NavMap

@final
class MoveGraph:
    def __new__(
        cls,
        open_cells: NDArray[Any],
        steps: NDArray[Any],
        links: NDArray[Any],
        costs: NDArray[Any] | None,
    ) -> MoveGraph: ...
    @property
    def planes(self) -> NDArray[Any]: ...
    @property
    def costs(self) -> NDArray[Any] | None: ...
    @property
    def links(self) -> NDArray[Any]: ...
    @property
    def arguments(self) -> tuple[Any, ...]: ...
    def without(self, cells: NDArray[Any]) -> MoveGraph: ...
    def is_same_as(self, other: MoveGraph) -> bool: ...

def graph_of(nav_map: NavMap) -> MoveGraph: ...
