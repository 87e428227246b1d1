from typing import final

from fastmove._base.types import IntArray
from fastmove.paths.map._terrain import Terrain

@final
class Landmarks:
    def __new__(
        cls, envelope: Terrain, cells: IntArray, scale: float, beats_jumps: bool
    ) -> Landmarks: ...
    @property
    def envelope(self) -> Terrain: ...
    @property
    def cells(self) -> IntArray: ...
    @property
    def scale(self) -> float: ...
    @property
    def beats_jumps(self) -> bool: ...
