"""The trips of many agents on square cells, as an animated GIF.

Frames are made as palette indices: the map's colours come first, and then for each colour of agent
a few shades that smooth the edge of its disc.
"""

import io
import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fastmove._base.types import FloatArray, IntArray
from fastmove.drawing.overlays import draw
from fastmove.paths.grid import Grid
from fastmove.paths.picture import COLORS, GROUND, pixels_per_cell

_TARGET_SIDE = 640  # pixels, unless that leaves a cell smaller than _CLEAR_ZOOM
_CLEAR_ZOOM = 5  # pixels to a cell, at which agents are easy to tell apart
_MIN_DISC = 2  # pixels across
_MIN_ROUND_DISC = 5  # pixels across: a smaller one is a square
_MAP_COLORS = 16
_SHADES = 3
_ARRIVED_OPACITY = 0.45

_MAX_FRAMES_PER_TURN = 4
_MAX_FRAMES = 400
_MAX_PIXELS = 100_000_000  # in all frames. Pillow holds them all, at a byte each
_MAX_DISCS = 1_500_000  # in all frames. Each adds a few bytes to the file
_TURN_TIME, _SKIPPING_TIME, _FIRST_TIME, _LAST_TIME = 160, 80, 600, 1500  # milliseconds


def as_gif(
    grid: Grid, cells: IntArray, goals: IntArray, report: Callable[[float], object]
) -> bytes:
    """Animate `cells[turn, agent]`, and `report` the part that is done.

    An agent's colour says how far to the right its goal is, and is pale while it stands there.
    """
    size = grid.width, grid.height
    zoom = min(pixels_per_cell(size), max(_TARGET_SIDE // max(size), _CLEAR_ZOOM))
    width, height = (max(math.ceil(side * zoom), _MIN_DISC) for side in size)
    ground = draw(grid).resize((width, height), Image.Resampling.BOX).quantize(_MAP_COLORS)
    palette = _palette(ground)
    diameter = max(int(zoom), _MIN_DISC)
    down, across, shades = _disc(diameter)
    colors = np.argsort(np.argsort(goals[:, 0], kind="stable")) * len(COLORS) // len(goals)
    most_frames = min(_MAX_FRAMES, _MAX_PIXELS // (width * height), _MAX_DISCS // len(goals))
    moments, duration = _moments(len(cells) - 1, most_frames)

    def frames() -> Iterator[Image.Image]:
        for number, moment in enumerate(moments):
            report(number / len(moments))
            before, after = cells[math.floor(moment)], cells[math.ceil(moment)]
            places = before + (after - before) * (moment % 1)
            corners = np.minimum(np.rint(places * zoom), (width - diameter, height - diameter))
            left, top = corners.astype(np.intp).T[:, :, None]
            styles = colors + len(COLORS) * (places == goals).all(axis=1)
            pixels = np.array(ground)
            pixels[top + down, left + across] = _MAP_COLORS + _SHADES * styles[:, None] + shades
            frame = Image.fromarray(pixels)
            frame.putpalette(palette)
            yield frame

    durations = [duration] * len(moments)
    durations[0], durations[-1] = _FIRST_TIME, _LAST_TIME
    file, rest = io.BytesIO(), frames()
    next(rest).save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def _moments(turns: int, most_frames: int) -> tuple[FloatArray, int]:
    """The turn that each frame shows, from the first to the last, and a frame's milliseconds."""
    gaps = max(most_frames - 1, 1)
    if turns > gaps:
        return np.append(np.arange(0, turns, math.ceil(turns / gaps)), turns), _SKIPPING_TIME
    per_turn = min(gaps // max(turns, 1), _MAX_FRAMES_PER_TURN)
    return np.arange(turns * per_turn + 1) / per_turn, _TURN_TIME // per_turn


def _disc(diameter: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """The row, column and shade of each pixel of a disc."""
    down, across = np.indices((diameter, diameter)) - (diameter - 1) / 2
    cover = np.clip(0.44 * diameter + 0.5 - np.hypot(down, across), 0, 1)
    if diameter < _MIN_ROUND_DISC:
        cover[:] = 1
    shades = np.rint(cover * _SHADES).astype(np.intp)
    rows, columns = np.nonzero(shades)
    return rows, columns, shades[rows, columns] - 1


def _palette(ground: Image.Image) -> bytes:
    of_map = bytes(ground.getpalette() or ()).ljust(3 * _MAP_COLORS, b"\0")[: 3 * _MAP_COLORS]
    of_agents = [
        GROUND + np.subtract(color, GROUND) * opacity * shade / _SHADES
        for opacity in (1, _ARRIVED_OPACITY)
        for color in COLORS
        for shade in range(1, _SHADES + 1)
    ]
    return of_map + np.rint(of_agents).astype(np.uint8).tobytes()
