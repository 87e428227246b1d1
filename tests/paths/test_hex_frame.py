"""Where hexes lie in the world."""

import itertools
import math
import random

import pytest

from fastmove.paths.frame import Frame, HexFrame

LAYOUTS = ["odd-r", "even-r", "odd-q", "even-q"]
CELLS = [(x, y) for y in range(4) for x in range(5)]


def regular(layout):
    """Regular hexes with sides of 10, in which a point belongs to the nearest centre."""
    size = (10 * math.sqrt(3), 20)
    return HexFrame(5, 4, size if layout.endswith("r") else size[::-1], (-7, 3), layout)


@pytest.mark.parametrize(
    ("layout", "centers", "far_corner"),
    [
        ("odd-r", [(16, 20), (64, 50)], (176, 130)),
        ("even-r", [(32, 20), (48, 50)], (176, 130)),
        ("odd-q", [(16, 20), (40, 80)], (128, 180)),
        ("even-q", [(16, 40), (40, 60)], (128, 180)),
    ],
)
def test_hexes_lie_as_in_tiled(layout, centers, far_corner):
    frame = HexFrame(5, 4, (32, 40), (0, 0), layout)
    assert [frame.center_of(cell) for cell in [(0, 0), (1, 1)]] == centers
    assert frame.far_corner == far_corner


def test_far_corner_of_squares_and_of_one_row():
    assert Frame(5, 4, (2, 3), (10, 20)).far_corner == (20, 32)
    assert HexFrame(5, 1, (2, 3), (10, 20), "odd-r").far_corner == (20, 23)
    assert HexFrame(5, 1, (2, 3), (10, 20), "even-r").far_corner == (21, 23)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_point_is_in_the_hex_with_the_nearest_centre(layout):
    frame, rng = regular(layout), random.Random(1)
    centers = {cell: frame.center_of(cell) for cell in itertools.product(range(-4, 9), repeat=2)}
    for _ in range(500):
        point = rng.uniform(-40, 100), rng.uniform(-40, 100)
        assert frame.cell_at(point) == min(centers, key=lambda c: math.dist(centers[c], point))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_rectangle_covers_the_hexes_of_its_points(layout):
    frame, rng = HexFrame(5, 4, (8, 8), (0, 0), layout), random.Random(2)
    for _ in range(60):
        x, y, width, height = (rng.randint(*span) for span in [(-9, 40)] * 2 + [(1, 14)] * 2)
        # Whole coordinates often touch a side exactly; these samples never lie on one.
        inside = {
            frame.cell_at((x + (i + 0.5) / 2, y + (j + 0.5) / 2))
            for i in range(2 * width)
            for j in range(2 * height)
        }
        found = frame.cells_in((x, y, width, height))
        assert [tuple(cell) for cell in found.tolist()] == [c for c in CELLS if c in inside]
    assert frame.cells_in((4, 4, 0, 9)).shape == (0, 2)
