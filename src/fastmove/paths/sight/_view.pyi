from numpy.typing import ArrayLike

from fastmove._base.types import BoolArray, CellsLike
from fastmove.paths._navmap import NavMap

def field_of_view(
    nav_map: NavMap, cell: CellsLike, radius: ArrayLike | None, out: BoolArray | None
) -> BoolArray: ...
