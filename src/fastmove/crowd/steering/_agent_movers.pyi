from typing import final

from fastmove.collision.scene._discs import Discs
from fastmove.crowd.steering._pushes import Pusher

@final
class AgentMovers(Discs):
    def __new__(cls, pusher: Pusher, layer: int) -> AgentMovers: ...
