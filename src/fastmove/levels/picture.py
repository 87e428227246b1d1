"""Draws a level's sprites into one image. Each pixel shows the art that is under its centre."""

import math
from functools import lru_cache

from PIL import Image, ImageChops

from fastmove._base.limits import MAX_CELLS
from fastmove.levels.art_files import read_art
from fastmove.levels.colors import WHITE, Rgba
from fastmove.levels.errors import LevelError
from fastmove.levels.image_layers import picture_rect
from fastmove.levels.model import FLIP_DIAGONAL, FLIP_X, FLIP_Y, LevelData, LevelLayer, Source
from fastmove.levels.sprites import Sprite, colored_sprites

_MAX_PIXELS = MAX_CELLS  # as for any image that is read; they take 256 MB
_MAX_DRAWN_PIXELS = 32 * _MAX_PIXELS  # of all sprites, since a few bytes can cover the picture
_KEPT_IMAGES = 64  # decoded, for the sprites that follow
_TIE = 2**-12  # pixels: a centre on the border of two pixels of art takes the one before it
_FLIPS = (
    (FLIP_DIAGONAL, Image.Transpose.TRANSPOSE),
    (FLIP_X, Image.Transpose.FLIP_LEFT_RIGHT),
    (FLIP_Y, Image.Transpose.FLIP_TOP_BOTTOM),
)


def draw_picture(
    level: LevelData, layers: list[LevelLayer], time: float, background: Rgba | None
) -> Image.Image:
    area = left, top, width, height = picture_rect(level)
    if width * height > _MAX_PIXELS:
        raise LevelError(
            f"its picture would be {width}x{height}; the limit is {_MAX_PIXELS:,} pixels, "
            "so draw its sprites instead"
        )
    shown = [
        (sprite, transparent, tint, box)
        for sprite, transparent, tint in colored_sprites(level, layers, time)
        if (box := _covered(sprite, area))
    ]
    if (drawn := sum(box[2] * box[3] for *_, box in shown)) > _MAX_DRAWN_PIXELS:
        raise LevelError(f"its sprites cover {drawn:,} pixels; the limit is {_MAX_DRAWN_PIXELS:,}")

    picture = Image.new("RGBA", (width, height), background or 0)
    art = lru_cache(_KEPT_IMAGES)(read_art)
    tiles: dict[object, Image.Image] = {}
    room = _MAX_PIXELS  # for more of `tiles`
    for sprite, transparent, tint, box in shown:
        look = sprite.image, transparent, sprite.source, sprite.flip, tint, sprite.opacity
        if (tile := tiles.get(look)) is None:
            tile = _tinted(_cut_out(art(sprite.image, transparent), sprite), tint, sprite.opacity)
            if (room := room - tile.width * tile.height) >= 0:
                tiles[look] = tile
        picture.alpha_composite(_placed(tile, sprite, box), (box[0] - left, box[1] - top))
    picture.info["origin"] = left, top
    return picture


def _covered(sprite: Sprite, area: Source) -> Source | None:
    """The box round the pixels of an area whose centres a sprite covers, if there are any."""
    x, y, width, height = sprite.rect
    if not (width and height and all(sprite.source[2:])):
        return None
    if sprite.rotation:
        cosine, sine = map(abs, _direction(sprite))
        across, down = width * cosine + height * sine, width * sine + height * cosine
        x, y, width, height = x + (width - across) / 2, y + (height - down) / 2, across, down
    left, top = max(math.floor(x + 0.5), area[0]), max(math.floor(y + 0.5), area[1])
    right = min(math.floor(x + width + 0.5), area[0] + area[2])
    bottom = min(math.floor(y + height + 0.5), area[1] + area[3])
    return (left, top, right - left, bottom - top) if left < right and top < bottom else None


def _direction(sprite: Sprite) -> tuple[float, float]:
    """The cosine and sine of its rotation, rounded so that quarter turns are exact."""
    return round(math.cos(sprite.rotation), 12), round(math.sin(sprite.rotation), 12)


def _cut_out(art: Image.Image, sprite: Sprite) -> Image.Image:
    x, y, width, height = sprite.source
    if width * height > _MAX_PIXELS:
        raise LevelError(
            f"a tile of {sprite.image} is {width}x{height}; the limit is {_MAX_PIXELS:,} pixels"
        )
    tile = art.crop((x, y, x + width, y + height))  # what lies past the image's edge is clear
    for bit, method in _FLIPS:
        if sprite.flip & bit:
            tile = tile.transpose(method)
    return tile


def _tinted(tile: Image.Image, tint: Rgba | None, opacity: float) -> Image.Image:
    if tint is None and opacity == 1:
        return tile
    red, green, blue, alpha = tint or WHITE
    factors = Image.new("RGBA", tile.size, (red, green, blue, round(alpha * opacity)))
    return ImageChops.multiply(tile, factors)


def _placed(tile: Image.Image, sprite: Sprite, box: Source) -> Image.Image:
    """What a box of the screen shows of a tile, once that is scaled and rotated."""
    x, y, width, height = sprite.rect
    if not sprite.rotation and tile.size == (width, height) == box[2:]:
        return tile
    cosine, sine = _direction(sprite)
    across, down = tile.width / width, tile.height / height
    left, top = box[0] - x - width / 2 - _TIE, box[1] - y - height / 2 - _TIE  # from its centre
    to_tile = (
        *(across * cosine, across * sine, across * (left * cosine + top * sine + width / 2)),
        *(-down * sine, down * cosine, down * (top * cosine - left * sine + height / 2)),
    )
    return tile.transform(box[2:], Image.Transform.AFFINE, to_tile, Image.Resampling.NEAREST)
