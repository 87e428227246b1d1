"""Moves with known answers."""

import math

import numpy as np
import pytest

import fastmove as fm
from tests.collision.scenes import DT, layer_of, rates, run, stand, steps, world_of, world_with

RAMP = "........ ........ .../#### ########"  # from a floor at y 48 to one at y 32


@pytest.fixture
def ledge():
    rows = ["." * 20, "." * 9 + "---" + "." * 8, "." * 20, "." * 20, "#" * 20]
    return world_of(" ".join(rows), origin=(0, 100))


def test_falling_in_from_outside(ledge):
    body = ledge.add_body((40, 40), (12, 16))
    run(body, 60)
    assert (body.position, body.on_floor, body.floor_normal) == ((40, 156), True, (0, -1))


def test_a_jump_through_a_one_way(ledge):
    body = ledge.add_body((168, 156), (12, 16))
    body.vy = -380
    run(body, 60)
    assert (body.y, body.on_floor) == (108, True)


def test_a_jump_that_falls_short_of_a_one_way(ledge):
    body = ledge.add_body((168, 156), (12, 16))
    body.vy = -342.5
    trace = [(body.feet[1], body.on_floor) for _ in steps(body, 60)]
    assert min(trace)[0] == pytest.approx(118, abs=0.1)
    assert {feet for feet, on_floor in trace if on_floor} == {164}


def test_a_head_bump_names_the_nearer_block_first():
    world = world_of("### ... ...")
    body = world.add_body((33, 30), (12, 16))
    body.vy = -600
    body.move_and_slide(DT)
    [layer] = world.layers
    assert (body.on_ceiling, body.y, body.vy) == (True, 24, 0)
    expected = [fm.Contact(layer, (x, 0), ord("#"), (0, 1)) for x in (2, 1)]
    assert body.contacts == expected
    layer.set_tile((2, 0), 0)
    assert body.contacts == expected


@pytest.mark.parametrize("floor", ["#", "-"])
@pytest.mark.parametrize("speed", [1e6, 1e9, 1e300])
def test_no_speed_tunnels(floor, speed):
    body = world_of(f". . {floor} .").add_body((8, -5000), (12, 16))
    body.vy = speed
    body.move_and_slide(DT)
    assert (body.feet, body.on_floor) == ((8, 32), True)


def test_the_edge_of_the_coordinates_stops_a_body():
    body = world_of("#", tile=0.01).add_body((50, 50), 1)
    body.velocity = 3e9, -1e9
    body.move_and_slide(DT)
    assert (body.x, body.velocity, body.on_wall) == (2**24, (0, -1e9), False)


def test_a_long_move_follows_the_straight_line():
    body = world_of("..... ..... ..#.. ..... .....").add_body((0, 0), 16, anchor="topleft")
    body.velocity = 64, 64
    body.move_and_slide(1)
    assert body.contacts[0].cell == (2, 2)


@pytest.mark.parametrize("tile", [8, 0.1, 0.7])
@pytest.mark.parametrize("column", [1, 2, 7, 333, 498])
def test_a_body_as_wide_as_a_shaft_falls_through(tile, column):
    world = world_of("#" * column + "...#", tile)
    body = stand(world, (column + 1.5) * tile, 0, (3 * tile, tile))
    run(body, 30)
    assert body.y > 2 * tile


def test_touching_only_a_corner_is_no_contact():
    body = world_of(".. .#").add_body((0, 0), 16, anchor="topleft")
    run(body, 5)
    assert (body.y > 8, body.contacts) == (True, [])


@pytest.mark.parametrize("tile", [0.1, 1, 16])
@pytest.mark.parametrize("offset", [0, 1e6, -1e6])
def test_no_seam_snags(tile, offset):
    world = world_of("#" * 502, tile, origin=(offset, offset))
    body = stand(world, offset + tile, offset, (0.75 * tile, tile))
    assert run(body, 1000, vx=30 * tile, gravity=75 * tile)
    assert body.x == pytest.approx(offset + 501 * tile, abs=1e-4)


def test_a_static_level_with_tiles_of_a_tenth_is_no_kerb():
    world = world_of(". " * 33 + "#", 0.1)
    world.add_static((0.1, 3.3, 1, 1))
    assert run(stand(world, 1, 3.3, 0.05), 60, vx=-0.95, gravity=10)


def test_a_wide_body_stands_on_one_tile():
    assert run(stand(world_of(".#."), 24, 0, (48, 16)), 5)


def test_left_mirrors_right():
    world = world_of(".")
    bodies = [world.add_body((-50 * way, 0), 1) for way in (1, -1)]
    for way, body in zip((1, -1), bodies, strict=True):
        run(body, 1000, vx=6 * way, gravity=0)
    assert bodies[0].x == -bodies[1].x == pytest.approx(50, abs=1e-4)


@pytest.mark.parametrize(
    ("start", "vx", "end"), [((24, 48), 90, (84, 32)), ((84, 32), -90, (24, 48))]
)
def test_up_and_down_a_ramp(start, vx, end):
    body = stand(world_of(RAMP), *start)
    assert run(body, 40, vx)
    assert body.feet == end


