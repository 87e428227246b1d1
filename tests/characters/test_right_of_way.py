"""Solid `TopDown` walkers take turns where their routes meet."""

import copy
import pickle
from random import Random
from unittest import mock

import pytest

import fastmove as fm
from fastmove.characters import topdown
from tests.characters.doors import DOORS, have_arrived, play, random_trips, sent, two_rooms
from tests.collision.scenes import DT, rates, world_of
from tests.saves.write import HERE

EAST, WEST = ((400, 240), (720, 112)), ((592, 240), (272, 368))  # these meet in the door


def at_the_door():
    """Six walkers, of which some are waiting and some are stepping aside."""
    trips = random_trips(3, 6)
    walkers = sent(two_rooms("passage"), trips)
    play(walkers, 30, 3)
    return walkers, trips


def trail(walkers, steps=120):
    seen = []
    for _ in range(steps):
        for walker in walkers:
            walker.update(1 / 30)
            seen.append((walker.body.position, walker.body.velocity, walker.waypoints))
    return seen


@rates
@pytest.mark.parametrize("order", [1, -1])
def test_two_that_reach_a_door_together_both_arrive(hz, order):
    trips = [((272, 272), (720, 432)), ((304, 144), (784, 432))][::order]
    walkers = sent(two_rooms(), trips)
    assert play(walkers, hz) < 6
    assert have_arrived(walkers, trips)


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize(
    ("count", "hz", "size", "speed"), [(4, 60, 28, 200), (7, 20, (24, 12), 90), (10, 30, 22, 120)]
)
def test_walkers_going_both_ways_all_arrive(door, count, hz, size, speed):
    trips = random_trips(f"{door} {count}", count)
    walkers = sent(two_rooms(door), trips, size, speed)
    play(walkers, hz)
    assert have_arrived(walkers, trips)


@pytest.mark.parametrize("trips", [[EAST, WEST], [WEST, EAST]])
def test_the_older_body_is_not_held_up(trips):
    walkers, alone = sent(two_rooms(), trips), sent(two_rooms(), trips[:1])
    assert trail(walkers)[::2] == trail(alone)
    play(walkers)
    assert have_arrived(walkers, trips)


def test_one_that_walks_ahead_the_same_way_does_not_step_aside():
    trips = [((300, 240), (700, 240)), ((340, 240), (740, 240))]
    assert trail(sent(two_rooms(), trips))[1::2] == trail(sent(two_rooms(), trips[1:]))


def test_one_that_is_boxed_in_goes_first():
    world = world_of("...####### .......... ...#######", 32, bounded=True)
    trips = [((176, 48), (304, 48)), ((272, 48), (16, 16))]
    walkers = sent(world, trips)
    play(walkers)
    assert have_arrived(walkers, trips)


def test_two_that_can_never_pass_give_up():
    trips = [((80, 16), (240, 16)), ((176, 16), (16, 16))]
    walkers = sent(world_of("........", 32, bounded=True), trips)
    assert play(walkers) < 30
    assert all(walker.stuck for walker in walkers)


def test_waiting_for_a_slow_walker_is_not_being_stuck():
    walkers = sent(two_rooms("passage"), [EAST, WEST])
    walkers[0].speed = 15
    play(walkers)
    assert have_arrived(walkers, [EAST, WEST])


def test_walks_that_are_ordered_again_in_every_step():
    trips = random_trips(1, 4)
    walkers = sent(two_rooms(), trips)
    for _ in range(600):
        for walker, (_, goal) in zip(walkers, trips, strict=True):
            walker.walk_to(goal)
            walker.update(1 / 30)
    assert have_arrived(walkers, trips)


