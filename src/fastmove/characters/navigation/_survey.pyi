from collections.abc import Iterable
from typing import Any, Self, final

from fastmove._base.types import BoolArray, FloatArray, IntArray, Rect
from fastmove.characters.navigation._trial_hero import TrialHero

@final
class Edits:
    def __new__(cls, probe: TrialHero, rects: Iterable[Rect]) -> Self: ...
    def meet(self, region: dict[str, Any]) -> bool: ...

@final
class Survey:
    def __new__(
        cls, probe: TrialHero, rect: Rect, max_spots: int, earlier: Survey | None, edits: Edits
    ) -> Self: ...
    @property
    def count(self) -> int: ...
    def table(self) -> tuple[FloatArray, IntArray, BoolArray]: ...
