"""Bodies inside solids, and solids that move."""

import pytest

import fastmove as fm
from tests.collision.scenes import DT, run, stand, steps, world_of


def grown_in(art, x):
    body = stand(world_of(art, 32), x, 96, (22, 32))
    assert not body.fits((22, 60))
    body.resize((22, 60))
    return body


def tunnel(length, end="."):
    roof, floor = ".." + "#" * length + "..", ".." + "." * length + end + "."
    return " ".join(["." * len(roof), roof, floor, "#" * len(roof)])


@pytest.mark.parametrize("length", [1, 3, 20])
@pytest.mark.parametrize("vx", [0, -1])
def test_growing_in_a_tunnel_slides_out_sideways(length, vx):
    middle = 64 + 16 * length
    body, way = grown_in(tunnel(length), middle), vx or 1
    for count, _ in enumerate(steps(body, 200, vx), 1):
        assert body.feet[1] == 96
        if not body.embedded:
            break
        assert body.x == pytest.approx(middle + way * count * 128 * DT, abs=1e-4)
        assert body.on_floor
    assert body.x == middle + way * (16 * length + 11)


def test_a_dead_end_is_left_by_its_open_end():
    body = grown_in(tunnel(3, "#"), 145)
    run(body, 60)
    assert (body.feet, body.embedded) == ((53, 96), False)


def test_a_sealed_cell_crushes_until_the_body_shrinks():
    body = grown_in("... ### #.# ###", 48)
    run(body, 10, 90)
    assert (body.crushed, body.feet) == (True, (48, 96))
    body.resize((22, 32))
    assert (body.crushed, body.embedded) == (False, False)


def test_a_one_way_floor_is_no_way_out():
    body = grown_in("....... .#####. ....... -------", 112)
    run(body, 60)
    assert body.feet == (203, 96)


def test_spawning_in_the_floor_goes_up():
    body = stand(world_of("###"), 24, 1)
    assert body.embedded
    run(body, 2)
    assert (body.feet, body.embedded) == ((24, 0), False)


def test_being_built_over():
    world = world_of("... ###")
    body = stand(world, 20, 16)
    world.layers[0].set_tile((1, 0), ord("#"))
    assert body.embedded
    run(body, 20)
    assert body.feet == (10, 16)


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("dy", [-5, 5, 40])
def test_a_rider_stays_on_the_floor(one_way, dy):
    world = world_of(".")
    platform, rider = world.add_platform((0, 100, 50, 8), one_way=one_way), stand(world, 25, 100)
    for _ in range(30):
        platform.move((0, dy))
        assert run(rider, 1)
        assert rider.contacts[0].collider is platform
    assert rider.feet == (25, 100 + 30 * dy)
    assert rider.previous_position == (25, rider.y - dy)


@pytest.mark.parametrize("dy", [2, -2])
@pytest.mark.parametrize("order", [1, -1])
def test_two_platforms_carry_a_rider_once(dy, order):
    world = world_of(".")
    platforms = [world.add_platform((x, 100, 50, 8)) for x in (0, 50)][::order]
    rider = stand(world, 50, 100)
    run(rider, 1)
    for _ in range(30):
        for platform in platforms:
            platform.move((1, dy))
        run(rider, 1)
    assert rider.feet == (80, 100 + 30 * dy)


def test_a_tile_underfoot_beats_a_platform():
    world = world_of("#")
    platform, rider = world.add_platform((16, 0, 50, 8)), stand(world, 16, 0)
    run(rider, 1)
    platform.move((3, 0))
    assert rider.x == 16


def test_a_platform_pushes_and_then_crushes():
    world = world_of("...# ####")
    platform, body = world.add_platform((0, 0, 10, 16)), stand(world, 20, 16)
    platform.move((24, 0))
    assert (body.x, body.crushed) == (40, False)
    platform.move((4, 0))
    platform.move((-20, 0))
    assert (body.x, body.crushed, body.embedded) == (42, True, False)
    assert [body.crushed for _ in steps(body, 2)] == [True, False]


def test_a_one_way_platform_never_crushes():
    world = world_of("#")
    platform, rider = world.add_platform((0, 34, 16, 0), one_way=True), stand(world, 8, 34)
    platform.move((0, -10))
    assert (rider.feet[1], rider.crushed) == (32, False)


def test_a_platform_ignores_bodies_that_do_not_meet_it():
    world = fm.World()
    platform, ghost = world.add_platform((0, 0, 5, 50)), stand(world, 20, 30, collision_mask=2)
    platform.move((50, 0))
    assert (ghost.x, platform.interpolated(0.5)) == (20, (25, 0, 5, 50))


@pytest.mark.parametrize("dy", [-1, 0, 1, 3])
def test_dropping_through_a_lift(dy):
    world = fm.World()
    lift, rider = world.add_platform((0, 0, 32, 4), one_way=True), stand(world, 16, 0)
    run(rider, 1)
    assert rider.drop_through()
    for _ in steps(rider, 40):
        lift.move((0, dy))
        assert not rider.on_floor


def test_a_platform_pushes_a_floating_body_out_along_a_slope():
    world = fm.World()
    world.add_static((0, 32, 48, 16), fm.Slope(0, 1))
    press, body = world.add_platform((0, 24, 48, 4)), world.add_body((24, 32), 8, floating=True)
    press.move((0, 6))
    assert (body.position, body.embedded) == ((14, 38), False)


def test_a_body_is_crushed_for_as_long_as_a_press_moves_through_it():
    world = world_of("####")
    press, body = world.add_platform((0, -20, 64, 4)), stand(world, 32, 0)
    for _ in range(2):
        press.move((0, 1))
        run(body, 1)
        assert body.crushed
