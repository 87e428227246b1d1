import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import FloatArray
from fastmove.crowd._agents import AgentStore

def find_near(store: AgentStore, x: float, y: float, radius: float) -> NDArray[np.int64]: ...
def find_inside(
    store: AgentStore, left: float, top: float, width: float, height: float
) -> NDArray[np.int64]: ...
def find_nearest(
    positions: FloatArray, ids: NDArray[np.int64], among: NDArray[np.int64], within: float
) -> NDArray[np.int64]: ...
