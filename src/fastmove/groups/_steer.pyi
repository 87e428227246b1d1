from typing import final

from fastmove.groups._traffic import Traffic

MOST_STEPS: int

@final
class Steering:
    def __new__(cls, traffic: Traffic, separation: bool) -> Steering: ...
    def count_steps(self, dt: float) -> int: ...
    def update(self, dt: float, steps: int) -> None: ...
