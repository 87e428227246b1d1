"""The classes of a Tiled project, whose members are the defaults of custom properties.

A map stores only the values that differ from these, and does not name its project. So the project
is the nearest `.tiled-project` file, in the map's folder or above.
"""

import os
from contextlib import suppress
from functools import cached_property

from fastmove.levels import fields
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record
from fastmove.levels.model import Properties
from fastmove.levels.tiled.documents import Documents
from fastmove.levels.tiled.properties import read_properties


class Classes:
    """A map's classes. The project is looked for only once a class is met."""

    def __init__(self, map_path: str, documents: Documents) -> None:
        self._map_path, self._documents = map_path, documents
        self._members: dict[str, Properties] = {}
        self._depth = 0  # of classes within classes

    @cached_property
    def project(self) -> str | None:
        folder = os.path.abspath(self._map_path)
        while folder != (folder := os.path.dirname(folder)):
            with suppress(OSError):
                names = [name for name in os.listdir(folder) if name.endswith(".tiled-project")]
                if names := [name for name in names if not name.startswith(".")]:
                    return os.path.join(folder, min(names))
        return None

    def properties(self, record: Record) -> Properties:
        """A record's own properties. Those that are of a class have all its members."""
        return read_properties(record, self.defaults)

    def defaults(self, name: str, use: str | None = None) -> Properties:
        """The members of a class, if it exists and is meant for a `use` such as "tile"."""
        if not name or (definition := self._definitions.get(name)) is None:
            return {}
        uses = definition.get("useAs")
        if use and isinstance(uses, list) and use not in uses:
            return {}
        if name not in self._members:
            self._depth += 1
            fields.check_depth(self._depth)
            with Within(f"{self.project}: class", name):
                members = {"properties": definition.get("members", [])}
                self._members[name] = self.properties(members)
            self._depth -= 1
        self._documents.entries.spend(len(self._members[name]))
        return self._members[name]

    @cached_property
    def _definitions(self) -> dict[str, Record]:
        if self.project is None:
            return {}
        project = self._documents.read(self.project, "project")
        with Within(self.project):
            types = fields.children(project, "propertyTypes")
            return {fields.text(each, "name"): each for each in types if "members" in each}
