"""Parses a level's files, each once and within limits that they share.

XML is rewritten as the records that Tiled's JSON would hold, so that one reader serves both.
"""

import json
import os
from dataclasses import dataclass
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from fastmove._base.checks import show
from fastmove._base.limits import MAX_LEVEL_BYTES
from fastmove.levels.fields import Record, Within, text
from fastmove.levels.files import open_bytes

# A template, a tileset or a group is written once, and may be copied any number of times.
MAX_ENTRIES = 2**22

_LEAD_IN = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"  # blanks and byte-order marks
_HALLMARKS = {"map": "layers", "tileset": "tilewidth", "template": "object"}  # old JSON has no type
_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}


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


def parse_xml(content: bytes) -> Record:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = _check_doctype
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, LookupError) as error:
        if str(error).startswith(expat.errors.XML_ERROR_NO_MEMORY):
            raise MemoryError(str(error)) from None
        raise ValueError(f"it is not valid XML: {error}") from None
    root = builder.close()
    return _record(root) | {"type": root.tag}


def _check_doctype(name: str, system: str | None, public: str | None, declares: int) -> None:
    """Old maps name a DTD, which is never opened. Declarations could swell a file without end."""
    if declares:
        raise ValueError("its DOCTYPE declares entities or defaults, which Tiled never writes")


def _record(element: Element) -> Record:
    record: Record = dict(element.attrib)
    lists: dict[str, list[Record]] = {}
    for part in element:
        match element.tag, part.tag:
            case _, "properties":
                lists.setdefault("properties", []).extend(map(_property, part))
            case "map" | "group", tag if tag in _LAYERS:
                lists.setdefault("layers", []).append(_record(part) | {"type": _LAYERS[tag]})
            case ("map", "tileset") | ("tileset", "tile") | ("objectgroup", "object"):
                lists.setdefault(f"{part.tag}s", []).append(_record(part))
            case _, "tileset" | "object" | "objectgroup" | "tileoffset" | "text":
                record[part.tag] = _record(part)
            case _, "image":
                record |= {f"image{key}": value for key, value in part.items()}
                record["image"] = part.get("source", "")
            case _, "data":
                record |= _data(part)
            case _, "ellipse" | "capsule" | "point":
                record[part.tag] = True
            case _, "polygon" | "polyline":
                pairs = (pair.partition(",") for pair in part.get("points", "").split())
                record[part.tag] = [{"x": x, "y": y} for x, _, y in pairs]
    return record | lists


def _data(element: Element) -> Record:
    encoding = element.get("encoding")

    def cells(holder: Element) -> str:
        if encoding:
            return holder.text or ""
        return ",".join([tile.get("gid", "0") for tile in holder.findall("tile")])

    record: Record = {"encoding": encoding or "csv", "compression": element.get("compression", "")}
    if chunks := element.findall("chunk"):
        return record | {"chunks": [chunk.attrib | {"data": cells(chunk)} for chunk in chunks]}
    return record | {"data": cells(element)}


def _property(element: Element) -> Record:
    record: Record = dict(element.attrib)
    match element.get("type"):
        case "class":
            record["value"] = _record(element).get("properties", [])
        case "list":
            record["value"] = [_property(item) for item in element]
        case _:
            record.setdefault("value", element.text or "")  # text of several lines
    return record
