"""How a search ended."""

import enum


class Status(enum.Enum):
    UNREACHABLE = "unreachable"
    FOUND = "found"
    NEAREST = "nearest"  # the goal is out of reach; this is the way to the closest place
    GAVE_UP = "gave_up"  # `max_expanded` ran out first


Status.__module__ = "fastmove"  # save games name the public class, wherever it is defined
