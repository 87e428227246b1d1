from fastmove._base.types import BoolArray, CellLike
from fastmove.paths._navmap import NavMap

def field_of_view(nav_map: NavMap, cell: CellLike, radius: float | None) -> BoolArray: ...
