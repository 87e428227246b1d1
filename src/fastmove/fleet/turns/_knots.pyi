from typing import Any, final

from numpy.typing import NDArray

from fastmove._base.types import IntArray

@final
class Knots:
    script: IntArray | None
    @property
    def arrays(self) -> dict[str, NDArray[Any]]: ...
