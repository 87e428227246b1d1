"""The rules of a `Sensor`, case by case."""

import copy
import pickle

import numpy as np
import pytest

import fastmove as fm
from fastmove._base.state import packed
from tests.memory import peak_bytes

RATES = pytest.mark.parametrize("rate", [30, 60, 144])
HERO = 32
# Each spans x from 99 to 101 where y is 0, and reaches y = 1.
THIN_ZONES = [
    fm.Zone("rect", rect=(99, -50, 2, 51)),
    fm.Zone("circle", center=(100, 0), radius=1),
    fm.Zone("polygon", polygon=[(99, -50), (101, -50), (101, 1), (99, 1)]),
]
EACH_SHAPE = pytest.mark.parametrize("zone", THIN_ZONES, ids=lambda zone: zone.name)
ROOM = fm.Zone("room", rect=(0, 0, 200, 200))
NOTHING, IN, OUT, THROUGH = ([], []), ([[0, 0]], []), ([], [[0, 0]]), ([[0, 0]], [[0, 0]])


def events(sensor):
    entered, exited = sensor.update()
    return entered.tolist(), exited.tolist()


def watched_hero(zones, position=(0, 0)):
    hero = fm.World().add_body(position, HERO, floating=True)
    return hero, fm.Sensor(zones, hero)


def open_crowd():
    return fm.Crowd(fm.Grid(np.ones((20, 20), bool), cell_size=32), 100)


@RATES
@EACH_SHAPE
def test_crossing_a_thin_zone_in_one_step_enters_and_exits(zone, rate):
    hero, sensor = watched_hero([zone])
    hero.velocity = 200 * rate, 0
    hero.move_and_slide(1 / rate)
    assert events(sensor) == THROUGH
    assert sensor.inside.shape == (0, 2)
    assert events(sensor) == NOTHING


@RATES
@EACH_SHAPE
@pytest.mark.parametrize("speed", [200, 3000])
def test_a_walk_across_enters_once_and_exits_once(zone, speed, rate):
    hero, sensor = watched_hero([zone])
    hero.velocity, seen = (speed, 0), []
    while hero.x < 200:
        hero.move_and_slide(1 / rate)
        seen.append(events(sensor))
        assert len(sensor.inside) == (83 < hero.x < 117)
    assert [each for each in seen if each != NOTHING] in ([IN, OUT], [THROUGH])


@RATES
@EACH_SHAPE
def test_a_teleported_row_is_tested_only_where_it_is(zone, rate):
    hero, sensor = watched_hero([zone])
    hero.velocity = 100, 0
    for x, expected in (200, NOTHING), (100, IN), (90, NOTHING), (0, OUT):
        hero.teleport((x, 0))
        hero.move_and_slide(1 / rate)
        assert events(sensor) == expected


@RATES
@EACH_SHAPE
def test_touching_is_not_overlapping(zone, rate):
    hero, sensor = watched_hero([zone])
    for offset in (83, 0), (-83, 0), (0, 17), (200, 0):  # up to it, and then along its end
        hero.velocity = offset[0] * rate, offset[1] * rate
        hero.move_and_slide(1 / rate)
        assert events(sensor) == NOTHING
    hero.teleport((83, 0))
    hero.shift((2**-20, 0))
    assert events(sensor) == IN


def test_a_body_stopped_by_a_wall_only_touches_zones_with_the_same_edge():
    rect = (50.1, -20.3, 7.7, 40.9)
    corners = [(50.1, -20.3), (60, -20.3), (60, 20), (50.1, 20)]
    hero, sensor = watched_hero([fm.Zone("wall", rect=rect), fm.Zone("too", polygon=corners)])
    hero.world.add_static(rect)
    assert not hero.shift((100, 0))
    assert events(sensor) == NOTHING


@EACH_SHAPE
def test_starting_in_a_zone_is_entering(zone):
    _, sensor = watched_hero([zone], (100, 0))
    assert sensor.inside.tolist() == []
    assert [events(sensor), events(sensor)] == [IN, NOTHING]
    assert sensor.inside.tolist() == [[0, 0]]
    hero, sensor = watched_hero([zone], (100, 0))
    hero.shift((50, 0))
    assert events(sensor) == THROUGH


