from typing import final

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import FloatArray
from fastmove.crowd._agents import AgentStore
from fastmove.crowd._kinds import Kind
from fastmove.crowd.planning._field import Field

@final
class Group:
    @property
    def key(self) -> bytes: ...

@final
class Subgroup:
    field: Field | None
    idle: float
    radius: float
    @property
    def group(self) -> Group: ...
    @property
    def kind(self) -> Kind: ...
    @property
    def size(self) -> tuple[int, int]: ...

@final
class GroupTable:
    def __new__(cls, store: AgentStore) -> GroupTable: ...
    @property
    def subgroups(self) -> list[Subgroup | None]: ...
    @property
    def unused(self) -> list[int]: ...
    def send(self, ids: NDArray[np.int64], goals: bytes) -> None: ...
    def send_each(self, ids: NDArray[np.int64], goals: FloatArray) -> None: ...
    def cancel(self, ids: NDArray[np.int64]) -> None: ...
    def restart_each(self, ids: NDArray[np.int64]) -> None: ...
    def restore(
        self, names: list[tuple[bytes, int, tuple[int, int]] | None], unused: list[int]
    ) -> None: ...
