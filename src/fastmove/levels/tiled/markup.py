"""Tiled's XML, rewritten as the records that its JSON would hold."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from fastmove.levels.tiled.fields import Record

_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}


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
