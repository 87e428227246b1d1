from typing import Self, final

from fastmove.collision.zones import Zone

@final
class ZoneTable:
    def __new__(cls, zones: tuple[Zone, ...]) -> Self: ...
