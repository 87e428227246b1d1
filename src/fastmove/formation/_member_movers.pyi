from typing import final

from fastmove.collision.scene._movers import Movers
from fastmove.formation._march import March

@final
class MemberMovers(Movers):
    def __new__(cls, march: March) -> MemberMovers: ...
