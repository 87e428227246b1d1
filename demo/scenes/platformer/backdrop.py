"""The sky, peaks, hills and woods: strips that repeat sideways, each at its own speed."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from demo.shell import palette
from demo.shell.palette import Color

WIDTH, HEIGHT = 448, 240


class Strip(NamedTuple):
    image: Image.Image
    top: int
    speed: float  # as a share of the camera's


def _sky() -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), palette.SKY)
    canvas = ImageDraw.Draw(image, "RGBA")
    for band in range(1, 7):
        canvas.rectangle((0, 0, WIDTH, 15 * band), palette.faded(palette.BLUE, 0.11))
    for x, y in (30, 48), (150, 74), (250, 36), (360, 62):
        for left, rise, size in (0, 10, 20), (12, 18, 26), (32, 12, 22):
            box = x + left, y - rise, x + left + size, y + rise
            canvas.pieslice(box, 180, 360, palette.CREAM)
        canvas.line((x + 2, y + 1, x + 52, y + 1), palette.MIST)
    return image.convert("RGBA")


def _peaks() -> Image.Image:
    image = Image.new("RGBA", (WIDTH, HEIGHT))
    canvas = ImageDraw.Draw(image)
    for middle, y in (60, 84), (290, 72), (170, 104), (380, 112):
        for x in middle - WIDTH, middle, middle + WIDTH:
            canvas.polygon([(x, y), (x + 160, y + 160), (x - 160, y + 160)], palette.MIST)
            canvas.polygon([(x, y), (x + 160, y + 160), (x + 30, y + 160)], palette.STONE)
            snow = (0, 0), (16, 16), (9, 13), (4, 20), (-3, 14), (-9, 19), (-15, 15)
            canvas.polygon([(x + dx, y + dy) for dx, dy in snow], palette.CREAM)
    return image


def _wooded_ridge(level: int, color: Color) -> Image.Image:
    image = Image.new("RGBA", (WIDTH, HEIGHT))
    canvas = ImageDraw.Draw(image)
    turn = np.linspace(0, 2 * np.pi, WIDTH)
    ridge = (level + 9 * np.sin(2 * turn + level) + 5 * np.sin(5 * turn)).round().tolist()
    canvas.polygon([*enumerate(ridge), (WIDTH, HEIGHT), (0, HEIGHT)], color)
    for x in np.random.default_rng(level).integers(10, WIDTH - 10, 26).tolist():
        for tier in range(3):
            top = ridge[x] - (level - 130) // 3 + 6 * tier + x % 5
            spread = 4 + 2 * tier
            canvas.polygon([(x, top), (x + spread, top + 10), (x - spread, top + 10)], color)
    return image


def _hazed(image: Image.Image, amount: float) -> Image.Image:
    sky = Image.new("RGBA", image.size, palette.SKY)
    sky.putalpha(image.getchannel("A"))
    return Image.blend(image, sky, amount)


def _cropped(*layers: tuple[Image.Image, float]) -> list[Strip]:
    """Cut from each layer, far to near, the rows that are clear or that a nearer one hides.

    With no graphics card, a frame costs as much as the pixels that it covers, clear ones too.
    """
    strips, hidden = [], np.zeros(HEIGHT, bool)
    for image, speed in reversed(layers):
        opaque = np.array(image.getchannel("A")) > 0
        top, *_, last = np.flatnonzero(opaque.any(axis=1) & ~hidden).tolist()
        strips.append(Strip(image.crop((0, top, WIDTH, last + 1)), top, speed))
        hidden |= opaque.all(axis=1)
    return strips[::-1]


STRIPS = _cropped(
    (_sky(), 0.06),
    (_hazed(_peaks(), 0.45), 0.12),
    (_hazed(_wooded_ridge(160, palette.GRASS), 0.55), 0.25),
    (_hazed(_wooded_ridge(196, palette.PINE), 0.35), 0.45),
)
