from typing import final

import numpy as np
from numpy.typing import NDArray

from fastmove.crowd._agents import AgentStore
from fastmove.crowd.planning._crowding import Crowding
from fastmove.crowd.planning._groups import GroupTable
from fastmove.crowd.planning._map_tracker import MapTracker
from fastmove.paths.map._bitgrid import BitGrid

@final
class Planner:
    first_served: int
    def __new__(cls, table: GroupTable, separation: bool) -> Planner: ...
    @property
    def store(self) -> AgentStore: ...
    @property
    def table(self) -> GroupTable: ...
    @property
    def tracker(self) -> MapTracker: ...
    @property
    def crowding(self) -> Crowding: ...
    @property
    def old_floors(self) -> dict[int, BitGrid]: ...
    def catch_up(self) -> bool: ...
    def place(self, ids: NDArray[np.int64]) -> None: ...
