from typing import final

@final
class RTree:
    def __new__(cls, moving: bool) -> RTree: ...
