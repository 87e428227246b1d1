"""Any image as a viewer shows it, in 8-bit RGBA, and ways to measure its colours."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageOps, UnidentifiedImageError

from fastmove._base.limits import MAX_CELLS
from fastmove.levels.errors import LevelError, check_level_size
from fastmove.levels.files import open_bytes

Color: TypeAlias = tuple[int, int, int]
Plane: TypeAlias = NDArray[np.uint8]  # one level from 0 to 255 for each pixel, [y, x]

# Raster formats only: Pillow would hand an EPS file to Ghostscript to run.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "PCX", "TGA")


def read_rgba(name: str) -> Image.Image:
    with open_bytes(name) as file:
        try:
            image = Image.open(file, formats=_FORMATS)  # reads the header alone
        except UnidentifiedImageError:
            raise LevelError(f"{name} is not an image in any of {', '.join(_FORMATS)}") from None
        except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
            size = str(error).partition(" exceeds")[0]
            raise LevelError(f"{name}: {size} is over the limit of {MAX_CELLS:,}") from None
        except ValueError as error:
            raise LevelError(f"{name} cannot be decoded: {error}") from error
        return to_rgba(name, image)


def to_rgba(name: str, image: Image.Image) -> Image.Image:
    check_level_size(name, *image.size)
    packing = next((tile[3] for tile in getattr(image, "tile", ())), None)  # gone once decoded
    try:
        upright = ImageOps.exif_transpose(image)
        assert upright is not None  # it is a copy, and ours to change
        _scale_color_key(upright, packing)
        if upright.mode[0] not in "IF":
            return upright.convert("RGBA")
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # decoders raise them all
        raise LevelError(f"{name} cannot be decoded: {error}") from error
    return _from_deep_grey(name, upright)


def _scale_color_key(image: Image.Image, packing: object) -> None:
    """Pillow widens 2- and 4-bit grey to 8 bits, but not the level that stands for transparent."""
    white = 3 if packing == "L;2" else 15 if packing == "L;4" else 0
    if white and 0 < image.info.get("transparency", 0) <= white:
        image.info["transparency"] *= 255 // white


def _from_deep_grey(name: str, image: Image.Image) -> Image.Image:
    """Scale 16-bit grey down. `convert` would clip it, turning all but the darkest to white."""
    levels = np.asarray(image)
    low, high = levels.min(), levels.max()
    # Mode I holds 16-bit PGM files, but also arrays of any range, where white is anyone's guess.
    if image.mode == "F" or (image.mode == "I" and not (low >= 0 and 255 < high <= 65_535)):
        raise LevelError(
            f"{name} has 32-bit pixels from {low} to {high}, with no level that means white; "
            "convert it to 8 or 16 bits"
        )
    rgba = Image.fromarray((levels >> 8).astype(np.uint8)).convert("RGBA")
    if "transparency" in image.info:
        rgba.putalpha(Image.fromarray(levels != image.info["transparency"]))
    return rgba


def distance(first: Image.Image, second: Image.Image | Color) -> Plane:
    """For each pixel of an RGB image, its largest difference from `second` in any channel."""
    if isinstance(second, tuple):
        second = Image.new("RGB", first.size, second)
    red, green, blue = ImageChops.difference(first, second).split()
    return np.asarray(ImageChops.lighter(ImageChops.lighter(red, green), blue))


def greenness(image: Image.Image) -> Plane:
    """For each pixel of an RGB image, how far its green is above both its red and its blue."""
    red, green, blue = image.split()
    return np.asarray(ImageChops.subtract(green, ImageChops.lighter(red, blue)))
