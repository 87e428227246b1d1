"""`load_mask`, and the rules that say which pixels are open."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from fastmove._base import checks
from fastmove._base.types import BoolArray, PointLike
from fastmove.levels.files import FilePath, file_name
from fastmove.levels.mask import auto_rule, refusal, tones
from fastmove.levels.mask.images import (
    Color,
    decode,
    distance,
    greenness,
    map_pixels,
    opacity,
    read_image,
)
from fastmove.paths.grid import Grid

# Each rule's default threshold, as a fraction of full scale.
_THRESHOLDS = {"alpha": 0.1, "transparent": 0.1, "green": 0.25, "light": 0.5, "dark": 0.5}
_COLOR_THRESHOLD = 0.1


def load_mask(
    path_or_image: FilePath | Image.Image,
    *,
    walkable: str | Sequence[int] = "auto",
    threshold: float | None = None,
    world_size: PointLike | None = None,
    **options: Any,
) -> Grid:
    """Read an image as a grid, with a cell for each pixel.

    Args:
        path_or_image: An image file, or an open Pillow image.
        walkable: Which pixels are open: `"alpha"`, `"transparent"`, `"green"`, `"light"`,
            `"dark"`, or a colour as a name, `"#rrggbb"` or `(r, g, b)`. `"auto"` reads one colour
            on transparency, which it opens unless it is black or dark grey; two tones of which one
            is green (open) or black (wall); or two greys, of which the lighter is open.
        threshold: The rule's cut-off, from 0 to 1. By default 0.5 for `"light"` and `"dark"`,
            0.25 for `"green"`, and 0.1 for the rest. `"auto"` takes none.
        world_size: A width and height in world units to stretch the mask over, in place of
            `cell_size`.
        **options: Passed to `Grid`.

    Returns:
        A new grid.

    Raises:
        LevelError: If the image is unreadable or too large, or `"auto"` cannot tell what is
            walkable. It then lists the colours found, and suggests a rule.
        TypeError: If an argument has the wrong type.
        ValueError: If an argument is out of range, `threshold` comes with `"auto"`, or
            `world_size` comes with `cell_size`.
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

    cells = _read_cells(path_or_image, rule, threshold)  # frees the image before the grid is built
    if world_size is not None:
        options["cell_size"] = world_size[0] / cells.shape[1], world_size[1] / cells.shape[0]
    return Grid(cells, **options)


def _read_cells(source: object, rule: str | Color, threshold: float | None) -> BoolArray:
    if isinstance(source, Image.Image):
        name = str(getattr(source, "filename", "") or "the image")
        image = decode(name, source)
    elif isinstance(source, str | PathLike):
        name = file_name(source)
        image = read_image(name)
    else:
        raise TypeError(
            "path must be a str, a pathlib.Path or a Pillow image, not "
            f"{type(source).__name__}; open a file object with PIL.Image.open, wrap raw pixels "
            "with PIL.Image.frombytes, or give an array of booleans to Grid"
        )
    if rule == "auto":
        return _infer(name, image)
    return map_pixels(image, lambda band: _open_pixels(rule, threshold, band))


def _check_rule(walkable: Any) -> str | Color:
    expected = "'auto', 'alpha', 'transparent', 'green', 'light', 'dark' or a colour"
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


def _open_pixels(rule: str | Color, threshold: float | None, image: Image.Image) -> BoolArray:
    if threshold is None:
        threshold = _THRESHOLDS[rule] if isinstance(rule, str) else _COLOR_THRESHOLD
    level = 255 * threshold
    alpha = opacity(image)
    if rule == "alpha":
        return alpha > level
    if rule == "transparent":
        return alpha <= level

    if isinstance(rule, tuple):
        chosen = distance(image, rule) <= level
    elif rule == "green":
        chosen = greenness(image) > level
    else:
        brightness = np.asarray(image.convert("L"))
        chosen = brightness > level if rule == "light" else brightness <= level
    return chosen & (alpha > auto_rule.INVISIBLE)  # editors leave any colour under transparency


def _infer(name: str, image: Image.Image) -> BoolArray:
    alpha = map_pixels(image, opacity)
    least, most = int(alpha.min()), int(alpha.max())
    del alpha
    if least >= 255 - auto_rule.NOISE:
        return _infer_opaque(name, image)

    found = auto_rule.visible_tones(image, refusal.LISTED_TONES + 1)
    # Dark paint is a wall in every opaque mask, so here it could mean either.
    if len(found) != 1 or least > auto_rule.INVISIBLE or tones.is_dark(found[0]):
        raise refusal.for_transparent(name, found, least, most)
    return map_pixels(image, lambda band: opacity(band) > auto_rule.INVISIBLE)


def _infer_opaque(name: str, image: Image.Image) -> BoolArray:
    first, second = auto_rule.main_pair(image)
    if first == second:
        if tones.is_black(first):
            raise refusal.for_opaque(name, [first])
        return np.ones((image.height, image.width), bool)

    preference = tones.floor_preference(first, second)
    if not preference and _is_thin_wall(image, second, first):
        preference = 1
    ground, wall = (first, second) if preference > 0 else (second, first)
    is_ground, outliers = auto_rule.separate(image, ground, wall)
    if outliers.any() or not preference:
        others = auto_rule.find_tones(image, outliers, refusal.LISTED_TONES - 1)
        raise refusal.for_opaque(name, [first, second, *others])
    return is_ground


def _is_thin_wall(image: Image.Image, tone: Color, ground: Color) -> bool:
    """Compression gives a thin wall the ground's hue, so it may look green, or not quite black."""
    tinted = tones.is_green(ground) or (
        not tones.is_black(ground) and auto_rule.is_tinted_black(tone, ground)
    )
    return tinted and not auto_rule.is_crisp(image) and auto_rule.is_thin(image, tone)
