"""How a search ended."""

import enum


class Status(enum.Enum):
    """How a search ended.

    Attributes:
        UNREACHABLE: There is no path.
        FOUND: The path ends at the goal.
        NEAREST: The goal is out of reach, and the path ends at the closest place.
        GAVE_UP: `max_expanded`, or a plan's `max_work`, ran out first.
    """

    UNREACHABLE = "unreachable"
    FOUND = "found"
    NEAREST = "nearest"
    GAVE_UP = "gave_up"


Status.__module__ = "fastmove"
