"""The options of solid bodies, what they report, and how they are saved."""

import math
import pickle

import pytest

import fastmove as fm
from tests.collision.scenes import DT, duplicates, run, stand, world_of

OPTIONS = {
    "solid": True,
    "pushable": True,
    "collision_layer": 6,
    "step_height": 2.5,
    "max_slope": math.inf,
}
BAD_OPTIONS = [
    *[(name, value) for name in ("solid", "pushable") for value in ("yes", None, 2)],
    *[("collision_layer", value) for value in (-1, 2**64, 0.5, "1", None)],
    *[("step_height", value) for value in (-1, math.nan, math.inf, 1e30, "1")],
    *[("max_slope", value) for value in (-1, math.nan, -math.inf, "1", None)],
]


def options_of(body):
    return {name: getattr(body, name) for name in OPTIONS}


def move(body, *offset):
    body.velocity = offset
    body.move_and_slide(1)
    return body.position


def test_options_are_given_or_written():
    world = fm.World()
    written = world.add_body((0, 0), 8)
    assert (written.solid, written.pushable, written.touched) == (False, False, None)
    assert (written.collision_layer, written.max_slope) == (1, 3)
    for name, value in OPTIONS.items():
        setattr(written, name, value)
    given = world.add_body((0, 0), 8, **OPTIONS), *world.add_bodies([(0, 0)] * 2, 8, **OPTIONS)
    assert [options_of(body) for body in (written, *given)] == [OPTIONS] * 4


def test_pushable_implies_solid():
    world = fm.World()
    given, written = world.add_body((0, 0), 8, pushable=True), world.add_body((0, 0), 8)
    written.pushable = True
    assert (given.solid, written.solid) == (True, True)
    given.solid = False
    assert not given.pushable


def test_written_options_take_effect_at_once():
    world = fm.World()
    mover, other = world.add_body((0, 0), 8, solid=True), world.add_body((20, 0), 8)
    for name, value, end in [
        ("solid", False, 30),
        ("solid", True, 12),
        ("collision_layer", 0, 30),
        ("collision_layer", 2, 12),
        ("collision_mask", 2, 30),
        ("collision_mask", 1, 12),
        ("pushable", True, 30),
    ]:
        setattr(other, name, value)
        mover.teleport((0, 0))
        assert move(mover, 30, 0) == (end, 0), (name, value)
    assert other.x == 38


def test_none_resets_the_step_height():
    body = stand(world_of("..k.... #######"), 20, 16, step_height=0)
    assert not run(body, 10, 60)
    body.step_height = None
    assert run(body, 60, 60)


@pytest.mark.parametrize(("name", "value"), BAD_OPTIONS)
def test_a_bad_option_is_named_and_changes_nothing(name, value):
    world = fm.World()
    body = world.add_body((0, 0), 8)
    before = pickle.dumps(body)
    for call in (
        lambda: world.add_body((0, 0), 8, **{name: value}),
        lambda: world.add_bodies([(0, 0)], 8, **{name: value}),
        lambda: setattr(body, name, value),
    ):
        with pytest.raises((TypeError, ValueError), match=name):
            call()
    assert pickle.dumps(body) == before


def test_bad_bodies_to_ignore_or_compare_are_refused():
    world = fm.World()
    batch = world.add_bodies([(0, 0)], 8)
    with pytest.raises(TypeError, match="ignore"):
        world.raycast((0, 0), (9, 9), ignore="hero")
    with pytest.raises(ValueError, match="world"):
        world.raycast((0, 0), (9, 9), ignore=fm.World().add_body((0, 0), 8))
    with pytest.raises(TypeError, match="others"):
        batch.touched_by([batch[0]])
    with pytest.raises(ValueError, match="world"):
        batch.touched_by(fm.World().add_bodies([(0, 0)], 8))


def test_a_ray_hits_a_solid_body_unless_told_to_ignore_it():
    world = fm.World()
    world.add_body((10, 0), 8)
    first, second = (world.add_body((x, 0), 8, solid=True, collision_layer=x) for x in (32, 64))
    hit = world.raycast((0, 0), (100, 0))
    assert (hit.collider, hit.cell, hit.point, hit.normal) == (first, None, (28, 0), (-1, 0))
    assert world.raycast((0, 0), (100, 0), ignore=first).collider == second
    assert world.raycast((0, 0), (100, 0), collision_mask=64).collider == second
    assert world.raycast(first.position, (50, 0), ignore=first) is None


