from typing import final

@final
class ProximityGrid:
    def __new__(cls, capacity: int) -> ProximityGrid: ...