def test_the_sweep_is_from_the_last_update_and_not_the_last_move():
    hero, sensor = watched_hero(THIN_ZONES[:1])
    for _ in range(10):
        hero.velocity = 1200, 0
        hero.move_and_slide(1 / 60)
    assert events(sensor) == THROUGH


def test_a_polygon_may_be_concave_and_larger_or_smaller_than_the_row():
    cup = [(0, 0), (100, 0), (100, 200), (200, 200), (200, 0), (300, 0), (300, 300), (0, 300)]
    hero, sensor = watched_hero([fm.Zone("cup", polygon=cup)], (50, 50))
    assert events(sensor) == IN
    for offset, expected in ((200, 0), NOTHING), ((-100, 0), OUT), ((0, 100), NOTHING):
        hero.shift(offset)
        assert events(sensor) == expected
    _, sensor = watched_hero([fm.Zone("speck", polygon=[(5, 5), (6, 5), (5, 6)])])
    assert events(sensor) == IN


@pytest.mark.parametrize(
    "line", [{"rect": (100, -50, 0, 100)}, {"polygon": [(100, -50), (100, 50), (100, 50)]}]
)
def test_a_zone_with_no_area_is_a_tripwire(line):
    hero, sensor = watched_hero([fm.Zone("wire", **line)])
    hero.shift((200, 0))
    assert events(sensor) == THROUGH


def test_standing_up_does_not_dip_into_a_zone_under_the_feet():
    lava, beam = fm.Zone("lava", rect=(-50, 16, 100, 9)), fm.Zone("beam", rect=(-50, -40, 100, 1))
    hero, sensor = watched_hero([lava, beam])
    hero.resize((32, 64))
    assert events(sensor) == ([[0, 1]], [])
    hero.resize(HERO)
    assert events(sensor) == ([], [[0, 1]])


def test_disabling_a_zone_exits_it_and_enabling_enters():
    hero, sensor = watched_hero([ROOM])
    enabled = sensor.enabled
    assert events(sensor) == IN
    enabled[0] = False
    assert sensor.inside.tolist() == [[0, 0]]
    assert [events(sensor), events(sensor)] == [OUT, NOTHING]
    hero.shift((5, 5))
    sensor.enabled = True
    assert enabled.tolist() == [True]
    assert events(sensor) == IN


def test_a_removed_body_exits_even_when_another_takes_its_row():
    hero, sensor = watched_hero([ROOM])
    sensor.update()
    hero.remove()
    hero.world.add_body((50, 50), HERO)
    assert [events(sensor), events(sensor)] == [OUT, NOTHING]


def test_the_rows_of_a_batch_exit_when_inactive_or_removed():
    bodies = fm.World().add_bodies([(10, 10), (20, 20), (30, 30)], 8)
    sensor = fm.Sensor([ROOM], bodies)
    assert events(sensor) == ([[0, 0], [1, 0], [2, 0]], [])
    bodies.active[0] = False
    bodies[2].remove()
    assert events(sensor) == ([], [[0, 0], [2, 0]])
    bodies.active[0] = True
    assert events(sensor) == IN
    bodies.remove()
    assert [events(sensor), events(sensor)] == [([], [[0, 0], [1, 0]]), NOTHING]


