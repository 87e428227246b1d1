from typing import Any, final

from numpy.typing import NDArray

@final
class Traffic:
    @property
    def ways(self) -> list[bytes | None]: ...
    def reset(self, ways: list[bytes | None]) -> None: ...
    @property
    def arrays(self) -> dict[str, NDArray[Any]]: ...