@pytest.mark.parametrize(
    ("end_walk", "delay"),
    [
        (fm.TopDown.stop, 0),
        (lambda walker: walker.update(DT, (0, 1)), 0),
        (lambda walker: walker.body.remove(), 0),
        (lambda walker: setattr(walker.body, "solid", False), 0),
        (lambda walker: None, 0.6),  # the game just stops updating it
    ],
)
def test_a_walker_that_no_longer_comes_is_not_waited_for(end_walk, delay):
    trips = [((430, 240), (720, 240)), ((560, 240), (464, 100))]
    first, second = walkers = sent(two_rooms(), trips)
    play(walkers, 60, 2 * DT)
    end_walk(first)
    assert play([second]) < 2.1 + delay
    assert have_arrived([second], trips[1:])


def test_walkers_that_pass_through_each_other_take_no_turns():
    world = two_rooms()
    walkers = sent(world, [EAST, WEST])
    walkers[0].body.collision_layer, walkers[1].body.collision_mask = 2, 1
    assert trail(walkers)[1::2] == trail(sent(two_rooms(), [WEST]))


def test_a_walker_with_no_other_near_does_none_of_this():
    walkers = sent(two_rooms(), [EAST, ((48, 48), (48, 400))])
    with mock.patch.object(topdown, "RightOfWay", side_effect=AssertionError):
        play(walkers)
    assert walkers[0].body.position == EAST[1]


def test_the_claims_of_removed_bodies_do_not_pile_up():
    world = two_rooms()
    world.add_body((400, 200), 22, solid=True)
    for _ in range(200):
        [walker] = sent(world, [EAST])
        walker.update(DT)
        walker.body.remove()
    assert 0 < len(world._registry.claims) <= 64


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_saved_queue_plays_on_the_same(clone):
    walkers, _ = at_the_door()
    walkers[0].body.world.walkers = walkers
    for _ in range(8):
        assert trail(clone(walkers), 20) == trail(walkers, 20)


def test_a_snapshot_of_a_queue_plays_on_the_same():
    walkers, _ = at_the_door()
    moments = [(fm.snapshot(*walkers), trail(walkers, 20)) for _ in range(8)]
    for snapshot, expected in moments[::-1]:
        snapshot.restore()
        assert trail(walkers, 20) == expected


def test_playing_a_shallow_copy_leaves_the_queue_alone():
    walkers, _ = at_the_door()
    for walker in walkers:
        assert play([copy.copy(walker)], 30) < 60
    assert trail(walkers) == trail(at_the_door()[0])


def test_walkers_that_an_earlier_release_saved_take_turns():
    walkers = pickle.loads((HERE / "0.2.0" / "townspeople.pickle").read_bytes()).values()
    trips = [((24, 72), (104, 72)), ((104, 72), (24, 72))]
    for walker, (start, goal) in zip(walkers, trips, strict=True):
        walker.knock_back((0, 0), 0)
        walker.body.solid = True
        walker.body.teleport(start)
        walker.walk_to(goal)
    ys = [y for (_, y), *_ in trail(walkers)]
    assert set(ys[::2]) == {72} != set(ys[1::2])
    assert have_arrived(walkers, trips)


@pytest.mark.parametrize("seed", range(12))
def test_every_walk_ends_in_a_cramped_room_that_keeps_changing(seed):
    random, world = Random(seed), world_of(" ".join(["......"] * 4), bounded=seed % 2 == 0)
    world.add_static((48, 16, 0, 32))
    world.add_static((20, 20, 5, 5))

    def anywhere():
        return random.uniform(-4, 100), random.uniform(-4, 68)

    bodies = [world.add_body(anywhere(), random.uniform(2, 20), solid=True) for _ in range(6)]
    walkers = [fm.TopDown(body, random.uniform(40, 200)) for body in bodies]
    for _ in range(60):
        random.choice(walkers).walk_to(anywhere())
        random.choice(walkers).knock_back((random.uniform(-99, 99), 20), 0.1)
        cell = random.randrange(6), random.randrange(4)
        world.layers[0].set_tile(cell, ord(random.choice("#....")))
        dt = random.choice([1e-9, DT, DT, 0.3, 10])
        for walker in walkers:
            walker.update(dt)
    assert play(walkers, 20, 200) < 200
