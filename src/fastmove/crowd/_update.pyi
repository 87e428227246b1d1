from typing import final

from fastmove.crowd._flow_fields import FieldCache

MAX_STEPS: int

@final
class Updater:
    def __new__(cls, cache: FieldCache, separation: bool) -> Updater: ...
    def count_steps(self, dt: float) -> int: ...
    def update(self, dt: float, steps: int) -> None: ...
