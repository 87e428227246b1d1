from typing import final

from fastmove._base.types import Cell, IntArray

LAYOUTS: tuple[str | None, ...]

@final
class Passages:
    @property
    def hex(self) -> str | None: ...
    @property
    def has_links(self) -> bool: ...
    def link_costs(self) -> dict[tuple[Cell, Cell], float]: ...
    def closed_steps(self) -> IntArray: ...
