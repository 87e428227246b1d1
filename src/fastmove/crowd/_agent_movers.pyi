from typing import final

from fastmove.collision.scene._movers import Movers
from fastmove.crowd._agents import AgentStore

@final
class AgentMovers(Movers):
    def __new__(cls, store: AgentStore) -> AgentMovers: ...
