from fastmove._base.types import CellLike, CellsLike
from fastmove.paths._atlas import Atlas
from fastmove.paths.area import Area

def reachable(
    atlas: Atlas, start: CellLike, max_cost: float, agent_size: int, blocked: CellsLike
) -> Area: ...
