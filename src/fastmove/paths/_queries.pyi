from fastmove._base.types import CellLike, CellsLike
from fastmove.paths._atlas import Atlas
from fastmove.paths._path import Path

def find_path(
    atlas: Atlas,
    start: CellLike,
    goal: CellLike,
    agent_size: int,
    blocked: CellsLike,
    nearest: bool,
    max_expanded: int | None,
    method: str,
) -> Path: ...
def find_path_to_any(
    atlas: Atlas,
    start: CellLike,
    goals: CellsLike,
    agent_size: int,
    blocked: CellsLike,
    nearest: bool,
    max_expanded: int | None,
    method: str,
) -> Path: ...
