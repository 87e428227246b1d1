from typing import final

from fastmove.crowd._flow_fields import FieldCache

MOST_STEPS: int

@final
class Updater:
    def __new__(cls, traffic: FieldCache, separation: bool) -> Updater: ...
    def count_steps(self, dt: float) -> int: ...
    def update(self, dt: float, steps: int) -> None: ...
