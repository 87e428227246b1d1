"""The files of one level, each parsed once, and the limits that they share."""

import json
import os
from dataclasses import dataclass

from fastmove._base.checks import show
from fastmove._base.limits import MAX_LEVEL_BYTES
from fastmove.levels.files import open_bytes
from fastmove.levels.tiled.fields import Record, Within, text
from fastmove.levels.tiled.markup import parse_xml

# A template, a tileset or a group is written once, and may be copied any number of times.
MAX_ENTRIES = 2**22

_LEAD_IN = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"  # blanks and byte-order marks
_HALLMARKS = {"map": "layers", "tileset": "tilewidth", "template": "object"}  # old JSON has no type


@dataclass
class Budget:
    limit: int
    unit: str
    spent: int = 0

    def spend(self, amount: int) -> None:
        self.spent += amount
        if self.spent > self.limit:
            raise ValueError(
                f"the level needs at least {self.spent:,} {self.unit}; the limit is {self.limit:,}"
            )


class Documents:
    def __init__(self) -> None:
        self.entries = Budget(MAX_ENTRIES, "tile definitions, points and properties")
        self._bytes = Budget(MAX_LEVEL_BYTES, "bytes of files")
        self._parsed: dict[tuple[str, str], Record] = {}

    def read(self, path: str, kind: str) -> Record:
        """The map, tileset or template in a file."""
        if (path, kind) not in self._parsed:
            if "\0" in path:
                raise ValueError(f"{path!r} is not a file name")
            with open_bytes(path) as file, Within(path):
                size = os.fstat(file.fileno()).st_size
                self._bytes.spend(size)
                self._parsed[path, kind] = _parse(file.read(size), kind)
        return self._parsed[path, kind]


def reference(record: Record, key: str, referrer: str) -> str:
    """The file that a field names, spelled the same whichever file refers to it."""
    return os.path.abspath(os.path.join(os.path.dirname(referrer), text(record, key)))


def _parse(content: bytes, kind: str) -> Record:
    if content.lstrip(_LEAD_IN).startswith(b"<"):
        document = parse_xml(content)
    else:
        try:
            document = json.loads(content)
        except ValueError as error:
            raise ValueError(f"it is neither XML nor valid JSON: {error}") from None
    if not isinstance(document, dict) or not ("type" in document or _HALLMARKS[kind] in document):
        raise ValueError(f"it is not a Tiled {kind}")
    if document.get("type", kind) != kind:
        raise ValueError(f"it is a {show(document['type'])}, not a Tiled {kind}")
    return document