def test_an_inactive_row_has_no_size_and_stops_nothing():
    world = fm.World()
    batch, mover = world.add_bodies([(20, 0), (22, 0)], 8, solid=True), world.add_body((0, 0), 8)
    assert mover.would_collide((50, 0))
    batch.active[:] = False
    assert len(fm.overlapping_pairs(batch.rects())) == 0
    assert len(fm.overlapping_pairs(batch.rects(), [(0, -50, 100, 100)])) == 0
    assert world.raycast((0, 0), (50, 0)) is None
    assert (move(mover, 50, 0), mover.touched) == ((50, 0), None)
    batch.active[0] = True
    assert (move(mover, -50, 0), mover.touched) == ((28, 0), batch[0])


def test_a_body_blocks_where_it_now_is_and_as_large_as_it_now_is():
    world = fm.World()
    batch = world.add_bodies([(500, 500)], 8, solid=True)
    mover = world.add_body((0, 0), 8)
    batch.teleport([0], [(300, 0)])
    assert move(mover, 999, 0) == (292, 0)
    mover.teleport((0, 0))
    batch[0].resize((400, 8))
    assert move(mover, 999, 0) == (96, 0)
    batch.remove()
    assert (move(mover, 4, 0), mover.touched) == ((100, 0), None)


def test_touched_prefers_overlapped_then_pushed_then_hit_along_x_then_y():
    def scene():
        world = world_of(".", 64)
        return [
            world.add_body((0, 0), 16, solid=True),
            world.add_body((0, 18), (200, 16), solid=True),
            world.add_body((20, -6), 4, solid=True),
            world.add_body((12, 2), 4, pushable=True),
            world.add_body((-4, 0), 4, solid=True),
        ]

    for count in range(5, 1, -1):
        mover, *others = scene()
        for other in others[count - 1 :]:
            other.remove()
        move(mover, 14, 6)
        assert mover.touched == others[count - 2], count


def test_touched_by_gives_rows_of_one_batch():
    world = fm.World()
    walls = world.add_bodies([(20, 60)], 8, solid=True)
    targets = world.add_bodies([(20, 20), (20, 0)], 8, solid=True)
    bullets = world.add_bodies([(0, 0), (0, 20), (0, 40), (0, 60)], 2)
    bullets.velocities[:] = 2400, 0
    bullets.move_and_slide(DT)
    assert bullets.touched_by(targets).tolist() == [1, 0, -1, -1]
    assert bullets.touched_by(walls).tolist() == [-1, -1, -1, 0]


def test_a_removed_body_is_not_mistaken_for_its_successor():
    world = fm.World()
    mover, target = world.add_body((0, 0), 8), world.add_body((20, 0), 8, solid=True)
    move(mover, 50, 0)
    target.remove()
    successor = world.add_body((20, 0), 8, solid=True)
    assert successor not in [mover.touched, *(contact.collider for contact in mover.contacts)]


def test_contacts_outlast_the_departure_of_a_platform_or_a_body():
    world = world_of(".", 64)
    mover, other = world.add_body((0, 0), 8), world.add_body((0, 10), (99, 8), solid=True)
    platform = world.add_platform((8, -20, 8, 22))
    move(mover, 10, 10)
    platform.move((300, 0))
    other.teleport((0, 300))
    assert {(contact.collider, contact.normal) for contact in mover.contacts} == {
        (platform, (-1, 0)),
        (other, (0, -1)),
    }
    assert mover.touched == other


@duplicates
def test_options_contacts_and_riders_are_saved(duplicate):
    gate = fm.Block(0, 0, 1, 1, one_way="left")
    world = fm.World(fm.TileLayer([[1]], 16, {1: gate}, origin=(50, -8)))
    world.add_static((-66, -8, 16, 16), fm.Block(0, 0, 1, 1, one_way="right"))
    batch, rider = world.add_bodies([(0, 0)], 8, **OPTIONS), world.add_body((0, -20), 8, solid=True)
    move(rider, 0, 50)
    hit = world.raycast((-20, 0), (20, 0))
    batch, twin, hit, twin_gate = duplicate((batch, rider, hit, gate))
    assert (options_of(batch[0]), options_of(twin)) == (OPTIONS, options_of(rider))
    assert twin.touched == twin.contacts[0].collider == hit.collider == batch[0]
    assert twin_gate == gate
    assert (move(batch[0], 200, 0), twin.position) == ((46, 0), (46, -8))
    assert move(batch[0], -200, 0) == (-46, 0)
    assert rider.position == (0, -8)
