from typing import final

from fastmove._base.types import IntArray
from fastmove.paths.search._envelope import Envelope

@final
class Landmarks:
    def __new__(
        cls, envelope: Envelope, cells: IntArray, scales: tuple[float, float]
    ) -> Landmarks: ...
    @property
    def envelope(self) -> Envelope: ...
    @property
    def cells(self) -> IntArray: ...
    @property
    def scales(self) -> tuple[float, float]: ...
