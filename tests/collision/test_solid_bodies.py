"""Bodies that block, push and ride each other, with one outcome at any rate and in any order."""

from itertools import permutations

import numpy as np
import pytest

import fastmove as fm
from tests.collision.scenes import DT, HERO, near, rates, stand, world_of


def orders(count):
    return pytest.mark.parametrize("order", list(permutations(range(count))), ids=str)


def yard(art="#" * 60):
    """Tiles of 32, with a floor at y 0 and the edge of column 20 at x 100."""
    return world_of(art, 32, origin=(-540, 0))


def hero_at(world, x, feet=0):
    return stand(world, x, feet, HERO, solid=True)


def crates_at(world, *places):
    return [stand(world, *place, 32, pushable=True) for place in places]


def play(bodies, speeds, seconds, hz=60, order=None):
    """The first bodies walk at `speeds`, and the rest stand. Returns everyone's feet."""
    for _ in range(round(seconds * hz)):
        for index in order or range(len(bodies)):
            body = bodies[index]
            body.velocity = speeds[index] if index < len(speeds) else 0, body.vy + 2300 / hz
            body.move_and_slide(1 / hz)
    return [body.feet for body in bodies]


def settled(*bodies):
    play(bodies, [], 2 * DT)
    return bodies


def places(*points):
    return [near(*point) for point in points]


@rates
@orders(4)
def test_a_row_of_crates_is_pushed_as_far_as_a_wall(hz, order):
    world = yard()
    bodies = settled(hero_at(world, 0), *crates_at(world, (50, 0), (100, 0), (50, -32)))
    world.add_static((200, -200, 32, 200))
    assert play(bodies, [120], 1, hz, order) == places((120, 0), (147, 0), (179, 0), (147, -32))
    assert [crate.vx for crate in bodies[1:]] == [0] * 3
    assert play(bodies, [120], 1, hz, order) == places((125, 0), (152, 0), (184, 0), (152, -32))
    assert (bodies[0].on_wall, bodies[0].touched) == (True, bodies[1])


@rates
@orders(4)
def test_a_stack_is_pushed_up_a_ramp(hz, order):
    world = yard()
    world.add_static((100, -64, 128, 64), fm.Slope(0, 1))
    stack = *crates_at(world, (50, 0), (50, -32)), stand(world, 50, -64, 32, solid=True)
    feet = play(settled(hero_at(world, 0), *stack), [120], 1, hz, order)
    assert feet == places((120, -15.5), (147, -31.5), (147, -63.5), (147, -95.5))


@rates
@orders(3)
def test_a_stack_jams_under_a_roof_uncrushed(hz, order):
    world = yard()
    world.add_static((100, -128, 128, 128), fm.Slope(0, 1))
    world.add_static((0, -100, 300, 10))
    bodies = settled(hero_at(world, 0), *crates_at(world, (50, 0), (50, -32)))
    assert play(bodies, [120], 2, hz, order) == places((83, 0), (110, -26), (110, -58))
    assert not any(body.crushed or body.embedded for body in bodies)


@rates
@orders(2)
def test_a_crate_fills_a_hole_and_is_walked_over(hz, order):
    world = yard("#" * 20 + "." + "#" * 20 + " " + "#" * 41)
    bodies = settled(hero_at(world, 0), *crates_at(world, (50, 0)))
    hero, crate = play(bodies, [120], 2, hz, order)
    assert (hero[0] > 200, hero[1], crate) == (True, near(0), near(116, 32))


def loaded_lift():
    world = world_of(".", 32)
    lift, crates = world.add_platform((0, 0, 96, 8)), crates_at(world, (30, 0), (62, 0), (46, -32))
    return world, lift, settled(*crates, stand(world, 46, -64, 32, solid=True))


@rates
@orders(4)
@pytest.mark.parametrize("offset", [(60, -90), (-600, 900)])
def test_a_lift_carries_a_pile(hz, order, offset):
    _, lift, bodies = loaded_lift()
    ends = [np.add(body.feet, offset) for body in bodies]
    for _ in range(hz):
        lift.move(np.divide(offset, hz))
        feet = play(bodies, [], 1 / hz, hz, order)
    assert feet == places(*ends)


@rates
@orders(4)
def test_a_lift_crushes_a_whole_pile_against_a_roof(hz, order):
    world, lift, bodies = loaded_lift()
    world.add_static((0, -120, 96, 10))
    while lift.rect[1] >= -14:
        assert not any(body.crushed for body in bodies)
        lift.move((0, -90 / hz))
        play(bodies, [], 1 / hz, hz, order)
    assert [body.crushed for body in bodies] == [True] * 4


@rates
@orders(2)
def test_a_hero_walks_on_a_body_that_walks_up_a_ramp(hz, order):
    world = yard()
    world.add_static((50, -16, 32, 16), fm.Slope(0, 1))
    world.add_static((82, -16, 300, 16))
    bodies = settled(stand(world, 0, 0, 32, solid=True), hero_at(world, 0, -32))
    assert play(bodies, [60, 6], 2.5, hz, order) == places((150, -16), (165, -48))


@rates
@orders(2)
def test_bodies_that_overlap_ignore_each_other_until_apart(hz, order):
    world = yard()
    hero, other = bodies = settled(hero_at(world, 0), hero_at(world, 10))
    assert (hero.touched, other.touched, hero.embedded) == (other, hero, False)
    assert play(bodies, [120], 0.5, hz, order) == places((60, 0), (10, 0))
    assert (hero.touched, other.touched) == (None, None)
    assert play(bodies, [-120], 0.5, hz, order) == places((32, 0), (10, 0))


