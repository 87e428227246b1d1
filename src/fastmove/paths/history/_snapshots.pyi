from typing import final

from fastmove.paths._navmap import NavMap

@final
class MapSnapshot:
    def __new__(cls, nav_map: NavMap) -> MapSnapshot: ...
    def restore(self) -> None: ...

def clear_all_but_walls(nav_map: NavMap) -> None: ...
