from typing import Any, final

from numpy.typing import NDArray

from fastmove._base.types import BoolArray, FloatArray
from fastmove.collision._scene import Scene

@final
class Store:
    lone: bool
    widest: int
    def __new__(cls, scene: Scene, serial: int, count: int) -> Store: ...
    @property
    def serial(self) -> int: ...
    @property
    def count(self) -> int: ...
    @property
    def position_array(self) -> FloatArray: ...
    @property
    def velocity_array(self) -> FloatArray: ...
    @property
    def active_array(self) -> BoolArray: ...
    @property
    def state_array(self) -> NDArray[Any]: ...
