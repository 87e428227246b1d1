"""The result of `Fleet.plan`."""

import math

from fastmove._base import state
from fastmove._base.types import IntArray
from fastmove._base.views import read_only
from fastmove.paths.status import Status


class Plan(state.Saved):
    """Where each agent of a fleet is in every turn, until all are on their goals.

    It is true if it was found.
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_status", "_cells", "_cost", "_lower_bound"})

    def __init__(self, status: Status, cells: IntArray, cost: float, lower_bound: float) -> None:
        self._status, self._cells, self._cost, self._lower_bound = status, cells, cost, lower_bound

    @property
    def status(self) -> Status:
        """`FOUND`; `UNREACHABLE` if there is no solution; or `GAVE_UP` if the work ran out."""
        return self._status

    @property
    def found(self) -> bool:
        """Whether the status is `FOUND`."""
        return self._status is Status.FOUND

    @property
    def cells(self) -> IntArray:
        """Each (x, y), indexed [turn, id] and read-only.

        Turn 0 is the fleet's `cells` when it was planned. If it was not found, there are no turns.
        """
        return read_only(self._cells)

    @property
    def turns(self) -> int:
        """How many steps it takes to play."""
        return max(len(self._cells) - 1, 0)

    @property
    def cost(self) -> float:
        """The turn of each agent's last arrival at its goal, summed. Infinite if not found."""
        return self._cost

    @property
    def lower_bound(self) -> float:
        """The cost if no agent were in another's way, which no plan can beat.

        It is infinite if a goal is cut off. If the work ran out early, it counts only some agents.
        """
        return self._lower_bound

    def __bool__(self) -> bool:
        return self.found

    def __repr__(self) -> str:
        if self.cost == math.inf:
            return f"<Plan {self._status.name}>"
        return f"<Plan of {self.turns} turns, cost {self.cost}, lower bound {self.lower_bound}>"

    def _fields(self) -> state.State:
        return {
            "status": self._status,
            "cells": state.packed(self._cells),
            "cost": self._cost,
            "lower_bound": self._lower_bound,
        }

    def _load(self, fields: state.State) -> None:
        fields["cells"] = state.unpacked(fields["cells"])
        Plan.__init__(self, **fields)
