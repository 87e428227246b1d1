from fastmove._base.types import Cell, CellLike, CellsLike
from fastmove.paths._navmap import NavMap
from fastmove.paths._path import Path

def find_path(
    nav_map: NavMap,
    start: CellLike,
    goal: CellLike,
    agent_size: int,
    blocked: CellsLike,
    nearest: bool,
    max_expanded: int | None,
    method: str,
    ties: str,
) -> Path: ...
def find_path_to_any(
    nav_map: NavMap,
    start: CellLike,
    goals: CellsLike,
    agent_size: int,
    blocked: CellsLike,
    nearest: bool,
    max_expanded: int | None,
    method: str,
    ties: str,
) -> Path: ...
def connected(nav_map: NavMap, a: CellLike, b: CellLike, agent_size: int) -> bool: ...
def nearest_walkable(nav_map: NavMap, cell: CellLike) -> Cell | None: ...
def neighbours(nav_map: NavMap, cell: CellLike) -> list[Cell]: ...
def line_of_sight(nav_map: NavMap, a: CellLike, b: CellLike) -> bool: ...
def is_valid(nav_map: NavMap, path: CellsLike, agent_size: int) -> bool: ...
def would_disconnect(
    nav_map: NavMap, cells: CellsLike, starts: CellsLike, goals: CellsLike
) -> bool: ...
