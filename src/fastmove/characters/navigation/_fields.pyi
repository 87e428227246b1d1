from typing import Self, final

from fastmove.characters.navigation._graph import JumpGraph

@final
class Field:
    def __new__(cls, graph: JumpGraph) -> Self: ...

@final
class Fields:
    def __new__(cls, graph: JumpGraph) -> Self: ...
    @property
    def graph(self) -> JumpGraph: ...

@final
class Goal:
    def __new__(cls, place: tuple[float, ...]) -> Self: ...
    @property
    def place(self) -> tuple[float, ...]: ...
