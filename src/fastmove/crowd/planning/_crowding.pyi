from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Crowding:
    age: float
    def saved(self) -> tuple[NDArray[np.int64], NDArray[np.float32]]: ...
    def load(self, indices: NDArray[np.int64], shares: NDArray[np.float32]) -> None: ...
