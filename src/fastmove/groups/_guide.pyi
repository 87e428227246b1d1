from typing import final

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import FloatArray
from fastmove.groups._herd import Herd

@final
class Guide:
    group: int
    version: int
    age: float
    idle: float
    def __new__(cls, goals: FloatArray, footprint: tuple[int, int]) -> Guide: ...
    @property
    def goals(self) -> FloatArray: ...
    @property
    def size(self) -> tuple[int, int]: ...
    @property
    def arrival_array(self) -> NDArray[np.uint8] | None: ...
    def restore(self, herd: Herd, arrivals: NDArray[np.uint8]) -> None: ...
