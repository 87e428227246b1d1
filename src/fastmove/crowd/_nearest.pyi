import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import FloatArray

def find_nearest(
    positions: FloatArray, ids: NDArray[np.int64], among: NDArray[np.int64], within: float
) -> NDArray[np.int64]: ...
