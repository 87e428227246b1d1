from typing import final

from fastmove.crowd.planning._planner import Planner
from fastmove.crowd.steering._pushes import Pusher

MAX_STEPS: int

@final
class Updater:
    pass_after: float
    def __new__(cls, planner: Planner) -> Updater: ...
    @property
    def pusher(self) -> Pusher: ...
    def count_steps(self, dt: float) -> int: ...
    def update(self, dt: float, steps: int) -> None: ...
