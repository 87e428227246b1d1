import io

import numpy as np
import pytest
from PIL import Image

from fastmove import (
    SOLID,
    Block,
    Crowd,
    Fleet,
    Grid,
    JumpMap,
    Projectiles,
    Sensor,
    TileLayer,
    World,
    Zone,
    draw,
    parse_tiles,
)
from tests.characters.jump_levels import SIZE, scene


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


def changed(picture, plain):
    return (np.array(picture) != np.array(plain)).any(axis=2)


def test_a_thin_wall_lies_on_its_border():
    grid = art("..\n..")
    plain = draw(grid)
    grid.set_step((0, 1), (1, 1), False)
    rows, columns = changed(draw(grid), plain).nonzero()
    assert (rows.min(), rows.max()) == (32, 63)
    assert 28 <= columns.min() < 32 < columns.max() <= 36


@pytest.mark.parametrize(("closed", "open_way"), [([(0, 0), (1, 0)], -1), ([(1, 0), (0, 0)], 1)])
def test_a_one_way_step_points_the_open_way(closed, open_way):
    grid = art("..")
    grid.set_step(*closed, False, both_ways=False)
    marked = changed(draw(grid), draw(art("..")))
    assert marked[16, 32 + 6 * open_way]
    assert not marked[16, 32 - 6 * open_way]


def test_a_link_and_a_paths_hop_are_dashed():
    grid = art("..#####..")
    plain = draw(grid)
    grid.set_link((1, 0), (7, 0))
    linked = draw(grid)
    walked = draw(grid, grid.find_path((0, 0), (8, 0)))
    assert 0.4 < changed(linked, plain)[16, 64:224].mean() < 0.9
    assert 0.4 < changed(walked, linked)[16, 64:224].mean() < 0.9
    assert changed(walked, linked)[16, 32:48].all()


def test_a_mask_tints_its_own_cells():
    grid = art("..#\n...")
    mask = np.array([[True, False, True], [False, True, False]])
    assert (changed(draw(grid, mask), draw(grid)) == mask.repeat(32, 0).repeat(32, 1)).all()
    with pytest.raises(ValueError, match=r"must be \(2, 3\), not \(3, 2\)"):
        draw(grid, mask.T)
    with pytest.raises(TypeError, match="must hold booleans, not float64"):
        draw(grid, np.ones((2, 3)))


def test_a_fields_tint_does_not_depend_on_its_starting_value():
    grid = art(".....")
    assert draw(grid, grid.flow_field((0, 0), values=-9)) == draw(grid, grid.flow_field((0, 0)))


@pytest.mark.parametrize("layout", ["odd-r", "even-r", "odd-q", "even-q"])
def test_hexes_are_drawn_where_the_grid_puts_them(layout, random):
    walkable = np.array([[random.random() < 0.6 for _ in range(6)] for _ in range(5)])
    walkable[2] = True
    size = (32, 64 / 3**0.5)  # in pixels
    grid = Grid(walkable, hex=layout, cell_size=size if layout.endswith("r") else size[::-1])
    picture = draw(grid)
    for _ in range(300):
        x, y = random.randrange(picture.width), random.randrange(picture.height)
        cell, *others = {grid.cell_at((x + dx, y + dy)) for dx in (-2, 3) for dy in (-2, 3)}
        if not others and cell in grid:
            assert (sum(picture.getpixel((x, y))) > 400) == grid.is_walkable(cell)
    path = grid.find_path((0, 2), (5, 2))
    marked = changed(draw(grid, path), picture)
    assert all(marked[int(y), int(x)] for x, y in map(grid.center_of, path[1:]))


def test_a_large_hex_map_is_bounded():
    assert max(draw(Grid(np.ones((3000, 40), bool), hex="odd-q")).size) <= 2048


def test_a_solid_body_is_filled():
    world = World()
    world.add_static((0, 31, 32, 1))
    world.add_static((0, 0, 1, 1))
    world.add_body((8, 16), 6)
    world.add_body((24, 16), 6, solid=True)
    picture = draw(world)
    hollow, ground, filled = (picture.getpixel((32 * x, 512)) for x in (8, 16, 24))
    assert hollow == ground != filled


