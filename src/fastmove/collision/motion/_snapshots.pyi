from typing import final

from fastmove.collision.motion._body_table import BodyTable

@final
class BodySnapshot:
    def __new__(cls, table: BodyTable) -> BodySnapshot: ...
    def restore(self) -> None: ...
