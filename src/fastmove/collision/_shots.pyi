from typing import Any, final

from numpy.typing import NDArray

from fastmove.collision.scene._collector import Collector
from fastmove.collision.scene._targets import Targets

@final
class Shots:
    def __new__(cls, capacity: int, radius: float, mask: int) -> Shots: ...
    @property
    def arrays(self) -> dict[str, NDArray[Any]]: ...
    def fire(
        self,
        count: int,
        starts: NDArray[Any],
        speeds: NDArray[Any],
        seconds: NDArray[Any],
        ignored: NDArray[Any],
        bounces: int,
    ) -> NDArray[Any]: ...
    def update(
        self, collector: Collector, targets: Targets, dt: float
    ) -> tuple[NDArray[Any], ...]: ...
