"""Drawing, in a scene's own pixels with y down. It only lists quads, which `screen` shows."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from demo.shell.palette import CREAM, INK, Color
from demo.shell.pixels import glyph

Pair: TypeAlias = Sequence[float]
Region: TypeAlias = tuple[float, float, float, float]  # of the atlas: left, top, right, bottom

TOP_LEFT, CENTER, FEET = (0, 0), (0.5, 0.5), (0.5, 1)
WHITE = 255, 255, 255

# A quad is a row: its top left, its top edge and left edge as vectors, a Region, and a tint.
QUAD_COLUMNS = 14
_PIXEL = Image.new("RGBA", (1, 1), "white")


class Pen:
    """Later calls draw on top. Keep images, rather than making them anew: each is uploaded once."""

    def __init__(self, region_of: Callable[[Image.Image], Region]) -> None:
        self.camera: Pair = 0, 0  # the point of the world that is drawn at the top left
        self._region_of = region_of
        self._rows: list[tuple[float, ...]] = []
        self._blocks: list[NDArray[Any]] = []

    def image(
        self,
        image: Image.Image,
        at: Pair,
        *,
        anchor: Pair = TOP_LEFT,
        scale: Pair = (1, 1),
        angle: float = 0,
        tint: Color = WHITE,
    ) -> None:
        """A negative scale mirrors about the anchor, and `angle` turns clockwise about it."""
        width, height = image.width * scale[0], image.height * scale[1]
        cosine, sine = math.cos(angle), math.sin(angle)
        across, down = (width * cosine, width * sine), (-height * sine, height * cosine)
        x, y = (
            at[i] - self.camera[i] - anchor[0] * across[i] - anchor[1] * down[i] for i in (0, 1)
        )
        self._rows.append((x, y, *across, *down, *self._region_of(image), *(*tint, 255)[:4]))

    def images(
        self,
        image: Image.Image,
        points: ArrayLike,
        *,
        tints: ArrayLike | None = None,
        **options: Any,
    ) -> None:
        """One image at each row of an array, with no loop in Python; `tints` has RGB rows."""
        self.image(image, (0, 0), **options)
        offsets = np.reshape(points, (-1, 2))
        block = np.tile(np.array(self._rows.pop(), np.float32), (len(offsets), 1))
        block[:, :2] += offsets
        if tints is not None:
            block[:, 10:13] = tints
        self._close_rows()
        self._blocks.append(block)

    def rect(self, rect: Pair, color: Color) -> None:
        self.image(_PIXEL, rect[:2], scale=rect[2:], tint=color)

    def rects(self, corners: ArrayLike, size: Pair, color: Color) -> None:
        """Many of one size, by their top left corners."""
        self.images(_PIXEL, corners, scale=size, tint=color)

    def line(self, points: Iterable[Pair], color: Color, width: float = 1) -> None:
        for start, end in pairwise(points):
            dx, dy = end[0] - start[0], end[1] - start[1]
            scale, angle = (math.hypot(dx, dy), width), math.atan2(dy, dx)
            self.image(_PIXEL, start, anchor=(0, 0.5), scale=scale, angle=angle, tint=color)

    def frame(self, rect: Pair, color: Color, width: float = 1) -> None:
        x, y, across, down = rect
        corners = [(x, y), (x + across, y), (x + across, y + down), (x, y + down)]
        self.line([*corners, corners[0]], color, width)

    def text(
        self, text: str, at: Pair, color: Color = CREAM, *, size: float = 1.5, align: float = 0
    ) -> float:
        """Capitals with a shadow; `align` is 0 for left, 0.5 for centre. Returns the right end."""
        glyphs = [glyph(character) for character in text]
        left = at[0] - align * size * sum(each.width + 1 for each in glyphs)
        for drop, tint in (size / 2, INK), (0, color):
            x = float(round(left))
            for each in glyphs:
                self.image(each, (x + drop, at[1] + drop), scale=(size, size), tint=tint)
                x += size * (each.width + 1)
        return x

    def take_quads(self) -> NDArray[np.float32]:
        self._close_rows()
        quads, self._blocks = np.vstack(self._blocks), []
        return quads

    def _close_rows(self) -> None:
        self._blocks.append(np.array(self._rows, np.float32).reshape(-1, QUAD_COLUMNS))
        self._rows = []
