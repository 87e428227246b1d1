from typing import final

from fastmove.collision.scene._discs import Discs
from fastmove.crowd._agents import AgentStore

@final
class AgentMovers(Discs):
    def __new__(cls, store: AgentStore, layer: int, separation: bool) -> AgentMovers: ...
