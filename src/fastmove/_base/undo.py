"""An undo log that can go back to any marked moment, in any order.

Marks form a tree. Each holds the old values that lead to it from its neighbour nearer the present,
and going to a mark reverses the links on the way (Baker, "Shallow Binding Makes Functional Arrays
Fast", 1991). Nothing but snapshots keeps marks alive, so the log stops when the last one dies.
"""

import weakref
from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

Changes: TypeAlias = dict[Any, Any]  # values by key, such as tile ids by cell


class Mark:
    """A moment. `changes` holds the values that lead back to it from `nearer`."""

    __slots__ = ("__weakref__", "changes", "nearer")

    def __init__(self) -> None:
        self.changes: Changes = {}
        self.nearer: Mark | None = None  # None for the latest, whose neighbour is the present


class UndoLog:
    __slots__ = ("latest",)

    def __init__(self) -> None:
        self.latest: Callable[[], Mark | None] = _no_mark

    def record(self, key: Hashable, value: object) -> None:
        """Note what a key holds, just before it is changed."""
        if (latest := self.latest()) is not None:
            latest.changes.setdefault(key, value)

    def mark(self) -> Mark:
        """The present moment."""
        latest = self.latest()
        if latest is not None and not latest.changes:
            return latest
        mark = Mark()
        self.latest = weakref.ref(mark)
        if latest is not None:
            latest.nearer = mark
        return mark

    def rewind(self, mark: Mark, apply: Callable[[Changes], None]) -> None:
        """Go to a mark. `apply` sets keys to values, and calls `record` as any edit does."""
        way = [mark]
        while (nearer := way[-1].nearer) is not None:
            way.append(nearer)
        latest = way.pop()
        if latest.changes:
            apply(latest.changes.copy())
            latest.changes = {}
        for earlier in reversed(way):
            apply(earlier.changes)  # which records the way back in `latest`
            latest.nearer, earlier.nearer, earlier.changes = earlier, None, {}
            self.latest, latest = weakref.ref(earlier), earlier


def _no_mark() -> None:
    return None
