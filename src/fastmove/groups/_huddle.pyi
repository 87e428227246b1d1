from typing import final

@final
class Huddle:
    def __new__(cls, capacity: int) -> Huddle: ...
