"""The classes of a Tiled project, whose members are the defaults of custom properties.

A map stores only the values that differ from these, and does not name its project. So the project
is the nearest `.tiled-project` file, in the map's folder or above.
"""

import os
import re
from contextlib import suppress
from functools import cached_property, partial

from fastmove.levels import fields
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record
from fastmove.levels.model import Properties
from fastmove.levels.tiled.documents import Documents
from fastmove.levels.tiled.properties import Context, read_properties

_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z][\w+.-]*:")  # from a root or a drive, or a URL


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

    def properties(self, record: Record, path: str | None = None) -> Properties:
        """The own properties of a record in the map, or in the file at `path`.

        Those that are of a class have all its members, and files are relative to the map.
        """
        if "properties" not in record:
            return {}
        locate = partial(self._from_map, path or self._map_path)
        return read_properties(record, Context(self.defaults, self._declared, locate))

    def defaults(self, name: str, use: str | None = None) -> Properties:
        """The members of a class, if it exists and is meant for a `use` such as "tile"."""
        if not name or (definition := self._definitions.get(name)) is None:
            return {}
        uses = definition.get("useAs")  # before Tiled 1.9 had this, a class was only a property's
        if use and not (isinstance(uses, list) and use in uses):
            return {}
        if name not in self._members:
            self._depth += 1
            fields.check_depth(self._depth)
            with Within(f"{self.project}: class", name):
                members = {"properties": definition.get("members", [])}
                self._members[name] = self.properties(members, self.project)
            self._depth -= 1
        self._documents.entries.spend(len(self._members[name]))
        return self._members[name]

    def _declared(self, name: str) -> list[Record]:
        """The records of a class's members, which give their types."""
        return fields.children(self._definitions.get(name, {}), "members") if name else []

    def _from_map(self, referring_path: str, name: str) -> str:
        """A file that another names, as the map would name it."""
        home, folder = (
            os.path.dirname(os.path.abspath(each)) for each in (self._map_path, referring_path)
        )
        if folder == home or not name or _ABSOLUTE.match(name):
            return name
        path = os.path.join(folder, name)
        if os.path.splitdrive(path)[0] == os.path.splitdrive(home)[0]:
            path = os.path.relpath(path, home)
        return path.replace(os.sep, "/")

    @cached_property
    def _definitions(self) -> dict[str, Record]:
        if self.project is None:
            return {}
        project = self._documents.read(self.project, "project")
        with Within(self.project):
            types = fields.children(project, "propertyTypes")
            return {fields.text(each, "name"): each for each in types if "members" in each}