@pytest.mark.parametrize(("face", "turns"), [("top", 0), ("right", 1), ("bottom", 2), ("left", 3)])
def test_a_one_way_face_has_teeth_on_the_side_that_it_blocks(face, turns):
    world = World()
    world.add_static((0, 0, 1, 1))
    world.add_static((31, 31, 1, 1))
    plain = draw(world)
    world.add_static((8, 8, 16, 16), Block(0, 0, 1, 1, one_way=face))
    rows, _ = np.rot90(changed(draw(world), plain), turns).nonzero()  # with the face on top
    assert 256 - rows.min() > 6 > rows.max() - 256


def test_a_fleet_is_discs_coloured_by_id_and_marked_if_held():
    grid = art("....")
    fleet = Fleet(grid, 9)
    fleet.add([(0, 0), (1, 0), (2, 0), (3, 0)])
    fleet.hold(2)
    fleet.remove(3)
    first, second, held, removed = (color_at(draw(fleet), grid, (x, 0)) for x in range(4))
    assert len({first, second, held, removed}) == 4
    assert sum(held) < min(sum(first), sum(second))
    assert removed == color_at(draw(grid), grid, (3, 0))
    assert draw(fleet) == draw(grid, fleet)


def test_a_plan_marks_its_own_cells_and_no_others():
    grid = art(".#...\n.#.#.\n...#.\n####.")
    fleet = Fleet(grid, 3)
    fleet.send(fleet.add([(0, 0), (4, 3)]), [(2, 1), (4, 1)])
    plan = fleet.plan()
    changed = np.any(np.array(draw(grid, plan)) != np.array(draw(grid)), axis=2)
    marked = changed.reshape(grid.height, 32, grid.width, 32).any(axis=(1, 3))
    assert {(x, y) for y, x in np.argwhere(marked)} == set(
        map(tuple, plan.cells[:, :2].reshape(-1, 2))
    )
    assert draw(grid, fleet.plan(max_work=0)) == draw(grid)
    for thing in fleet, plan:
        with pytest.raises(ValueError, match="outside the 2x1 grid"):
            draw(art(".."), thing)


def test_a_plan_is_dashed_where_it_takes_a_link():
    grid = art(".#####.")
    grid.set_link((0, 0), (6, 0))
    fleet = Fleet(grid, 1)
    fleet.send(fleet.add((0, 0)), (6, 0))
    changed = np.any(np.array(draw(grid, fleet.plan())) != np.array(draw(grid)), axis=(0, 2))
    assert 0.4 < changed[32:-32].mean() < 0.9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("costs", [[0, 0, 0], [0, 0, 1e12], [0, 1, 1e12], [1e12] * 3])
def test_free_ground_and_the_dearest_are_drawn(costs):
    grid = Grid([[True] * 3], cost=[costs])
    shades = [sum(color_at(draw(grid), grid, (x, 0))) for x in range(3)]
    assert np.array_equal(np.sign(np.diff(shades)), -np.sign(np.diff(costs)))
    assert Image.open(io.BytesIO(grid._repr_png_())).size == draw(grid).size
    fields = [grid.flow_field((0, 0), outward=outward) for outward in (False, True)]
    for thing in *fields, grid.reachable((0, 0), 1e12), grid.find_path((0, 0), (2, 0)):
        assert draw(grid, thing).tobytes() != draw(grid).tobytes()


def room():
    """10x6 tiles of 32, so that a world unit is a pixel. The last column is a wall."""
    return World(TileLayer([[0] * 9 + [1]] * 6, 32, {1: SOLID}))


def test_kinds_have_rims_and_keep_the_colour_of_their_team():
    grid = art("...")
    crowd = Crowd([grid] * 3, 3)
    crowd.add([(0.5, 0.5), (1.5, 0.5), (2.5, 0.5)], radius=0.5, speed=4, kind=[0, 1, 2])
    picture = draw(crowd)
    assert len({picture.getpixel((x, 16)) for x in (16, 48, 80)}) == 1
    assert len({picture.getpixel((x, 2)) for x in (16, 48, 80)}) == 3
    assert picture.getpixel((48, 2)) != draw(art("#.")).getpixel((16, 16))