@pytest.mark.parametrize("width", [1, 12, 40])
@pytest.mark.parametrize("vx", [90, -90, 900, -4500])
def test_crests_valleys_and_shallow_ramps(width, vx):
    world = world_of("....../L.............. ...../##L/L.abcd...... " + "#" * 22)
    body = stand(world, 176 - math.copysign(150, vx), 32, (width, 16))
    assert run(body, 18_000 // abs(vx), vx)
    assert body.feet == (176 + math.copysign(150, vx), 32)


def test_a_ramp_under_a_ceiling():
    body = stand(world_of("######## ######## .../#### ########"), 24, 48, 12)
    run(body, 40, 90)
    assert (body.feet, body.on_wall) == ((46, 44), True)


def test_the_tall_side_of_a_ramp_is_a_wall():
    body = stand(world_of("..... ..... ...L. #####"), 24, 48)
    run(body, 40, 90)
    assert (body.x, body.contacts[0].normal) == (42, (-1, 0))


def test_no_idle_sliding():
    body = stand(world_of(RAMP), 50, 0)
    run(body, 30)
    assert run(body, 600)
    assert body.feet == (50, 40)
    assert body.floor_normal == pytest.approx((-(0.5**0.5), -(0.5**0.5)))


@pytest.mark.parametrize(("vy", "feet", "lands"), [(-60, 43, True), (-240, 42, False)])
def test_a_ramp_s_lift_counts_towards_a_jump_uphill(vy, feet, lands):
    body = stand(world_of(RAMP), 44, 46)
    body.velocity = 180, vy
    body.move_and_slide(DT)
    assert (body.feet, body.velocity) == ((47, feet), (180, 0 if lands else vy))
    assert (body.on_wall, body.on_floor, bool(body.contacts)) == (False, lands, lands)


@pytest.mark.parametrize("vx", [90, 180])
def test_with_no_step_height_any_lip_is_a_wall(vx):
    body = stand(world_of("...k. #####"), 24, 16, step_height=0)
    run(body, 40, vx)
    assert (body.feet, body.on_wall) == ((42, 16), True)


def test_with_no_step_height_any_drop_is_a_fall():
    body = stand(world_of("k.... #####"), 21, 14, step_height=0)
    assert run(body, 1)
    assert not run(body, 1, 90)


def test_a_ceiling_slope_lowers_a_body():
    body = world_of(".v# ... ...").add_body((8, 8), (12, 16))
    run(body, 20, 90, gravity=0)
    assert (body.position, body.on_wall) == ((38, 24), False)


def test_a_one_way_ramp_is_climbed_from_its_foot_and_passed_from_behind():
    world = world_of("...u-- ..u... ######")
    climber, passer = stand(world, 8, 32), stand(world, 80, 32)
    assert run(climber, 48, 90)
    assert run(passer, 48, -90)
    assert (climber.feet, passer.feet) == ((80, 0), (8, 32))


def test_a_one_way_ramp_has_no_hidden_ledge():
    body = stand(world_of("...u-- ..u... ######"), 50, 15)
    run(body, 30)
    assert body.feet == (50, 32)


def test_dropping_through():
    world = world_of("--# --. ###")
    free, held = stand(world, 8, 0), stand(world, 30, 0)
    assert (free.drop_through(), held.drop_through()) == (True, False)
    run(free, 30)
    assert run(held, 30)
    assert (free.feet, held.feet) == ((8, 16), (30, 0))


@pytest.mark.parametrize("vx", [0, 60, -60])
def test_dropping_through_a_slope(vx):
    body = stand(world_of(".....u. ....u.. ...u... ..u.... ....... #######"), 70, 20)
    assert body.drop_through()
    run(body, 30, vx)
    assert body.feet[1] == 80


def test_a_ladder_blocks_nothing_and_its_top_is_a_floor():
    world = world_of("... .H. .H. .H. ###")
    top, inside = stand(world, 24, 0), stand(world, 24, 20)
    run(top, 30), run(inside, 30)
    assert (top.feet[1], top.above_ladder, top.on_ladder) == (16, True, False)
    assert (inside.feet[1], inside.above_ladder, inside.on_ladder) == (64, False, True)
    assert top.drop_through()
    assert top.on_ladder


@pytest.mark.parametrize("velocity", [(60, 0), (0, 60), (60, 60), (60, -60), (120, -60), (5, 90)])
@pytest.mark.parametrize("width", [16, 128, 4])
def test_a_floating_body_keeps_the_part_of_its_move_along_a_slope(velocity, width):
    tiles = np.add.outer(np.arange(120), np.arange(120)).clip(118, 120)
    world = fm.World(fm.TileLayer(tiles, (width, 16), {119: fm.Slope(0, 1), 120: fm.SOLID}))
    body = world.add_body((60 * width - 1, 60 * 16 - 1), 2, floating=True)
    along = np.array([width, -16]) / math.hypot(width, 16)
    normal = np.array([-16, -width]) / math.hypot(width, 16)
    start, pressing = body.position, np.dot(velocity, normal) < -1e-9
    for _ in range(60):
        body.velocity = velocity
        body.move_and_slide(DT)
    expected = along * np.dot(velocity, along) if pressing else velocity
    assert np.subtract(body.position, start) == pytest.approx(expected, abs=2)
    assert (body.velocity, body.on_wall) == (velocity, pressing)
    assert not pressing or body.contacts[0].normal == pytest.approx(normal)


@rates
@pytest.mark.parametrize("ceiling", [-40, -41])
def test_a_hero_keeps_its_speed_between_two_slopes(hz, ceiling):
    world = world_with(
        ((0, 0, 400, 400), fm.Slope(0, 1)), ((0, ceiling, 400, 400), fm.Slope(1, 0, ceiling=True))
    )
    hero = fm.TopDown(world.add_body((190, 190), 20), 120)
    for _ in range(hz):
        hero.update(1 / hz, (1, -1))
    assert (hero.body.x - hero.body.y) / 2**0.5 == pytest.approx(120, abs=1e-3)


@pytest.mark.parametrize("tiled", [False, True])
@pytest.mark.parametrize("width", [16, 32, 8, 24])
@pytest.mark.parametrize("rises", [False, True])
def test_a_passage_between_slopes_takes_only_the_move_across_it(random, tiled, width, rises):
    floor, ceiling = fm.Slope(not rises, rises), fm.Slope(rises, not rises, ceiling=True)
    if tiled:
        tiles = np.add.outer(np.arange(60), np.arange(60))[:, :: 1 if rises else -1].clip(56, 60)
        shapes = {56: fm.SOLID, 57: ceiling, 59: floor, 60: fm.SOLID}
        world = fm.World(fm.TileLayer(tiles, (width, 16), shapes))
    else:
        world = world_with(((0, 0, 60 * width, 960), floor), ((0, -32, 60 * width, 960), ceiling))
    heading = math.atan2(-16 if rises else 16, width)
    along = np.array([math.cos(heading), math.sin(heading)])
    for _ in range(60):
        # Only at 45 degrees do the lattice points of an exact fit line up.
        slack = random.choice([0 if width == 16 else 0.001, 0.01, 1, 5])
        body = world.add_body((30 * width, 464), (width, 16 - slack), floating=True)
        angle = heading + random.choice([0, math.pi]) + random.choice([0, random.uniform(-1, 1)])
        velocity = np.multiply((math.cos(angle), math.sin(angle)), 240)
        start, count = body.position, random.choice([1, 7, 30, 60, 240])
        for _ in range(count):
            body.velocity = velocity
            body.move_and_slide(1 / count)
        travel = np.subtract(body.position, start) @ along
        assert travel == pytest.approx(velocity @ along, abs=1e-3), (slack, velocity, count)


def test_dropping_off_a_flat_ledge_lands_on_the_ramp_below():
    body = stand(world_of("- . u"), 2, 0)
    assert body.drop_through()
    run(body, 30)
    assert body.feet == (2, 40)


def test_bounded_edges():
    body = world_of("... ...", bounded=("left", "bottom")).add_body((24, 8), 8)
    run(body, 60, -90)
    assert body.position == (4, 28)
    assert {contact[:3] for contact in body.contacts} == {(None, None, None)}
    run(body, 60, 90)
    assert body.x == 94


def test_layers_have_their_own_grids_and_bits():
    water = layer_of("..#", 10, origin=(3, 0), collision_layer=2)
    world = fm.World([layer_of("...#", name="walls"), water, fm.TileLayer([[1]], 0.01, {})])
    walker, boat = (world.add_body((5, 5), 4, collision_mask=mask) for mask in (fm.ALL, 1))
    run(walker, 60, 90, gravity=0), run(boat, 60, 90, gravity=0)
    assert (walker.x, walker.contacts[0].collider) == (21, water)
    assert (boat.x, boat.contacts[0].collider) == (46, world.layer("walls"))


def test_ids_ranges_and_exceptions():
    shapes = {range(-5, 10**12): fm.SOLID, 7: None, 8: fm.ONE_WAY}
    world = fm.World(fm.TileLayer([[0, 7, 8, 9, -6, 10**11]], 1, shapes))
    assert world.grid().to_array().tolist() == [[False, True, True, False, True, False]]


def test_a_step_of_no_time_changes_nothing():
    body = stand(world_of("#"), 8, 0)
    run(body, 1)
    body.vy = -50
    body.move_and_slide(0)
    assert (body.on_floor, body.feet, body.vy) == (True, (8, 0), -50)


def test_would_collide_and_shift():
    body = stand(world_of("..# ... --."), 8, 32)
    assert [body.would_collide(offset) for offset in [(0, 1), (30, 0), (0, -99)]] == [
        True,
        False,
        False,
    ]
    assert body.would_collide((0, -9), after=(30, 0))
    assert body.shift((30, 0))
    assert not body.shift((0, -9))
    assert (body.feet, body.velocity) == ((38, 32), (0, 0))
    assert np.array_equal(body.interpolated(0), (8, 24))
