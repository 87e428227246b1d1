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
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record, text
from fastmove.levels.files import open_bytes

# Each use of a template, tileset or group copies its contents, so a file's size is no bound.
MAX_ENTRIES = 2**22

_LEADING_BYTES = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"  # blanks and byte-order marks
# Old JSON files have no `type`, and are recognised by these keys.
_IDENTIFYING_KEYS = {"map": "layers", "tileset": "tilewidth", "template": "object"}
_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}


@dataclass
class Budget:
    """A running total, which raises once it passes its limit."""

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
    """The parsed files of one level."""

    def __init__(self) -> None:
        self.entries = Budget(MAX_ENTRIES, "tile definitions, points and properties")
        self._bytes = Budget(MAX_LEVEL_BYTES, "bytes of files")
        self._parsed: dict[tuple[str, str], Record] = {}

    def read(self, path: str, kind: str) -> Record:
        """The map, tileset, template or project in a file."""
        if (path, kind) not in self._parsed:
            with open_bytes(path) as file, Within(path):
                size = os.fstat(file.fileno()).st_size
                self._bytes.spend(size)
                self._parsed[path, kind] = _parse(file.read(size), kind)
        return self._parsed[path, kind]


def referenced_path(record: Record, key: str, referring_path: str) -> str:
    """The file that a field names, spelled the same whichever file refers to it."""
    if "\0" in (name := text(record, key)):
        raise ValueError(f"{name!r} is not a file name")
    return os.path.abspath(os.path.join(os.path.dirname(referring_path), name))


def _parse(content: bytes, kind: str) -> Record:
    first = content.lstrip(_LEADING_BYTES)[:1]
    if not first:
        raise ValueError("it is empty")
    if first == b"<":
        document = _parse_xml(content)
    else:
        try:
            document = json.loads(content)
        except ValueError as error:
            raise ValueError(f"it is neither XML nor valid JSON: {error}") from None
    if not isinstance(document, dict) or not (
        kind == "project" or "type" in document or _IDENTIFYING_KEYS[kind] in document
    ):
        raise ValueError(f"it is not a Tiled {kind}")
    if document.get("type", kind) != kind:
        raise ValueError(f"it is a {show(document['type'])}, not a Tiled {kind}")
    return document


def _parse_xml(content: bytes) -> Record:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = _check_doctype
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(f"its XML cannot be parsed: {error}") from None
    root = builder.close()
    return _xml_record(root) | {"type": root.tag}


def _check_doctype(name: str, system: str | None, public: str | None, declares: int) -> None:
    """Allow the external DTD of old maps, which is never opened, but no entities to expand."""
    if declares:
        raise ValueError("its DOCTYPE declares entities or defaults, which Tiled never writes")


def _xml_record(element: Element) -> Record:
    record: Record = dict(element.attrib)
    lists: dict[str, list[Record]] = {}
    for part in element:
        match element.tag, part.tag:
            case _, "properties":
                lists.setdefault("properties", []).extend(map(_xml_property, part))
            case "map" | "group", tag if tag in _LAYER_TYPES:
                lists.setdefault("layers", []).append(
                    _xml_record(part) | {"type": _LAYER_TYPES[tag]}
                )
            case ("map", "tileset") | ("tileset", "tile") | ("objectgroup", "object"):
                lists.setdefault(f"{part.tag}s", []).append(_xml_record(part))
            case _, "tileset" | "object" | "objectgroup" | "tileoffset" | "grid" | "text":
                record[part.tag] = _xml_record(part)
            case _, "image":
                record |= {f"image{key}": value for key, value in part.items()}
                record["image"] = part.get("source", "")
            case "tile", "animation":
                record["animation"] = [frame.attrib for frame in part.findall("frame")]
            case _, "data":
                record |= _xml_tile_data(part)
            case _, "ellipse" | "capsule" | "point":
                record[part.tag] = True
            case _, "polygon" | "polyline":
                pairs = (pair.partition(",") for pair in part.get("points", "").split())
                record[part.tag] = [{"x": x, "y": y} for x, _, y in pairs]
    return record | lists


def _xml_tile_data(element: Element) -> Record:
    encoding = element.get("encoding")

    def cells(holder: Element) -> str:
        if encoding:
            return holder.text or ""
        return ",".join([tile.get("gid", "0") for tile in holder.findall("tile")])

    record: Record = {"encoding": encoding or "csv", "compression": element.get("compression", "")}
    if chunks := element.findall("chunk"):
        return record | {"chunks": [chunk.attrib | {"data": cells(chunk)} for chunk in chunks]}
    return record | {"data": cells(element)}


def _xml_property(element: Element) -> Record:
    record: Record = dict(element.attrib)
    match element.get("type"):
        case "class":
            record["value"] = _xml_record(element).get("properties", [])
        case "list":
            record["value"] = [_xml_property(item) for item in element]
        case _:
            record.setdefault("value", element.text or "")  # text of several lines
    return record