def test_an_agent_on_a_link_is_hollow():
    grid = art(".#.")
    grid.set_link((0, 0), (2, 0), cost=10)
    crowd = Crowd(grid, 1, links=True)
    crowd.send(crowd.add((0.5, 0.5), radius=0.4, speed=1), (2.5, 0.5))
    filled = draw(crowd)
    crowd.update(1)
    assert crowd.on_link[0]
    assert draw(crowd).getpixel((16, 16)) == color_at(draw(art(".")), art("."), (0, 0))
    assert draw(crowd).getpixel((16, 6)) == filled.getpixel((16, 6)) == filled.getpixel((16, 16))


@pytest.mark.parametrize(
    "shape",
    [
        {"rect": (60, 60, 80, 80)},
        {"center": (100, 100), "radius": 40},
        {"polygon": [(60, 60), (140, 60), (100, 140)]},
    ],
    ids=["rect", "circle", "polygon"],
)
def test_a_zone_is_bold_if_occupied_and_grey_if_disabled(shape):
    world = room()
    sensor = Sensor([Zone("pit", **shape)], world.add_body((100, 100), 8))
    plain, empty = draw(world), draw(world, sensor)
    for pixels in changed(empty, plain).nonzero():
        assert (pixels.min(), pixels.max()) == pytest.approx((60, 140), abs=2)
    sensor.update()
    occupied = draw(world, sensor)
    sensor.enabled = False
    disabled = draw(world, sensor)
    assert changed(occupied, plain).sum() > 2 * changed(empty, plain).sum()
    assert (changed(disabled, plain) == changed(empty, plain)).all()
    assert np.ptp(disabled.getpixel((100, 60))) < 20 < np.ptp(empty.getpixel((100, 60)))


def test_a_live_shot_has_a_tail_and_its_hit_is_marked():
    world = room()
    pool, plain = Projectiles(world, 3, radius=6), draw(world)
    pool.fire((100, 80), (400, 0))
    rows, columns = changed(draw(world, pool), plain).nonzero()
    assert (rows.min(), rows.max()) == pytest.approx((74, 86), abs=1)
    assert (columns.min(), columns.max()) == pytest.approx((80, 106), abs=1)
    hits = pool.update(1)
    assert draw(world, pool) == plain
    rows, columns = changed(draw(world, hits), plain).nonzero()
    assert rows.mean() == pytest.approx(80, abs=1)
    assert (columns.min(), columns.max()) == pytest.approx((272, 293), abs=1)
    assert draw(world, pool.update(1)) == plain
    rays = world.raycasts([(100, 80)], [[(400, 80), (100, 20)]])
    assert draw(world, rays) == draw(world, hits)
    assert draw(world, world.raycast((100, 80), (400, 80))) == draw(world, hits)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("speed", [0, 1e308, np.inf, np.nan])
def test_a_shot_of_no_size_shows_at_any_speed(speed):
    pool = Projectiles(room(), 1)
    pool.fire((100, 80), (0, 0))
    pool.velocities[:] = speed
    assert changed(draw(pool.world, pool), draw(pool.world))[80, 100]


def test_things_far_off_the_picture_leave_it_alone():
    world, far = room(), (1e7, -1e7)
    sensor = Sensor([Zone("far", center=far, radius=1e6)], world.add_body((100, 100), 8))
    pool = Projectiles(world, 1, radius=1e6)
    pool.fire(far, (1, 0))
    assert draw(world, sensor, pool) == draw(world)


def test_a_world_and_its_grid_place_things_alike():
    world = World(TileLayer([[0] * 10] * 6, 16, {1: SOLID}, origin=(-40, 8)))
    crowd = Crowd(world.grid(), 1, world=world)
    crowd.add((0, 50), radius=6, speed=1)
    pool = Projectiles(world, 1, radius=2)
    pool.fire((60, 30), (5, 5))
    things = crowd, pool, Sensor([Zone("pit", rect=(20, 60, 30, 20))], crowd)
    assert draw(world, *things) == draw(world.grid(), *things) != draw(world)
    with pytest.raises(TypeError, match="sensors, projectiles, hits and routes only"):
        draw(world, world.grid().flow_field((0, 0)))


