from typing import Any, final

from numpy.typing import NDArray

@final
class Detours:
    @property
    def routes(self) -> list[bytes | None]: ...
    @property
    def arrays(self) -> dict[str, NDArray[Any]]: ...
