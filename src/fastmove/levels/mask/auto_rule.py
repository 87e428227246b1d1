"""Finds a mask's tones: the colours that it was painted in, ignoring soft edges and noise.

A two-tone image lies along the line between its tones in colour space. Each pixel is one of the
tones, give or take some noise, or a blend on a soft edge between them. Any other is a third tone.

JPEG and WebP keep hue at half the resolution of brightness, and ring around edges. So brightness
places an edge, and the pixels near one are judged by their local average, in which errors cancel.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from fastmove._base.types import BoolArray
from fastmove.levels.mask.images import Color, Plane, bands, distance, map_pixels, opacity

NOISE = 24  # levels of 255: colours as close as this are one tone
BLACK = 48  # the highest level that passes for black
INVISIBLE = 25  # the most alpha that counts as none

_CRISP_COLORS = 8  # an image with no more than these has not been filtered or compressed
_COUNTED_COLORS = 256  # of each band, which bounds the tally for a photograph

_EDGE = 4  # pixels from an edge within which any blend of the tones is in order
_BLOCK = 16  # pixels from an edge that compression spreads its error over
_AVERAGE = ImageFilter.BoxBlur(2)
_RINGING = 0.35  # how far brightness overshoots a tone, as a share of the step to the other
_BLEED = 0.25  # the colour error left in an average, as a share of the tones' difference in hue
_MARGIN = _BLOCK + 1  # the farthest that one pixel affects how another is judged

_LUMA = np.array([0.299, 0.587, 0.114])

# Compares colours by brightness, unless they hardly differ in it.
_LUMA_METRIC = np.outer(_LUMA, _LUMA) + 0.001 * np.eye(3)
_RGB_METRIC = np.eye(3)


def find_tones(image: Image.Image, among: BoolArray, limit: int) -> list[Color]:
    """Up to `limit` colours that stand for the chosen pixels, commonest first."""
    tones: list[Color] = []
    while among.any() and len(tones) < limit:
        tones.append(_commonest(image, among))
        among = among & map_pixels(image, lambda band: distance(band, tones[-1]) > NOISE)
    return tones


def main_pair(image: Image.Image) -> tuple[Color, Color]:
    """The commonest colour, and the commonest of those least like it."""

    def contrast_with_first(band: Image.Image) -> Plane:
        # Mostly by brightness, so that colour bleed around the first tone is not the second.
        step = np.abs(np.asarray(band.convert("L"), np.int16) - round(_LUMA @ first))
        levels: Plane = ((2 * step + distance(band, first) + 2) // 3).astype(np.uint8)
        return levels

    first = _commonest(image, np.broadcast_to(True, (image.height, image.width)))
    contrast = map_pixels(image, contrast_with_first)
    return first, _commonest(image, contrast >= contrast.max() * 0.75)


def is_crisp(image: Image.Image, among: BoolArray | None = None) -> bool:
    """Whether the pixels have too few colours to have been filtered or compressed."""
    seen: set[int] = set()
    for rows, band in bands(image):
        colors = _packed(band) if among is None else _packed(band)[among[rows]]
        seen.update(np.unique(colors, return_counts=True)[0][: _CRISP_COLORS + 1].tolist())
        if len(seen) > _CRISP_COLORS:
            return False
    return True


def separate(image: Image.Image, ground: Color, wall: Color) -> tuple[BoolArray, BoolArray]:
    """The pixels that are more `ground` than `wall`, and the outliers that neither explains."""

    along = _tolerance(ground, wall)
    colored = along > 1.5 * NOISE  # the tones differ in hue, and not only in brightness
    # The allowed distance off the line between the tones grows with their step in brightness.
    across = min(along, 1.5 * NOISE + _BLEED * abs(_LUMA @ ground - _LUMA @ wall))

    def blend_levels(band: Image.Image) -> Plane:
        return _blend_levels(band, ground, wall, _LUMA_METRIC)

    def neither(band: Image.Image) -> BoolArray:
        return (distance(band, ground) > NOISE) & (distance(band, wall) > NOISE)

    def midway(band: Image.Image) -> BoolArray:
        levels = blend_levels(band)
        return neither(band) & (np.minimum(levels, ~levels) > 32)

    def off_line(band: Image.Image) -> Plane:
        blend = Image.new(band.mode, band.size, wall)
        blend.paste(ground, mask=Image.fromarray(_blend_levels(band, ground, wall, _RGB_METRIC)))
        return distance(band, blend)

    def unexplained(band: Image.Image) -> BoolArray:
        levels = blend_levels(band)
        explained = on_slope(levels) & (off_line(band) <= NOISE)
        if not crisp:
            average, side = band.filter(_AVERAGE), levels > 127
            close = _in_brightness(band, ground, wall) & np.where(
                _near_edge(levels, _EDGE, colored),
                off_line(average) <= across,
                np.where(side, distance(average, ground), distance(average, wall)) <= along,
            )
            explained |= close & _near_edge(levels, _BLOCK, colored)
        return neither(band) & ~explained

    outliers = map_pixels(image, neither)
    # If most pixels are midway between the tones, they are a gradient and not a soft edge.
    if outliers.any() and map_pixels(image, midway).mean() <= 0.5:
        crisp = is_crisp(image)
        outliers = map_pixels(image, unexplained, _MARGIN)
    return map_pixels(image, lambda band: blend_levels(band) > 127), outliers


def visible_tones(image: Image.Image, limit: int) -> list[Color]:
    """Up to `limit` tones of an image with transparency, commonest first."""

    def painted(band: Image.Image) -> BoolArray:
        alpha = opacity(band)
        return (alpha > INVISIBLE) & ~on_slope(alpha)  # a soft edge may have a fringe

    def unexplained(band: Image.Image) -> BoolArray:
        flat = Image.new("RGB", band.size, tone)  # whatever is hidden stays out of the average
        flat.paste(band, mask=Image.fromarray(painted(band)))
        outliers = distance(flat, tone) > NOISE
        if not crisp and outliers.any():
            close = distance(flat.filter(_AVERAGE), tone) <= _tolerance(tone, (0, 0, 0))
            outliers &= ~(close & _dilate(opacity(band) <= INVISIBLE, _BLOCK))
        return outliers

    among = map_pixels(image, painted, 1)
    if not among.any():
        return []
    tone, crisp = _commonest(image, among), is_crisp(image, among)
    among = map_pixels(image, unexplained, _BLOCK)
    return [tone, *find_tones(image, among, limit - 1)]


def is_tinted_black(tone: Color, surround: Color) -> bool:
    """Whether `tone` is as dark as black, and has the hue that compression spreads from around."""
    return bool(_LUMA @ tone <= BLACK and _hue(tone) @ _hue(surround) > 0)


def is_thin(image: Image.Image, tone: Color) -> bool:
    """Whether `tone` is nowhere wide enough to have kept its own hue."""

    def inside(band: Image.Image) -> BoolArray:
        return ~_dilate(distance(band, tone) > NOISE, _EDGE)

    return not map_pixels(image, inside, _EDGE).any()


def on_slope(levels: Plane) -> BoolArray:
    """The pixels whose level is strictly between those of two opposite neighbours."""
    height, width = levels.shape
    padded = np.pad(levels, 1, mode="edge")
    sloped = np.zeros(levels.shape, bool)
    for x, y in (0, 0), (1, 0), (2, 0), (0, 1):
        one = padded[y : y + height, x : x + width]
        other = padded[2 - y : 2 - y + height, 2 - x : 2 - x + width]
        sloped |= (np.minimum(one, other) < levels) & (levels < np.maximum(one, other))
    return sloped


def _packed(band: Image.Image) -> NDArray[np.uint32]:
    packed: NDArray[np.uint32] = np.asarray(band).view("<u4")[..., 0] & 0xFFFFFF
    return packed


def _commonest(image: Image.Image, among: BoolArray) -> Color:
    tally: Counter[int] = Counter()
    for rows, band in bands(image):
        colors, counts = np.unique(_packed(band)[among[rows]], return_counts=True)
        for index in np.argsort(-counts, kind="stable")[:_COUNTED_COLORS]:
            tally[int(colors[index])] += int(counts[index])
    red, green, blue = tally.most_common(1)[0][0].to_bytes(3, "little")
    return red, green, blue


def _hue(tone: Color) -> NDArray[np.float64]:
    """What is left of each channel once brightness is taken away."""
    return np.array(tone, np.float64) - float(_LUMA @ tone)


def _tolerance(one: Color, other: Color) -> float:
    return NOISE + _BLEED * float(np.abs(_hue(one) - _hue(other)).max())


def _in_brightness(band: Image.Image, one: Color, other: Color) -> BoolArray:
    """The pixels no darker or lighter than ringing between two tones would leave them."""
    dark, light = sorted((float(_LUMA @ one), float(_LUMA @ other)))
    slack = NOISE + _RINGING * (light - dark)
    brightness = np.asarray(band.convert("L"))
    return (brightness >= dark - slack) & (brightness <= light + slack)


def _blend_levels(
    band: Image.Image, ground: Color, wall: Color, metric: NDArray[np.float64]
) -> Plane:
    """Each pixel's place along the line from `wall` (0) to `ground` (255)."""
    line = np.subtract(ground, wall)
    weights = 255 * (metric @ line) / (line @ metric @ line)
    return np.asarray(band.convert("RGB").convert("L", (*weights, float(-weights @ wall))))


def _near_edge(levels: Plane, reach: int, colored: bool) -> BoolArray:
    """The pixels within reach of both tones. Noise about a shade halfway between is no edge."""
    near = _dilate(levels > 150, reach) & _dilate(levels < 105, reach)
    if colored:  # colour bleed can fade a thin wall to more than halfway
        near |= _dilate(levels > 224, reach) & _dilate(levels < 160, reach)
    return near


def _dilate(pixels: BoolArray, reach: int) -> BoolArray:
    grown = pixels.copy()
    for view in grown, grown.T:
        for _ in range(reach):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return grown
