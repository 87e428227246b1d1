from typing import Any, final

from numpy.typing import NDArray

from fastmove.fleet._graph import MoveGraph

@final
class Guides:
    epoch: int
    @property
    def graph(self) -> MoveGraph | None: ...
    @property
    def sources(self) -> list[Any]: ...
    @property
    def arrays(self) -> dict[str, NDArray[Any]]: ...
    def reset(self, graph: MoveGraph | None, sources: list[Any]) -> None: ...
