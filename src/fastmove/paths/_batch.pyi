from typing import final

from typing_extensions import disjoint_base

from fastmove._base.types import CellsLike
from fastmove.paths._navmap import NavMap
from fastmove.paths._path import Path

@disjoint_base
class Batch: ...

@final
class Worker:
    def run(self) -> None: ...

def find_paths(
    nav_map: NavMap,
    starts: CellsLike,
    goals: CellsLike,
    workers: int | None,
    agent_size: int,
    blocked: CellsLike,
    nearest: bool,
    max_expanded: int | None,
    method: str,
    ties: str,
) -> list[Path]: ...
