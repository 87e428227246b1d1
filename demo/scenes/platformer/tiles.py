"""The level's pictures, in pieces that the view can draw one by one."""

from functools import cache, reduce
from pathlib import Path

from PIL import Image

import fastmove as fm

_PIECE_WIDTH = 64


@cache
def cut(path: Path, source: tuple[int, int, int, int]) -> Image.Image:
    """One tile of a tileset."""
    x, y, width, height = source
    with Image.open(path) as tileset:
        return tileset.convert("RGBA").crop((x, y, x + width, y + height))


def pieces(level: fm.Level, *layers: str) -> list[tuple[Image.Image, tuple[int, int]]]:
    """Layers that never change, as narrow pictures without the sky, each with its top left."""
    whole = reduce(Image.alpha_composite, map(level.picture, layers))
    found = []
    for left in range(0, whole.width, _PIECE_WIDTH):
        column = whole.crop((left, 0, left + _PIECE_WIDTH, whole.height))
        if box := column.getbbox():
            found.append((column.crop(box), (left + box[0], box[1])))
    return found
