"""Walk masks: images in which each pixel is a cell, and its colour says whether it is open."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from PIL import Image, ImageColor

from fastmove._base import checks
from fastmove._base.types import BoolArray, PointLike
from fastmove.levels import tones
from fastmove.levels.errors import LevelError
from fastmove.levels.files import FilePath, file_name
from fastmove.levels.pixels import Color, distance, greenness, read_rgba, to_rgba
from fastmove.paths.grid import Grid

# Each rule's default threshold, as a fraction of full scale.
_THRESHOLDS = {"alpha": 0.1, "green": 0.25, "light": 0.5, "dark": 0.5}
_COLOR_THRESHOLD = 0.1

_INVISIBLE = 255 * _THRESHOLDS["alpha"]  # the most alpha that counts as none
_BLACK = 48  # the brightest channel of a tone that passes for black
_LISTED_TONES = 6


def load_mask(
    path_or_image: FilePath | Image.Image,
    *,
    walkable: str | Sequence[int] = "auto",
    threshold: float | None = None,
    world_size: PointLike | None = None,
    **options: Any,
) -> Grid:
    """A grid with a cell for each pixel of an image.

    `walkable` says which pixels are open: `"alpha"`, `"green"`, `"light"`, `"dark"`, or a colour
    as a name, `"#rrggbb"` or `(r, g, b)`. `threshold`, from 0 to 1, moves that rule's cut-off.
    `"auto"` reads one colour on transparency, or two tones of which one is green or black, and
    refuses anything else. `world_size` stretches the mask to a width and height in world units.
    `options` go to `Grid`.
    """
    rule = _check_rule(walkable)
    if threshold is not None:
        threshold = checks.number("threshold", threshold, 0, 1)
        if rule == "auto":
            raise ValueError("threshold needs a walkable rule other than 'auto', such as 'light'")
    if world_size is not None:
        world_size = checks.extent("world_size", world_size)
        if "cell_size" in options:
            raise ValueError("give world_size or cell_size, not both: each sets the other")

    if isinstance(path_or_image, Image.Image):
        name = str(getattr(path_or_image, "filename", "") or "the image")
        image = to_rgba(name, path_or_image)
    else:
        name = file_name(path_or_image)
        image = read_rgba(name)

    if world_size is not None:
        options["cell_size"] = world_size[0] / image.width, world_size[1] / image.height
    return Grid(
        _infer(name, image) if rule == "auto" else _apply(rule, threshold, image), **options
    )


def _check_rule(walkable: Any) -> str | Color:
    expected = "'auto', 'alpha', 'green', 'light', 'dark' or a colour"
    if isinstance(walkable, str):
        rule = walkable.strip().lower()
        if rule == "auto" or rule in _THRESHOLDS:
            return rule
        try:
            walkable = ImageColor.getrgb(rule)[:3]
        except ValueError:
            raise ValueError(
                f"walkable must be {expected} such as '#00a8ff', not {checks.show(walkable)}"
            ) from None
    channels = checks.items("walkable", walkable, 3, f"{expected} (r, g, b)")
    red, green, blue = (checks.integer("a channel of walkable", c, 0, 255) for c in channels)
    return red, green, blue


def _apply(rule: str | Color, threshold: float | None, image: Image.Image) -> BoolArray:
    if threshold is None:
        threshold = _THRESHOLDS[rule] if isinstance(rule, str) else _COLOR_THRESHOLD
    level = 255 * threshold
    alpha = np.asarray(image.getchannel("A"))
    if rule == "alpha":
        return alpha > level

    if isinstance(rule, tuple):
        chosen = distance(image.convert("RGB"), rule) <= level
    elif rule == "green":
        chosen = greenness(image.convert("RGB")) > level
    else:
        brightness = np.asarray(image.convert("L"))
        chosen = brightness > level if rule == "light" else brightness <= level
    return chosen & (alpha > _INVISIBLE)  # editors leave any colour under transparency


def _infer(name: str, image: Image.Image) -> BoolArray:
    alpha = np.asarray(image.getchannel("A"))
    colors = image.convert("RGB")
    if alpha.min() >= 255 - tones.NOISE:
        return _infer_opaque(name, colors)

    visible = alpha > _INVISIBLE
    found = tones.find_tones(colors, visible & ~tones.on_slope(alpha), _LISTED_TONES + 1)
    if len(found) != 1 or visible.all():
        _refuse(name, found, transparent=True)
    return visible


def _infer_opaque(name: str, image: Image.Image) -> BoolArray:
    first, second = tones.main_pair(image)
    if first == second:
        if _is_black(first):
            _refuse(name, [first])
        return np.ones((image.height, image.width), bool)

    ground, wall = sorted((first, second), key=_appeal, reverse=True)
    is_ground, strays = tones.separate(image, ground, wall)
    if strays.any() or _appeal(ground) == _appeal(wall):
        _refuse(name, [first, second, *tones.find_tones(image, strays, _LISTED_TONES - 1)])
    return is_ground


def _appeal(tone: Color) -> int:
    """Green is ground beside any other tone, and black is wall."""
    red, green, blue = tone
    if green - max(red, blue) > tones.NOISE:
        return 1
    return -1 if _is_black(tone) else 0


def _is_black(tone: Color) -> bool:
    return max(tone) <= _BLACK


def _refuse(name: str, found: list[Color], *, transparent: bool = False) -> NoReturn:
    listed = ["transparency"] * transparent + [f"#{bytes(tone).hex()}" for tone in found]
    if len(listed) > _LISTED_TONES:
        listed[_LISTED_TONES:] = ["and more"]
    raise LevelError(
        f"{name}: cannot tell what is walkable from its colours ({', '.join(listed)}); "
        "set walkable to 'alpha', 'green', 'light', 'dark' or one of the colours"
    )
