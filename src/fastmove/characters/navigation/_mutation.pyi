from typing import Any

from fastmove._base.types import IntArray
from fastmove.characters.navigation._graph import Trials

def near_ends(trials: Trials, components: IntArray) -> list[tuple[int, int]]: ...
def search(
    trials: Trials, start: int, end: int
) -> tuple[dict[str, Any] | None, dict[str, Any]]: ...
