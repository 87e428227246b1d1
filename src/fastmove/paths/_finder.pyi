from typing import final

@final
class Finder:
    def __new__(cls, width: int, height: int) -> Finder: ...
