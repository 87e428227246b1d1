from typing import Any, final

from numpy.typing import NDArray

from fastmove.collision.scene._movers import Movers

EVERY_ROW: int

@final
class Targets:
    def __new__(cls, movers: list[Movers], names: list[tuple[int, int]]) -> Targets: ...
    def last_seen(self) -> tuple[NDArray[Any], ...]: ...
    def recall(
        self,
        counts: NDArray[Any],
        centers: NDArray[Any],
        teleports: NDArray[Any],
        active: NDArray[Any],
    ) -> None: ...
