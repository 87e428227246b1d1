"""The tones of a mask: the colours that it was painted in, as against those that editing left.

A two-tone image lies along the line between its tones in colour space. Each pixel is one of the
tones, give or take some noise, or a blend on a soft edge between them. Any other is a third tone.
"""

import numpy as np
from PIL import Image

from fastmove._base.types import BoolArray
from fastmove.levels.pixels import Color, Plane, distance

NOISE = 24  # levels of 255: colours as close as this are one tone
_CRISP_COLORS = 8  # an image with no more than these has not been filtered or compressed

# JPEG spreads the error at an edge over a block, 16 pixels wide for hue. Each row is a distance
# from an edge in pixels, and how many levels that error may go off the line and along it there.
_RINGING = ((2, 150, 127), (8, 110, 90), (16, 80, 40))

_LUMA = np.array([0.299, 0.587, 0.114])

# Compares colours mostly by brightness, which JPEG keeps at twice the resolution of hue.
_METRIC = np.outer(_LUMA, _LUMA) + 0.004 * np.eye(3)


def find_tones(image: Image.Image, among: BoolArray, limit: int) -> list[Color]:
    """Up to `limit` colours that stand for the chosen pixels of an RGB image, commonest first."""
    tones: list[Color] = []
    while among.any() and len(tones) < limit:
        tones.append(_commonest(image, among))
        among = among & (distance(image, tones[-1]) > NOISE)
    return tones


def main_pair(image: Image.Image) -> tuple[Color, Color]:
    """The commonest colour of an RGB image, and the commonest of those least like it."""
    first = _commonest(image, np.ones((image.height, image.width), bool))
    contrast = distance(image, first)
    return first, _commonest(image, contrast >= contrast.max() * 0.75)


def separate(image: Image.Image, ground: Color, wall: Color) -> tuple[BoolArray, BoolArray]:
    """The pixels that are more `ground` than `wall`, and the strays that neither explains."""
    share = _share(image, ground, wall)
    is_ground = share > 127
    neither = (distance(image, ground) > NOISE) & (distance(image, wall) > NOISE)
    if not neither.any() or neither.mean() > 0.5:  # a gradient is not one wide edge
        return is_ground, neither

    blend = Image.new("RGB", image.size, wall)
    blend.paste(ground, mask=Image.fromarray(share))
    off_line = distance(image, blend)
    explained = on_slope(share) & (off_line <= NOISE)
    if image.getcolors(_CRISP_COLORS) is None:
        for reach, across, along in _RINGING:
            near_edge = _grown(is_ground, reach) & _grown(~is_ground, reach)
            explained |= near_edge & (off_line <= across) & (np.minimum(share, ~share) <= along)
    return is_ground, neither & ~explained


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


def _commonest(image: Image.Image, among: BoolArray) -> Color:
    packed = np.asarray(image.convert("RGBX")).view("<u4")[..., 0]
    colors, counts = np.unique(packed[among], return_counts=True)
    red, green, blue, _ = int(colors[counts.argmax()]).to_bytes(4, "little")
    return red, green, blue


def _share(image: Image.Image, ground: Color, wall: Color) -> Plane:
    """Each pixel's place along the line from `wall` (0) to `ground` (255)."""
    line = np.subtract(ground, wall)
    weights = 255 * (_METRIC @ line) / (line @ _METRIC @ line)
    return np.asarray(image.convert("L", (*weights, -weights @ wall)))


def _grown(pixels: BoolArray, reach: int) -> BoolArray:
    grown = pixels.copy()
    for view in grown, grown.T:
        for _ in range(reach):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return grown
