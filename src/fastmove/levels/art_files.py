"""Opens the images that a level is drawn from. Loading a level never does."""

import os
from functools import lru_cache

import numpy as np
from PIL import Image

from fastmove.levels.colors import Rgba
from fastmove.levels.errors import LevelError
from fastmove.levels.files import open_bytes
from fastmove.levels.mask.images import bands, read_image


def read_art(path: str, transparent: Rgba | None) -> Image.Image:
    """An image in RGBA, with every pixel of the `transparent` colour cleared."""
    _refuse_aseprite(path)
    image = read_image(path)
    pixels = np.empty((image.height, image.width, 4), np.uint8)
    for rows, band in bands(image):
        pixels[rows] = np.asarray(band)
        if transparent:
            pixels[rows][(pixels[rows] == transparent).all(axis=2)] = 0
    return Image.fromarray(pixels)


def art_size(path: str) -> tuple[int, int]:
    """An image's size. A game may ask every frame, so it is remembered until the file changes."""
    _refuse_aseprite(path)
    with open_bytes(path) as file:
        status = os.fstat(file.fileno())
    return _cached_size(path, (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=1024)
def _cached_size(path: str, version: tuple[int, int]) -> tuple[int, int]:
    """`version` is only part of the cache's key."""
    return read_image(path).size


def _refuse_aseprite(path: str) -> None:
    if path.lower().endswith((".ase", ".aseprite")):
        raise LevelError(
            f"{path} is an Aseprite file; the tileset or image must be exported as PNG, and that "
            "file chosen in the editor"
        )