@pytest.mark.parametrize("loop", [False, True])
def test_a_platform_shows_its_path_until_that_ends(loop):
    world = room()
    lift = world.add_platform((24, 36, 32, 8))
    plain = draw(world)
    lift.follow([(40, 40), (140, 40), (140, 140)], speed=50, loop=loop)
    marked = changed(draw(world), plain)
    assert (marked[40, 90], marked[90, 140], marked[90, 90]) == (True, True, loop)
    lift.move((0, 0))
    assert draw(world) == plain


def test_an_open_door_is_only_an_outline():
    world = room()
    plain, door = draw(world), world.add_static((64, 64, 32, 32))
    assert changed(draw(world), plain)[80, 80]
    door.collision_layer = 0
    marked = changed(draw(world), plain)
    assert (marked[80, 80], marked[80, 64]) == (False, True)


def marks_of(jumps):
    return changed(draw(jumps.world, jumps), draw(jumps.world))


def test_a_jump_map_shows_floors_and_ladders():
    marked = marks_of(JumpMap(scene(".H...*6 #####").world, SIZE))
    assert marked[13 * 32, 16:144].all()
    assert marked[8 * 32 : 12 * 32, 46:50].all()
    assert not marked[: 4 * 32].any()


def test_a_jump_map_shows_one_real_move_each_way_between_floors():
    jumps = JumpMap(scene("###....###").world, SIZE)
    assert len(jumps.moves) > 10
    over_gap = marks_of(jumps)[:, 130:190]
    strokes = (np.diff(over_gap.astype(int), axis=0) == 1).sum(axis=0)
    assert strokes.min() >= 1
    assert np.median(strokes) <= 2
    graph = jumps._current().graph
    x, y = graph.trace(graph.table()[:, 2].argmin()).astype(int).T
    assert y.min() < 7 * 32 - 10, "it is an arc"
    assert marks_of(jumps)[y, x].all()


def test_a_move_is_left_out_if_two_quicker_ones_lead_to_its_floor():
    jumps = JumpMap(scene("##..###..##").world, SIZE)
    assert (np.ptp(jumps.moves[:, :, 0], axis=1) > 6 * 32).any(), "it can leap over the island"
    marked = marks_of(jumps)[: 7 * 32 - 6]
    assert marked[:, 96].any()
    assert marked[:, 256].any()
    assert not marked[:, 176].any()


def test_a_jump_map_is_drawn_as_its_world_is_now():
    world = scene("##............##").world
    jumps = JumpMap(world, SIZE)
    assert not marks_of(jumps)[:, 96:-96].any()
    island = world.add_static((240, 224, 32, 32))
    assert marks_of(jumps)[:, 96:-96].any(axis=0).all()
    assert draw(world, jumps) == draw(world, JumpMap(world, SIZE))
    island.remove()
    assert not marks_of(jumps)[:, 96:-96].any()


def test_what_a_jump_map_avoids_is_outlined_even_with_no_floor():
    world = scene("......").world
    assert not marks_of(JumpMap(world, SIZE)).any()
    for zone in (60, 60, 80, 80), Zone("fire", center=(100, 100), radius=40):
        for pixels in marks_of(JumpMap(world, SIZE, avoid=[zone])).nonzero():
            assert (pixels.min(), pixels.max()) == pytest.approx((57, 143), abs=2)


def test_a_jump_route_runs_from_a_ring_to_a_dot():
    world, start, goal, *_ = scene("S......G ##....##")
    jumps, plain = JumpMap(world, SIZE), draw(world)
    route = jumps.find_route(start, goal)
    picture = draw(world, route)
    x, y = route.points.astype(int).T
    assert changed(picture, plain)[y, x][x > 40].all()
    assert picture.getpixel(start) == plain.getpixel((0, 0)) != picture.getpixel(goal)
    assert draw(world, jumps.find_route(start, (128, 0))) == plain
    assert (np.array(draw(world.grid(), route))[y, x] == np.array(picture)[y, x]).all()


def test_a_jump_above_its_world_is_not_cut_off():
    world = World()
    world.add_static((0, 160, 600, 16))
    route = JumpMap(world, 16, avoid=[(240, 150, 48, 10)]).find_route((40, 160), (500, 160))
    bare, drawn = draw(world), draw(world, route)
    assert drawn.height / drawn.width >= (176 - route.points[:, 1].min()) / 601
    assert drawn.height > bare.height
