from typing import final

@final
class Searcher:
    def __new__(cls, width: int, height: int) -> Searcher: ...
