"""Any image as a viewer shows it, in 8-bit RGBA, and ways to measure its colours.

A large image is kept as it was decoded and is worked on a band of rows at a time, since each whole
copy in colour would cost four bytes a pixel.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageChops, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from fastmove._base.limits import MAX_CELLS, MAX_LEVEL_BYTES
from fastmove.levels.errors import LevelError, check_level_size
from fastmove.levels.files import open_bytes

Color: TypeAlias = tuple[int, int, int]
Plane: TypeAlias = NDArray[np.uint8]  # one level from 0 to 255 for each pixel, [y, x]

# Raster formats only: Pillow would hand an EPS file to Ghostscript to run.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "PCX", "TGA")
_BAND_PIXELS = 2**20

_UPRIGHT = {  # by EXIF orientation. `ImageOps.exif_transpose` fails if any other tag is damaged
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

_Level = TypeVar("_Level", bound=np.generic)


class _BoundedReader(BufferedReader):
    """Python reserves all that a read asks for, and a damaged length can ask for gigabytes."""

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(size and min(size, MAX_LEVEL_BYTES))


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError:
        raise LevelError(f"{name} is not an image in any of {', '.join(_FORMATS)}") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise LevelError(f"{name} is too large; the limit is {MAX_CELLS:,} pixels") from error
    except (LevelError, MemoryError):
        raise
    except Exception as error:  # a damaged file can make Pillow raise any kind
        raise LevelError(f"{name} cannot be decoded: {error}") from error


def read_image(name: str) -> Image.Image:
    with open_bytes(name) as file, _BoundedReader(cast(Any, file)) as reader:
        with _decoding(name):
            image = Image.open(reader, formats=_FORMATS)  # reads the header alone
        return decode(name, image)


def decode(name: str, image: Image.Image) -> Image.Image:
    """The image upright and fit for `bands`. It is copied only if it has to change."""
    check_level_size(name, *image.size)
    with _decoding(name):
        key = _png_color_key(name, image)
        image.load()
        turn = _turn_upright(image)
        if key != image.info.get("transparency"):
            image = image.copy()
            image.info["transparency"] = key
        image = _with_full_range(image)
        if turn is not None:
            image = image.transpose(turn)
        _to_rgba(image.crop((0, 0, 1, 1)))  # not every mode converts
    if image.mode in ("I", "F"):
        _check_white(name, image)
    return image


def _turn_upright(image: Image.Image) -> Image.Transpose | None:
    """What its EXIF block asks for. Viewers ignore one that they cannot read."""
    try:
        return _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except MemoryError:
        raise
    except Exception:  # a damaged block can make Pillow raise any kind
        return None


def _png_color_key(name: str, image: Image.Image) -> Any:
    """The transparent colour. Pillow brings a PNG's pixels to 8 bits, but not this."""
    key = image.info.get("transparency")
    if key is None or image.format != "PNG" or image.mode not in ("L", "RGB"):
        return key
    depth = _png_depth(image)
    if image.mode == "RGB":
        if depth == 16 or np.max(key) > 255:  # the bits that tell it from its neighbours are lost
            raise LevelError(
                f"{name} is a 16-bit RGB PNG with a transparent colour, which cannot be matched "
                "exactly; save it with an alpha channel, or with 8 bits"
            )
    elif depth is not None:
        white = 2**depth - 1
        return key * (255 // white) if key <= white else key
    elif 0 < key <= 15 and not np.any(np.flatnonzero(image.histogram()) % 17):  # 4-bit levels
        raise LevelError(
            f"{name} is a grey PNG that is already loaded, so its transparent level {key} could be "
            "of 2, 4 or 8 bits; pass its path"
        )
    return key


def _png_depth(image: Image.Image) -> int | None:
    """The bits to a channel, from the file's header. None once the image has let go of its file."""
    if (file := getattr(image, "fp", None)) is None:
        return None
    position = file.tell()
    file.seek(12)  # past the signature, and the first chunk's length
    kind, depth = struct.unpack("4s8xB", file.read(13))
    file.seek(position)
    return depth if kind == b"IHDR" else None


def _with_full_range(image: Image.Image) -> Image.Image:
    """Pillow gives a TIFF's 12- and 16-bit grey as it is stored, whichever level is white."""
    if not (isinstance(image, TiffImageFile) and image.mode.startswith("I;16")):
        return image
    spare_bits = 16 - image.tag_v2[ExifTags.Base.BitsPerSample][0]
    zero_is_white = image.tag_v2.get(ExifTags.Base.PhotometricInterpretation) == 0
    if not (spare_bits or zero_is_white):
        return image
    levels = np.asarray(image) << spare_bits
    return Image.fromarray(~levels if zero_is_white else levels)


def _check_white(name: str, image: Image.Image) -> None:
    """Mode I holds 16-bit PGM files, but also arrays of any range, where white is unknown."""
    low, high = np.ravel(image.getextrema())
    if image.mode == "F" or not (low >= 0 and 255 < high <= 65_535):
        raise LevelError(
            f"{name} has 32-bit pixels from {low} to {high}, with no level that means white; "
            "convert it to 8 or 16 bits"
        )


def _to_rgba(image: Image.Image) -> Image.Image:
    if not image.mode.startswith("I"):
        return image.convert("RGBA")
    levels = np.asarray(image)  # `convert` would clip 16-bit grey, turning nearly all to white
    rgba = Image.fromarray((levels >> 8).astype(np.uint8)).convert("RGBA")
    if "transparency" in image.info:
        rgba.putalpha(Image.fromarray(levels != image.info["transparency"]))
    return rgba


def bands(image: Image.Image, margin: int = 0) -> Iterator[tuple[slice, Image.Image]]:
    """Runs of rows, each with its pixels in RGBA and up to `margin` more rows on either side."""
    step = _BAND_PIXELS // image.width
    for top in range(0, image.height, step):
        bottom = min(top + step, image.height)
        box = 0, max(top - margin, 0), image.width, min(bottom + margin, image.height)
        yield slice(top, bottom), _to_rgba(image.crop(box))


def map_pixels(
    image: Image.Image, function: Callable[[Image.Image], NDArray[_Level]], margin: int = 0
) -> NDArray[_Level]:
    """Apply `function` a band at a time. It may look up to `margin` rows beyond each pixel."""
    result = np.empty((image.height, image.width), function(Image.new("RGBA", (1, 1))).dtype)
    for rows, band in bands(image, margin):
        result[rows] = function(band)[min(rows.start, margin) :][: rows.stop - rows.start]
    return result


def opacity(image: Image.Image) -> Plane:
    return np.asarray(image.getchannel("A"))


def distance(first: Image.Image, second: Image.Image | Color) -> Plane:
    """For each pixel, its largest difference from `second` in red, green or blue."""
    if isinstance(second, tuple):
        second = Image.new(first.mode, first.size, second)
    red, green, blue = ImageChops.difference(first, second).split()[:3]
    return np.asarray(ImageChops.lighter(ImageChops.lighter(red, green), blue))


def greenness(image: Image.Image) -> Plane:
    """For each pixel, how far its green is above both its red and its blue."""
    red, green, blue = image.split()[:3]
    return np.asarray(ImageChops.subtract(green, ImageChops.lighter(red, blue)))
