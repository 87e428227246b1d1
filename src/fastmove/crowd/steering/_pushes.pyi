from typing import final

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import FloatArray
from fastmove.crowd._agents import AgentStore

@final
class Pusher:
    def __new__(cls, store: AgentStore, separation: bool) -> Pusher: ...
    def push(self, ids: NDArray[np.int64], offsets: FloatArray) -> None: ...
