from typing import final

import numpy as np
from numpy.typing import NDArray

from fastmove.groups._guide import Guide
from fastmove.groups._herd import Herd

@final
class Traffic:
    density: NDArray[np.float32] | None
    def __new__(cls, herd: Herd) -> Traffic: ...
    @property
    def guides(self) -> list[Guide | None]: ...
    @property
    def rebuilding(self) -> Guide | None: ...
    @property
    def progress(self) -> int: ...
    def resume(self, guide: Guide, progress: int) -> None: ...
    def free(self, number: int) -> None: ...
