import io

import numpy as np
import pytest
from PIL import Image

from fastmove import Crowd, Grid, draw, parse_tiles


def art(text):
    return Grid(parse_tiles(text, {".": True, "#": False}))


def color_at(picture, grid, cell):
    scale = picture.width / grid.width
    return picture.getpixel((int((cell[0] + 0.5) * scale), int((cell[1] + 0.5) * scale)))


def test_walls_are_dark_and_dearer_ground_is_darker():
    grid = Grid([[True, True, True, False]], cost=[[0.5, 2, 200, 1]])
    picture = draw(grid)
    cheap, middling, dear, wall = (sum(color_at(picture, grid, (x, 0))) for x in range(4))
    assert cheap > middling > dear > wall


def test_a_path_marks_its_own_cells_and_no_others():
    grid = art(".#...\n.#.#.\n...#.\n####.")
    path = grid.find_path((0, 0), (4, 1))
    changed = np.any(np.array(draw(grid, path)) != np.array(draw(grid)), axis=2)
    marked = changed.reshape(grid.height, 32, grid.width, 32).any(axis=(1, 3))
    assert {(x, y) for y, x in np.argwhere(marked)} == set(path)


def test_each_path_has_its_own_colour_and_starts_at_a_ring():
    grid = art("...\n...\n...")
    picture = draw(grid, grid.find_path((0, 0), (2, 0)), grid.find_path((0, 2), (2, 2)))
    first, ground, second = (color_at(picture, grid, (2, y)) for y in range(3))
    assert len({first, ground, second}) == 3
    assert color_at(picture, grid, (0, 0)) == ground


def test_no_path_draws_nothing_and_a_single_cell_draws_a_dot():
    grid = art(".#.")
    assert draw(grid, grid.find_path((0, 0), (2, 0))) == draw(grid)
    assert draw(grid, grid.find_path((0, 0), (0, 0))) != draw(grid)


@pytest.mark.parametrize(
    ("cells", "pixels"),
    [
        ((1, 1), (32, 32)),
        ((300, 100), (900, 300)),
        ((1920, 1080), (1920, 1080)),
        ((3, 32_767), (1, 2048)),
    ],
)
def test_small_grids_are_enlarged_and_large_ones_bounded(cells, pixels):
    picture = draw(Grid(np.zeros(cells[::-1], bool)))
    assert (picture.mode, picture.size) == ("RGB", pixels)


def test_a_path_lands_in_place_on_a_reduced_picture():
    grid = Grid(np.ones((300, 6000), bool))
    picture = draw(grid, grid.find_path((3000, 150), (5900, 150)))
    assert color_at(picture, grid, (4500, 150)) != color_at(picture, grid, (2900, 150))
    assert color_at(picture, grid, (4500, 150)) == color_at(picture, grid, (5900, 150))


def test_bad_arguments():
    with pytest.raises(TypeError, match="grid must be a Grid"):
        draw(np.ones((2, 2), bool))
    with pytest.raises(TypeError, match=r"or fields, not \[\(0, 0\)\]"):
        draw(art(".."), [(0, 0)])
    with pytest.raises(ValueError, match="outside the 2x1 grid"):
        draw(art(".."), art("....").find_path((0, 0), (3, 0)))


def test_a_range_and_a_field_tint_only_what_they_reach():
    grid = Grid([[True, True, False, True]])
    plain = np.array(draw(grid))
    for thing in grid.reachable((0, 0), 5), grid.flow_field((0, 0)):
        changed = (np.array(draw(grid, thing)) != plain).any(axis=2)
        assert changed[:, :64].all()
        assert not changed[:, 64:].any()


def test_a_route_is_drawn_in_the_grids_own_units():
    grid = Grid(np.ones((3, 5), dtype=bool), cell_size=(10, 4), origin=(100, -7))
    route = grid.find_route(grid.center_of((0, 1)), grid.center_of((4, 1)))
    assert draw(grid, route) == draw(grid, grid.find_path((0, 1), (4, 1)))


def test_agents_are_discs_in_the_colour_of_their_team():
    grid = Grid(np.ones((3, 6), dtype=bool), cell_size=(10, 8), origin=(100, -7))
    crowd = Crowd(grid, 6)
    places = [grid.center_of((x, 1)) for x in range(5)]
    crowd.add(places, radius=3, speed=4, team=[0, 1, 0, -1, 1])
    crowd.remove(4)
    picture = draw(crowd)
    red, blue, red_too, other, removed, ground = (color_at(picture, grid, (x, 1)) for x in range(6))
    assert (red, removed) == (red_too, ground)
    assert len({red, blue, other, ground}) == 4
    changed = (np.array(picture) != np.array(draw(grid))).any(axis=2)
    assert changed.sum() == pytest.approx(4 * np.pi * (0.3 * 32) * (0.375 * 32), rel=0.2)
    assert picture == draw(grid, crowd)


def test_held_and_stuck_agents_are_marked():
    grid = art("...#.")
    crowd = Crowd(grid, 3)
    crowd.add([(0.5, 0.5), (1.5, 0.5), (2.5, 0.5)], radius=0.4, speed=4)
    crowd.hold(1)
    crowd.send(2, (4.5, 0.5))
    crowd.update(0.001)
    plain, held, stuck = (sum(color_at(draw(crowd), grid, (x, 0))) for x in range(3))
    assert held < plain < stuck


def test_a_tiny_agent_still_shows():
    crowd = Crowd(Grid(np.ones((10, 3000), dtype=bool)), 1)
    crowd.add((1500, 5), radius=0.01, speed=1)
    assert draw(crowd) != draw(crowd.grid)


def test_a_notebook_shows_the_grid():
    grid = Grid([[True, False]])
    assert Image.open(io.BytesIO(grid._repr_png_())).tobytes() == draw(grid).tobytes()
