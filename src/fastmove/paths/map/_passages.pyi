from typing import final

from fastmove._base.types import Cell, IntArray

LAYOUTS: tuple[str | None, ...]
MAX_LINK_COST: int

@final
class Passages:
    @property
    def hex(self) -> str | None: ...
    @property
    def link_costs(self) -> dict[tuple[Cell, Cell], float]: ...
    def closed_steps(self) -> IntArray: ...
