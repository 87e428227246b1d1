import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import FloatArray
from fastmove.crowd._agents import AgentStore

def push_agents(
    store: AgentStore, ids: NDArray[np.int64], offsets: FloatArray, separation: bool
) -> None: ...
