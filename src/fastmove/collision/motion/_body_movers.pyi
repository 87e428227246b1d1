from typing import final

from fastmove.collision.motion._body_store import BodyStore
from fastmove.collision.scene._movers import Movers

@final
class BodyMovers(Movers):
    def __new__(cls, store: BodyStore, first: int, count: int, serial: int) -> BodyMovers: ...
