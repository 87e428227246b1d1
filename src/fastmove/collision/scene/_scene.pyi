from collections.abc import Collection
from typing import final

from fastmove._base.types import Rect
from fastmove.collision.scene._tiles import Tiles
from fastmove.collision.shapes import Outline

SIDES: tuple[str, ...]

@final
class Scene:
    version: int
    def __new__(cls, layers: list[Tiles], sides: Collection[str]) -> Scene: ...
    def add(self, serial: int, rect: Rect, outline: Outline, layers: int, moving: bool) -> None: ...
    def place_platform(self, serial: int, rect: Rect) -> None: ...
    def set_layers(self, serial: int, layers: int, moving: bool) -> None: ...
    def remove(self, serial: int, moving: bool) -> None: ...
