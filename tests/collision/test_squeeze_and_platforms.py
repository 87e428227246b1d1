"""Bodies inside solids, and solids that move."""

import numpy as np
import pytest

import fastmove as fm
from fastmove._base.state import packed
from tests.collision.scenes import DT, duplicates, near, run, stand, steps, world_of, world_with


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


def pressed():
    """A body that has made a move with a press 4 deep in it. A lone brick lies far away."""
    world = world_of("####" + "." * 60 + "#")
    press, body = world.add_platform((0, -24, 64, 8)), stand(world, 32, 0)
    press.move((0, 4))
    run(body, 1)
    return world, press, body


@pytest.mark.parametrize("dy", [0, 0.25])
@pytest.mark.parametrize("edit", ["none", "tile", "static"])
def test_a_pressed_body_is_crushed_until_it_is_free(edit, dy):
    world, press, body = pressed()
    for count in range(30):
        if edit == "tile":
            world.layers[0].set_tile((64, 0), ord(".#"[count % 2]))
        elif edit == "static":
            world.add_static((5000, 0, 8, 8))
        assert body.crushed == body.embedded == (body.feet[1] > press.rect[1])
        if not body.crushed:
            break
        press.move((0, dy))
        run(body, 1)
    assert 10 < count < 29


@pytest.mark.parametrize("release", ["remove", "retreat", "shrink", "teleport"])
def test_a_pressed_body_that_is_let_go_is_not_crushed(release):
    _, press, body = pressed()
    {
        "remove": press.remove,
        "retreat": lambda: press.move((0, -20)),
        "shrink": lambda: body.resize(2),
        "teleport": lambda: body.teleport((200, 0)),
    }[release]()
    assert not body.crushed


@duplicates
def test_a_saved_body_is_still_crushed(duplicate):
    body = duplicate(pressed()[2])
    assert [body.crushed for _ in steps(body, 3)] == [True] * 3


@pytest.mark.parametrize("is_inside", [False, True])
def test_a_crushed_body_from_format_2_stays_so_until_it_is_free(is_inside):
    world, press, _ = pressed()
    if not is_inside:
        press.move((900, 0))
    fields = world._fields()
    del fields["bodies"][0]["push_failure"]
    fields["bodies"][0] |= {"push_failed": packed(np.array([False]))}
    fields["bodies"][0] |= {"crushed": packed(np.array([True]))}
    loaded = fm.World.__new__(fm.World)
    loaded.__setstate__(fields | {"format": 2})
    (body,) = loaded._bodies()
    assert body.crushed
    assert [body.crushed for _ in steps(body, 2)] == [is_inside] * 2
    loaded.platforms[0].remove()
    assert not body.crushed


def test_a_far_edit_does_not_hide_a_jam():
    world = world_of("...# ####")
    platform = world.add_platform((0, 0, 10, 16))
    stand(world, 30, 16, solid=True)
    last = stand(world, 42, 16, solid=True)
    platform.move((15, 0))
    run(last, 1)
    world.add_static((5000, 0, 8, 8))
    assert (last.crushed, last.embedded) == (True, False)


def test_a_platform_that_closes_the_way_out_from_afar_crushes():
    body = grown_in(tunnel(3, "#"), 145)
    door = body.world.add_platform((32, -200, 32, 96))
    assert not body.crushed
    door.move((0, 200))
    assert body.crushed


@pytest.mark.parametrize("reads", [False, True])
def test_a_grown_body_remembers_its_size_whether_or_not_it_is_read(reads):
    body = grown_in(tunnel(9), 208)
    for mark in ".#":
        body.world.layers[0].set_tile((6, 1), ord(mark))
        assert not reads or body.embedded == (mark == "#")
    run(body, 100)
    assert body.feet == (363, 96)


@pytest.mark.parametrize("reads", [False, True])
def test_a_crate_that_is_pushed_out_of_a_wall_moves_freely_at_once(reads):
    world = world_with((0, 0, 10, 2))
    crate = world.add_body((12, 8), 16, pushable=True, floating=True)
    assert world.add_body((15, -4), 8, solid=True, floating=True).shift((0, 4))
    assert not (reads and crate.embedded)
    crate.velocity = 5, 0
    crate.move_and_slide(1)
    assert crate.position == (17, 12)


@pytest.mark.parametrize("far_lift", [0, 50])
@pytest.mark.parametrize(("lifted", "x"), [(False, 25), (True, 28)])
def test_a_rider_off_its_platform_is_carried_only_if_another_holds_it_up(far_lift, lifted, x):
    world = fm.World()
    platform, rider = world.add_platform((0, 0, 50, 8)), stand(world, 25, 0)
    if lifted:
        world.add_platform((0, -10, 50, 2), one_way=True)
    world.add_platform((5000, 0, 50, 8)).move((0, -far_lift))
    run(rider, 1)
    rider.shift((0, -10))
    platform.move((3, 0))
    assert rider.x == x


@pytest.mark.parametrize("solid", [False, True])
def test_a_shift_is_not_inherited_as_a_platform_s_speed(solid):
    world = fm.World()
    platform, body = world.add_platform((0, 0, 200, 8)), stand(world, 50, 0, solid=solid)
    hero = fm.Platformer(body, fm.PlatformerTuning(inherit_speed=True))
    hero.update(DT)
    body.shift((20, 0))
    platform.move((1, 0))
    for _ in range(11):
        hero.update(DT, jump_held=True)
    assert body.x == near(81)
