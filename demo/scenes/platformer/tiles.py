"""The level's pictures, cut from its tileset image where `level.sprites` says."""

from functools import cache
from pathlib import Path

from PIL import Image

import fastmove as fm

_PIECE_WIDTH = 64
_FLIPS = {
    1: Image.Transpose.TRANSPOSE,
    4: Image.Transpose.FLIP_LEFT_RIGHT,
    2: Image.Transpose.FLIP_TOP_BOTTOM,
}


@cache
def cut(path: Path, source: tuple[int, int, int, int], flip: int = 0) -> Image.Image:
    """One tile of a tileset."""
    x, y, width, height = source
    with Image.open(path) as tileset:
        tile = tileset.convert("RGBA").crop((x, y, x + width, y + height))
    for bit, method in _FLIPS.items():
        if flip & bit:
            tile = tile.transpose(method)
    return tile


def pieces(level: fm.Level, *layers: str) -> list[tuple[Image.Image, tuple[int, int]]]:
    """Layers that never change, as narrow pictures without the sky, each with its top left."""
    width, height = map(round, level.rect[2:])
    whole = Image.new("RGBA", (width, height))
    for layer in layers:
        for sprite in level.sprites(layer):
            tile = cut(sprite.image, sprite.source, sprite.flip)
            whole.alpha_composite(tile, (round(sprite.rect[0]), round(sprite.rect[1])))
    found = []
    for left in range(0, width, _PIECE_WIDTH):
        column = whole.crop((left, 0, left + _PIECE_WIDTH, height))
        if box := column.getbbox():
            found.append((column.crop(box), (left + box[0], box[1])))
    return found
