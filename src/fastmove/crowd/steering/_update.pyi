from typing import final

from fastmove.crowd.planning._planner import Planner

MAX_STEPS: int

@final
class Updater:
    pass_after: float
    def __new__(cls, planner: Planner) -> Updater: ...
    def count_steps(self, dt: float) -> int: ...
    def update(self, dt: float, steps: int) -> None: ...