@RATES
def test_agents_are_discs_and_are_swept(rate):
    crowd = open_crowd()
    ids = crowd.add([(50, 100), (50, 300)], radius=12, speed=3000)
    corner = fm.Zone("in the box round the disc", rect=(59, 309, 5, 5))
    sensor = fm.Sensor([fm.Zone("wire", rect=(300, 0, 1, 200)), corner], crowd)
    crowd.send(ids[0], (600, 100))
    seen = []
    for _ in range(rate // 2):
        crowd.update(1 / rate)
        seen.append(events(sensor))
    assert [each for each in seen if each != NOTHING] in ([IN, OUT], [THROUGH])


def test_a_crowd_may_shrink_and_grow():
    crowd = open_crowd()
    sensor = fm.Sensor([ROOM], crowd)
    assert events(sensor) == NOTHING
    for count in 3, 90, 1:
        ids = crowd.add(np.full((count, 2), 100), radius=12, speed=0)
        pairs = [[id, 0] for id in range(count)]
        assert events(sensor) == (pairs, [])
        crowd.remove(ids)
        assert events(sensor) == ([], pairs)


def test_an_id_that_is_reused_across_a_zone_is_not_swept():
    crowd = open_crowd()
    ids = crowd.add((50, 100), radius=12, speed=0)
    sensor = fm.Sensor([fm.Zone("wire", rect=(300, 0, 1, 200))], crowd)
    crowd.remove(ids)
    crowd.add((500, 100), radius=12, speed=0)
    assert events(sensor) == NOTHING


def test_results_are_sorted_and_outlive_the_next_update():
    zones = [fm.Zone("step", rect=(-number, 0, 300, 300)) for number in range(100)]
    bodies = fm.World().add_bodies([(20, 20), (10, 10)], 8)
    sensor = fm.Sensor(iter(zones), bodies)
    (entered, exited), inside = sensor.update(), sensor.inside
    bodies.remove()
    sensor.update()
    expected = [[row, zone] for row in range(2) for zone in range(100)]
    assert entered.tolist() == inside.tolist() == expected
    assert exited.shape == (0, 2)
    assert (sensor.zones, sensor.target) == (tuple(zones), bodies)


def test_there_may_be_no_zones_or_no_rows():
    _, sensor = watched_hero([])
    sensor.enabled = []
    assert events(pickle.loads(pickle.dumps(sensor))) == NOTHING
    assert events(copy.deepcopy(fm.Sensor([ROOM], open_crowd()))) == NOTHING


def test_bad_arguments_are_refused_and_change_nothing():
    hero, sensor = watched_hero([ROOM, ROOM])
    with pytest.raises(TypeError, match="each of zones must be a Zone"):
        fm.Sensor([(0, 0, 5, 5)], hero)
    with pytest.raises(TypeError, match="target must be a Body, Bodies or Crowd, not None"):
        fm.Sensor([ROOM], None)
    with pytest.raises(TypeError, match="give its `body`"):
        fm.Sensor([ROOM], fm.TopDown(hero, 100))
    with pytest.raises(TypeError, match="enabled must hold booleans"):
        sensor.enabled = [0.0, 0.5]
    with pytest.raises(ValueError, match="enabled must be one boolean, or 2"):
        sensor.enabled = [False]
    hero.remove()
    with pytest.raises(ValueError, match="removed"):
        sensor.__init__([], hero)
    assert (len(sensor.zones), sensor.enabled.tolist()) == (2, [True, True])


def test_a_warm_update_allocates_only_its_results():
    points = np.random.default_rng(0).uniform(20, 180, (2000, 2))
    bodies = fm.World().add_bodies(points, 8)
    sensor = fm.Sensor([ROOM] * 3, bodies)
    bodies.velocities = 60, 0
    for _ in range(3):
        sensor.update()
        bodies.move_and_slide(1 / 60)
    two_empty_arrays = peak_bytes(lambda: (np.empty((0, 2)), np.empty((0, 2))))
    assert peak_bytes(sensor.update) <= 2 * two_empty_arrays


def mid_game(kind):
    """A sensor whose row is in zone 0, and has crossed zones 1 and 2 unseen. Zone 2 is disabled."""
    wire = fm.Zone("wire", rect=(300, 0, 1, 200))
    if kind == "crowd":
        target = open_crowd()
        target.add((100, 100), radius=12, speed=90)
    else:
        world = fm.World()
        target = (
            world.add_body((100, 100), 8) if kind == "body" else world.add_bodies([(100, 100)], 8)
        )
    sensor = fm.Sensor([ROOM, wire, wire], target)
    sensor.enabled[2] = False
    sensor.update()
    if kind == "crowd":
        target.push(0, (400, 0))
    else:
        (target if kind == "body" else target[0]).shift((400, 0))
    return sensor


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


def remove_target(sensor):
    sensor.target.remove(*[0] * isinstance(sensor.target, fm.Crowd))


EACH_KIND = pytest.mark.parametrize("kind", ["body", "batch", "crowd"])
EACH_COPIER = pytest.mark.parametrize("copier", [pickled, copy.deepcopy, copy.copy])
MID_GAME_EVENTS = [[0, 1]], [[0, 0], [0, 1]]


@EACH_KIND
@EACH_COPIER
def test_a_copy_goes_on_as_the_original_does(kind, copier):
    sensor = mid_game(kind)
    twin = copier(sensor)
    assert (twin.target is sensor.target) == (copier is copy.copy)
    assert twin.zones == sensor.zones
    assert events(twin) == events(sensor) == MID_GAME_EVENTS


@EACH_KIND
@EACH_COPIER
def test_a_copy_still_owes_the_exit_of_a_removed_target(kind, copier):
    sensor = mid_game(kind)
    remove_target(sensor)
    assert events(copier(copier(sensor))) == OUT


class Coin:
    """A game's object, which leads back to the sensor."""


@pytest.mark.parametrize("copier", [pickled, copy.deepcopy])
def test_a_sensor_may_be_saved_in_a_cycle(copier):
    coin = Coin()
    hero, sensor = watched_hero([fm.Zone("coin", polygon=[(0, 0), (9, 0), (0, 9)], source=coin)])
    coin.sensor = hero.world.sensor = sensor
    for twin in copier(sensor), copier(coin).sensor, copier(hero.world).sensor:
        assert twin.zones[0].source.sensor is twin.target.world.sensor is twin
        assert events(twin) == IN


@EACH_KIND
def test_a_snapshot_takes_the_sensor_and_its_target(kind):
    sensor = mid_game(kind)
    moment, enabled = fm.snapshot(sensor), sensor.enabled
    for _ in range(2):
        sensor.enabled = False
        remove_target(sensor)
        sensor.update()
        assert sensor.inside.tolist() == []
        moment.restore()
        assert (enabled.tolist(), sensor.inside.tolist()) == ([True, True, False], [[0, 0]])
        assert events(sensor) == MID_GAME_EVENTS


def test_a_shallow_copy_sees_its_target_come_back():
    hero, sensor = watched_hero([ROOM])
    moment = fm.snapshot(hero)
    hero.remove()
    twin = copy.copy(sensor)
    moment.restore()
    assert events(twin) == IN


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("enabled", np.ones(2, bool)),
        ("center", np.full((1, 2), np.nan)),
        ("center", np.zeros((2, 2))),
        ("half", np.full((1, 2), -1.0)),
        ("radius", np.full(1, np.inf)),
        ("teleports", np.zeros(1)),
        ("active", np.zeros(1, np.int32)),
        ("inside", np.int32([[0, 3]])),
        ("inside", np.int32([[1, 0]])),
        ("inside", np.int32([[-1, 0]])),
        ("inside", np.int32([[0, 1], [0, 0]])),
        ("inside", np.int32([[0, 0], [0, 0]])),
        ("inside", np.int32([0, 0])),
    ],
)
def test_a_damaged_save_is_refused_and_changes_nothing(name, value):
    sensor = mid_game("body")
    with pytest.raises(ValueError, match="the saved Sensor is damaged"):
        sensor.__setstate__(sensor.__getstate__() | {name: packed(value)})
    assert events(sensor) == MID_GAME_EVENTS


@EACH_SHAPE
def test_a_damaged_zone_is_refused(zone):
    damaged = copy.copy(zone)
    field = "radius" if zone.name == "circle" else zone.name
    vars(damaged)[field] = np.full_like(getattr(zone, field), np.nan).tolist()
    with pytest.raises(ValueError, match="finite"):
        watched_hero([damaged])


def test_level_objects_are_refused_with_a_hint():
    with pytest.raises(TypeError, match=r"`level\.zones` makes"):
        fm.Sensor([fm.LevelObject(id=1, rect=(0, 0, 8, 8))], fm.World().add_body((0, 0), 1))
