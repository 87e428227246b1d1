from typing import final

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import IntArray

@final
class Trips: ...

def expand(
    solution: IntArray, ids: NDArray[np.int64], present: IntArray, width: int
) -> tuple[IntArray, NDArray[np.int64]]: ...
