"""The tones of a mask: the colours that it was painted in, as against those that editing left.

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
INVISIBLE = 25  # the most alpha that counts as none

_CRISP_COLORS = 8  # an image with no more than these has not been filtered or compressed
_COUNTED_COLORS = 256  # of each band, which bounds the tally for a photograph

_EDGE = 4  # pixels from an edge within which any blend of the tones is in order
_BLOCK = 16  # pixels from an edge that compression spreads its error over
_AVERAGE = ImageFilter.BoxBlur(2)
_RINGING = 0.35  # how far brightness overshoots a tone, as a share of the step to the other
_BLEED = 0.25  # the error left in an average, as a share of the tones' difference in hue
_ROUNDING = 2  # levels by which an uncompressed blend may miss the line
_UNCLIPPING_ROUNDS = 6
_MARGIN = _BLOCK + _UNCLIPPING_ROUNDS + 3  # the farthest that one pixel bears on another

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
        # Mostly by brightness, or the first tone with bled hue could pass for the second.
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
    # Bled hue leaves the line only where brightness steps and it does not.
    across = min(along, 1.5 * NOISE + _BLEED * abs(_LUMA @ ground - _LUMA @ wall))

    def share(band: Image.Image) -> Plane:
        levels = _blend_levels(band, ground, wall, _LUMA_METRIC)
        if not bled:
            return levels
        mixed = neither(band)
        weights = _weights(ground, wall, _LUMA_METRIC)
        restored = levels.copy()
        restored[mixed] = np.clip((_unclipped(band, mixed) - wall) @ weights + 0.5, 0, 255)
        return restored

    def neither(band: Image.Image) -> BoolArray:
        return (distance(band, ground) > NOISE) & (distance(band, wall) > NOISE)

    def midway(band: Image.Image) -> BoolArray:
        levels = _blend_levels(band, ground, wall, _LUMA_METRIC)
        return neither(band) & (np.minimum(levels, ~levels) > 32)

    def off_line(band: Image.Image) -> Plane:
        blend = Image.new(band.mode, band.size, wall)
        blend.paste(ground, mask=Image.fromarray(_blend_levels(band, ground, wall, _RGB_METRIC)))
        return distance(band, blend)

    def unexplained(band: Image.Image) -> BoolArray:
        levels = share(band)
        explained = on_slope(levels) & (off_line(band) <= NOISE)
        if not crisp:
            average, side = band.filter(_AVERAGE), levels > 127
            close = _in_brightness(band, ground, wall) & np.where(
                _near_edge(levels, _EDGE),
                off_line(average) <= across,
                np.where(side, distance(average, ground), distance(average, wall)) <= along,
            )
            explained |= close & _near_edge(levels, _BLOCK)
        return neither(band) & ~explained

    outliers, bled = map_pixels(image, neither), False
    if (
        outliers.any() and map_pixels(image, midway).mean() <= 0.5
    ):  # a gradient is not one wide edge
        crisp = is_crisp(image)
        bled = not crisp and any(off_line(band).max() > _ROUNDING for _, band in bands(image))
        outliers = map_pixels(image, unexplained, _MARGIN)
    return map_pixels(image, lambda band: share(band) > 127, _MARGIN), outliers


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


def before_bleeding(tone: Color, surround: Color) -> list[Color]:
    """What a thin line may have been painted in, if compression mixed in the hue around it."""
    leak = _hue(surround) - _hue(tone)
    restored = np.clip(tone - np.outer(np.arange(0, 2, 0.125), leak), 0, 255).astype(int)
    return [(red, green, blue) for red, green, blue in restored.tolist()]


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


def _weights(ground: Color, wall: Color, metric: NDArray[np.float64]) -> NDArray[np.float64]:
    line = np.subtract(ground, wall)
    weights: NDArray[np.float64] = 255 * (metric @ line) / (line @ metric @ line)
    return weights


def _blend_levels(
    band: Image.Image, ground: Color, wall: Color, metric: NDArray[np.float64]
) -> Plane:
    """Each pixel's place along the line from `wall` (0) to `ground` (255)."""
    weights = _weights(ground, wall, metric)
    return np.asarray(band.convert("RGB").convert("L", (*weights, float(-weights @ wall))))


def _unclipped(band: Image.Image, among: BoolArray) -> NDArray[np.float32]:
    """The chosen pixels' colours before the decoder clipped them to 0 and 255, a row for each.

    Black with blue bled into it has negative red and green, and clipping those brightens it. Hue is
    smooth, so a clipped channel is estimated from the pixel's brightness and the hue around it.
    """
    padded = np.pad(np.asarray(band)[..., :3], ((1, 1), (1, 1), (0, 0)), mode="edge")
    colors = padded.reshape(-1, 3).astype(np.float32)
    places = np.flatnonzero(np.pad(among, 1))
    seen = colors[places]
    low, high = np.where(seen == 0, -255, seen), np.where(seen == 255, 510, seen)
    luma = _LUMA.astype(np.float32)
    for _ in range(_UNCLIPPING_ROUNDS):
        around = np.zeros_like(seen)
        for step in 1, -1, padded.shape[1], -padded.shape[1]:
            around += colors.take(places + step, axis=0) / 4
        brighter = (colors.take(places, axis=0) - around) @ luma
        colors[places] = np.clip(around + brighter[:, None], low, high)
    return colors[places]


def _near_edge(share: Plane, reach: int) -> BoolArray:
    """The pixels within reach of both tones. Noise about a shade halfway between is no edge."""
    return _dilate(share > 150, reach) & _dilate(share < 105, reach)


def _dilate(pixels: BoolArray, reach: int) -> BoolArray:
    grown = pixels.copy()
    for view in grown, grown.T:
        for _ in range(reach):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return grown
