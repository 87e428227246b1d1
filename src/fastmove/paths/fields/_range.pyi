from fastmove._base.types import CellLike, CellsLike
from fastmove.paths._navmap import NavMap
from fastmove.paths.results import Area

def reachable(
    nav_map: NavMap, start: CellLike, max_cost: float, agent_size: int, blocked: CellsLike
) -> Area: ...
