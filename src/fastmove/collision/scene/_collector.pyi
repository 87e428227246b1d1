from typing import final

from fastmove.collision.scene._discs import DiscFinder
from fastmove.collision.scene._scene import Scene

@final
class Collector:
    def __new__(cls, scene: Scene) -> Collector: ...
    @property
    def finder(self) -> DiscFinder: ...
