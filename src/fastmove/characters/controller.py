"""What the controllers that drive a body have in common."""

import copy
from typing import Self

from fastmove._base.snapshots import Restorable
from fastmove.collision._body import Body


class Controller(Restorable):
    _body: Body

    @property
    def body(self) -> Body:
        """The body that this controller drives."""
        return self._body

    def _dependencies(self) -> tuple[Restorable, ...]:
        return self._body._dependencies()

    def __copy__(self) -> Self:
        """The copy drives its own body, in a shallow copy of the world."""
        twin = super().__copy__()
        if not self._body.removed:
            world = self._body.world
            twin._body = copy.deepcopy(self._body, {id(world): copy.copy(world)})
        return twin