@rates
@orders(3)
def test_a_floating_body_pushes_downwards(hz, order):
    world = world_of(".", 32)
    bodies = [
        world.add_body((0, y), 16, floating=True, solid=True, pushable=y == 40)
        for y in (0, 40, 100)
    ]
    for _ in range(hz):
        bodies[0].vy = 120
        for index in order:
            bodies[index].move_and_slide(1 / hz)
    assert [body.y for body in bodies] == near(68, 84, 100)


def test_a_floating_body_is_no_rider():
    world = fm.World()
    south, north = (world.add_body((0, y), 8, solid=True, floating=True) for y in (0, -20))
    for body, vy in (north, 50), (south, -5), (south, 5):
        body.velocity = 0, vy
        body.move_and_slide(1)
    assert (south.position, north.position) == ((0, 5), (0, -8))


def test_a_falling_body_does_not_push_downwards():
    world = fm.World()
    [crate], hero = crates_at(world, (0, 0)), hero_at(world, 0, -50)
    assert (play([hero], [], 1), crate.feet) == (places((0, -32)), (0, 0))
    assert (hero.on_floor, hero.contacts) == (True, [(crate, None, None, (0, -1))])


@pytest.mark.parametrize("speed", [60, 600, 1200])
@orders(2)
def test_a_fast_bullet_never_misses_a_closing_target(random, speed, order):
    world = world_of(".", 32)
    for _ in range(500):
        bullet = world.add_body((random.uniform(0, 100), random.uniform(-9, 9)), 4)
        target = world.add_body((300, 0), 16, solid=True)
        bullet.vx, target.vx = 2400, -speed
        while bullet.touched is None and bullet.x < 400:
            for index in order:
                (bullet, target)[index].move_and_slide(DT)
        assert (bullet.touched, target.touched, target.vx) == (target, None, -speed)
        bullet.remove(), target.remove()


def test_a_body_that_is_not_solid_pushes_nothing():
    world = yard()
    bodies = settled(stand(world, 0, 0, HERO), *crates_at(world, (50, 0)))
    assert play(bodies, [120], 1) == places((23, 0), (50, 0))


def test_a_rider_is_scraped_off_by_a_wall():
    world = yard()
    world.add_static((50, -100, 10, 60))
    bodies = settled(hero_at(world, 0), *crates_at(world, (0, -30)))
    assert play(bodies, [120], 1) == places((120, 0), (34, 0))


def test_fixed_ground_carries_before_a_body_does():
    world = yard()
    world.add_static((-60, -30, 49, 2))
    bodies = settled(hero_at(world, 0), *crates_at(world, (-10, -30)))
    assert play(bodies, [120], 0.5) == places((60, 0), (-10, -30))


def test_the_earliest_of_two_bodies_carries_a_rider():
    world = yard()
    bodies = settled(hero_at(world, 12), hero_at(world, -12), *crates_at(world, (0, -30)))
    assert play(bodies, [6, -6], 1)[2] == near(6, -30)


@pytest.mark.parametrize(("count", "moved"), [(1, 2), (16, 2), (17, 0)])
def test_one_body_pushes_a_row_of_at_most_16(count, moved):
    world = yard()
    crates = crates_at(world, *[(27 + 32 * number, 0) for number in range(count)])
    bodies = settled(hero_at(world, 0), *crates)
    ends = [(body.x + moved, 0) for body in bodies]
    assert play(bodies, [120], DT) == places(*ends)


@pytest.mark.parametrize("pushable", [False, True])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_platform_pushes_a_chain_of_400(pushable, axis):
    world, way = fm.World(), np.eye(2)[axis]
    starts = np.outer(np.arange(1, 401) * 8, way)
    chain = world.add_bodies(starts, 8, solid=True, pushable=pushable)
    world.add_platform((-4, -4, 8, 8)).move(3 * way)
    assert np.array_equal(chain.positions, starts + 3 * way)
    assert not chain.crushed.any()


def test_a_chain_too_long_for_a_platform_is_a_jam():
    world = fm.World()
    chain = world.add_bodies([(8 * number, 0) for number in range(1, 5001)], 8, solid=True)
    world.add_platform((-4, -4, 8, 8)).move((3, 0))
    assert chain.crushed[0]
    assert len(fm.overlapping_pairs(chain.rects())) == 0


def test_a_squeezed_body_waits_for_a_solid_one_to_leave():
    world = yard()
    world.add_static((-200, -200, 200, 200))
    squeezed, bystander = hero_at(world, 0), hero_at(world, 25)
    for _ in range(30):
        play([squeezed], [], DT)
        assert squeezed.x <= 3
    assert (squeezed.embedded, bystander.x) == (True, 25)
    bystander.teleport((200, -15))
    assert (play([squeezed], [], 0.5), squeezed.embedded) == (places((11, 0)), False)


@rates
@pytest.mark.parametrize("size", [32, 28, (32, 20)], ids=str)
@pytest.mark.parametrize("rise", [60, 64, 100])
def test_a_row_is_pushed_up_a_ramp_though_its_boxes_part_at_the_corners(hz, size, rise):
    world = yard()
    world.add_static((150, -rise, 64, rise), fm.Slope(0, 1))
    world.add_static((214, -rise, 900, rise))
    row = [hero_at(world, 0), *(stand(world, x, 0, size, pushable=True) for x in (60, 100))]
    settled(*row)
    x, y = play(row, [120], 3, hz)[0]
    assert y == -rise
    assert 360 - 120 / hz <= x < 360.001  # one crate may wedge under the other, which costs a step


@pytest.mark.parametrize("name", ["solid", "velocity", "collision_mask"])
def test_a_batch_refuses_the_settings_of_a_row(name):
    with pytest.raises(AttributeError, match=f"a batch has no {name}"):
        setattr(yard().add_bodies([(0, -20)], 20), name, 0)
