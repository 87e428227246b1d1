from fastmove._base.types import CellsLike, FloatArray
from fastmove.paths._navmap import NavMap

def distances(
    nav_map: NavMap,
    starts: CellsLike,
    goals: CellsLike | None,
    agent_size: int,
    blocked: CellsLike,
    workers: int | None,
) -> FloatArray: ...
