from typing import Any, final

from numpy.typing import NDArray

from fastmove._base.types import IntArray

@final
class Deadlocks:
    script: IntArray | None
    @property
    def arrays(self) -> dict[str, NDArray[Any]]: ...
