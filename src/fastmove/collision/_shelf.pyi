from typing import final

@final
class Shelf:
    def __new__(cls, moving: bool) -> Shelf: ...
