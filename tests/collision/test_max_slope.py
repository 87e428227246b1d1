"""A slope of exactly `max_slope` is walked, however the two were rounded."""

import math

import pytest

import fastmove as fm
from tests.collision.scenes import DT, run, stand

tiles = pytest.mark.parametrize("tile", [16, 24.7, 0.1, 0.7])
slopes = pytest.mark.parametrize("degrees", [10, 30, 45, 60, 80])


def climber(tile, degrees, max_degrees):
    """A body halfway up a ramp of one tile."""
    height = tile * math.tan(math.radians(degrees))
    layer = fm.TileLayer([[1]], (tile, height), {1: fm.Slope(0, 1)}, origin=(3 * tile, 0))
    max_slope = math.tan(math.radians(max_degrees))
    size, feet = tile / 4, height * 0.499
    body = stand(fm.World(layer), 3.375 * tile, feet, size, step_height=0, max_slope=max_slope)
    run(body, 5, gravity=60 * tile)
    return body


@tiles
@slopes
@pytest.mark.parametrize("shortfall", [0, 0.01])
def test_max_slope_from_an_angle(tile, degrees, shortfall):
    body = climber(tile, degrees, degrees - shortfall)
    assert run(body, 10, tile, 60 * tile) == (shortfall == 0)


def test_a_square_tile_is_45_degrees():
    world = fm.World(fm.TileLayer([[0, 1], [2, 2]], 32, {1: fm.Slope(0, 1), 2: fm.SOLID}))
    body = stand(world, 16, 32, max_slope=math.tan(math.radians(45)))
    assert run(body, 30, 60)
    assert body.feet == (46, 12)


@pytest.mark.parametrize("tile", [16, 1, 0.1])
def test_a_jump_up_a_slope_of_max_slope_is_as_fast_as_up_any_other(tile):
    speeds = set()
    for max_degrees in 60, 70:
        hero = fm.Platformer(
            climber(tile, 60, max_degrees), fm.PlatformerTuning().scaled(tile / 32)
        )
        for number in range(7):
            hero.update(DT, move=1, jump_held=number == 6)
        assert hero.jumped
        speeds.add(hero.body.vy)
    assert len(speeds) == 1
