from fastmove._base.types import Rect
from fastmove.collision.motion._body_table import BodyTable

def move_platform(table: BodyTable, serial: int, dx: float, dy: float) -> Rect: ...
