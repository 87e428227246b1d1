from typing import final

from typing_extensions import disjoint_base

from fastmove.collision.scene._movers import Movers

@disjoint_base
class Discs(Movers): ...

@final
class DiscFinder:
    def join(self, discs: Discs) -> None: ...
