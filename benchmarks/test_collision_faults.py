"""The classic faults of tile collision, measured: tunnelling, snags on seams and exact fits.

A peer's fault is a figure. Ours would be a wrong answer, so it fails.
"""

import functools
import itertools
import math

import numpy as np
import pytest

from benchmarks.boxes import FastmoveBox, MergedPymunkBox, PymunkBox, RectBox, arcade_box
from benchmarks.remote import arcade_interpreter
from benchmarks.report import Table
from benchmarks.stages import BODY_SIZE, EMPTY, GRAVITY, STEP, TILE, WALL

LOCAL_BOXES = {
    "fastmove": FastmoveBox,
    "pygame-ce `FRect` loop": RectBox,
    "pymunk, a shape per tile": PymunkBox,
    "pymunk, merged runs": MergedPymunkBox,
}
WIDTH, HEIGHT = BODY_SIZE
PULL = GRAVITY * STEP**2  # pixels per step squared
CHARGE_SPEEDS = [*range(1, 64), *(2**power for power in range(6, 21))]  # pixels a step
RUN_UPS = 64  # tried at each speed, since it matters where in a step the wall is met
WALK_SPEEDS = np.linspace(1, 6, 50).tolist()  # pixels a step
FLOOR_TILES = 32
SNAG = 0.5  # the share of its speed that a step must lose to be felt
# Sizes in tiles, by pulls: a library that backs out in fixed steps is exact only under some.
FITS = list(itertools.product([1, 2, 3], [PULL, 0.5, 1]))


@pytest.fixture
def make_box(library):
    if library in LOCAL_BOXES:
        yield LOCAL_BOXES[library]
    else:
        with arcade_interpreter() as interpreter:
            yield functools.partial(arcade_box, interpreter)


def tunnelling_speed(make_box):
    """The lowest speed that takes a box through a wall one tile thick; infinite if none does."""
    tiles = np.full((9, 1), WALL)
    box = make_box(tiles, BODY_SIZE)
    for speed in CHARGE_SPEEDS:
        for run_up in np.linspace(0, speed, RUN_UPS, endpoint=False).tolist():
            *_, (x, _) = box.track((-WIDTH / 2 - run_up, 4.5 * TILE), speed, 0, 8)
            if x > TILE:
                return speed
            assert x >= -WIDTH / 2 - 1, "the box never reached the wall"
    return math.inf


def snagged_walks(make_box):
    """How many walks along a flat floor stumble. Each starts with a drop of one tile."""
    tiles = np.full((3, FLOOR_TILES), EMPTY)
    tiles[-1] = WALL
    box = make_box(tiles, BODY_SIZE)
    snagged = 0
    for speed in WALK_SPEEDS:
        steps = int((FLOOR_TILES - 2) * TILE / speed)
        x, y = np.transpose(box.track((TILE, TILE - HEIGHT / 2), speed, PULL, steps))
        assert y[-1] + HEIGHT / 2 == pytest.approx(2 * TILE, abs=1), "the box is not on the floor"
        snagged += int(np.diff(x).min() < (1 - SNAG) * speed)
    return snagged


def shafts_passed(make_box, slack=0):
    """How many square boxes fall through a shaft of their own width, less `slack`."""
    passed = 0
    for size, pull in FITS:
        tiles = np.full((4, size + 2), WALL)
        tiles[:, 1:-1] = EMPTY
        side = size * TILE
        box = make_box(tiles, (side - slack, side - slack))
        *_, (x, y) = box.track((TILE + side / 2, -side), 0, pull, 60)
        passed += TILE < x < TILE + side and y > len(tiles) * TILE
    return passed


def corridors_passed(make_box):
    """How many square boxes walk through a corridor of their own height."""
    passed = 0
    for size, pull in FITS:
        tiles = np.full((size + 4, 20), EMPTY)
        tiles[-1] = tiles[:3, 4:8] = WALL
        side, floor = size * TILE, (size + 3) * TILE
        box = make_box(tiles, (side, side))
        *_, (x, y) = box.track((2 * TILE, floor - side / 2), 2, pull, 100)
        passed += x > 8 * TILE and 3 * TILE < y < floor
    return passed


@pytest.mark.parametrize("library", [*LOCAL_BOXES, "arcade"])
def test_faults(figures, library, make_box):
    loose_fits = shafts_passed(make_box, slack=4)
    assert loose_fits == len(FITS), "even a box with room to spare is stuck"
    speed = figures[library, "tunnelling speed"] = tunnelling_speed(make_box)
    snagged = figures[library, "snagged walks"] = snagged_walks(make_box)
    shafts = figures[library, "shafts passed"] = shafts_passed(make_box)
    corridors = figures[library, "corridors passed"] = corridors_passed(make_box)
    if library == "fastmove":
        assert (speed, snagged) == (math.inf, 0)
        assert shafts == corridors == len(FITS)


def report(figures):
    def row(library):
        speed = figures[library, "tunnelling speed"]
        return [
            library,
            f"none up to {CHARGE_SPEEDS[-1]:,}" if math.isinf(speed) else f"{speed:,}",
            f"{figures[library, 'snagged walks']} of {len(WALK_SPEEDS)}",
            f"{figures[library, 'shafts passed']} of {len(FITS)}",
            f"{figures[library, 'corridors passed']} of {len(FITS)}",
        ]

    yield Table(
        "Tunnelling, seams and exact fits",
        ["Library", "Tunnelling speed", "Walks snagged", "Shafts passed", "Corridors passed"],
        [*map(row, figures.subjects("tunnelling speed"))],
        f"The lowest speed, in pixels a step, that takes a {WIDTH}x{HEIGHT} box through a wall "
        f"{TILE} thick. A walk along {FLOOR_TILES} flat tiles snags if a step loses {SNAG:.0%} of "
        "its speed. Each shaft and corridor is exactly the size of the box, at three sizes and "
        "three strengths of gravity.",
    )
