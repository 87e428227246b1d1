import copy
import math
import pickle
import tracemalloc

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import DT, SCENES, Scene, block, city, in_walls, room, worst_overlaps
from tests.saves import write


def play(crowd, seconds):
    for _ in range(round(seconds / DT)):
        crowd.update(DT)


def check_at_rest(crowd, within=1):
    play(crowd, within)
    positions = crowd.positions.copy()
    play(crowd, 1)
    assert (crowd.positions == positions).all()
    assert worst_overlaps(crowd).max() <= 0.03
    assert not in_walls(crowd).any()


def sent(grid, positions, goal, radius=0.4, **options):
    crowd = fm.Crowd(grid, len(positions) + 60)
    crowd.send(crowd.add(positions, radius=radius, speed=4), goal, **options)
    return crowd


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.parametrize("jitter", [0, 1, 2])
def test_scenes(name, jitter):
    scene, random = SCENES[name](), np.random.default_rng(jitter)
    scene.parties = [
        (starts + bool(jitter) * random.uniform(-0.05, 0.05, np.shape(starts)), goal)
        for starts, goal in scene.parties
    ]
    crowd = scene.crowd()
    for step in scene.steps(crowd, scene.time * scene.free_walk()):
        assert worst_overlaps(crowd).max() <= scene.overlap
        assert not in_walls(crowd).any() or (scene.new_wall and 120 <= step < 165)
    assert crowd.arrived.all()
    assert not crowd.stuck.any()
    check_at_rest(crowd)
    for starts, goal in scene.parties:
        assert len(crowd.near(goal, 14)) == len(starts)


def test_the_city(public_data):
    scene = city(fm.load_movingai(public_data / "movingai" / "Berlin_0_256.map"))
    crowd, overlaps = scene.crowd(), []
    for step in scene.steps(crowd, scene.time * scene.free_walk()):
        if step % 120 == 0:
            overlaps.append(worst_overlaps(crowd))
            assert not in_walls(crowd).any()
    assert crowd.arrived.all()
    assert np.mean(np.greater(overlaps, scene.overlap)) < 0.01
    assert np.max(overlaps) < 0.5  # nobody stacks
    check_at_rest(crowd, within=5)


def test_a_gathering_ends_though_the_floor_past_a_door_stays_empty():
    crowd = sent(room(100, 10, (60, 1, 1, 9)), block(1, 0, 30, 10), (58, 5))
    play(crowd, 45)
    assert len(crowd.near((58, 5), 20)) == crowd.arrived.sum() == 300
    check_at_rest(crowd)


def test_agents_on_one_spot_spread_out():
    crowd = fm.Crowd(room(32, 32), 50)
    crowd.add([(16.5, 16.5)] * 50, radius=0.4, speed=4)
    check_at_rest(crowd)


def test_a_wide_agent_takes_only_the_gap_that_it_fits():
    grid = room(40, 30, (20, 0, 1, 5), (20, 6, 1, 18), (20, 27, 1, 3))
    crowd = sent(grid, [(5, 5), (10, 5), (5, 15)], (32.5, 5.5), radius=[0.4, 1.4, 1.6])
    lowest = np.zeros(3)
    for _ in range(1200):
        crowd.update(DT)
        lowest = np.maximum(lowest, crowd.positions[:3, 1])
        assert not in_walls(crowd).any()
    assert lowest[0] < 9 < 24 < lowest[1]
    assert (crowd.arrived[:3].tolist(), crowd.stuck[:3].tolist()) == ([1, 1, 0], [0, 0, 1])
    assert crowd.remaining[2] == math.inf
    grid.set_walkable((20, 23), True)
    play(crowd, 15)
    assert crowd.arrived[:3].all()


@pytest.mark.parametrize("seed", range(6))
def test_mixed_sizes_cross_a_cluttered_map(seed):
    random = np.random.default_rng(seed)
    walls = [(x, y, *random.integers(1, 4, 2)) for x in (24, 33, 42) for y in range(2, 40, 8)]
    radii = random.choice([0.2, 0.4, 0.4, 0.7, 1.2], 48)
    crowd = sent(room(70, 40, *walls), block(1, 3, 6, 8) * 2.5, (60, 20), radii)
    for _ in range(45 * 6):
        play(crowd, 1 / 6)
        assert worst_overlaps(crowd).max() < 0.25
        assert not in_walls(crowd).any()
    assert crowd.arrived[:48].all()
    check_at_rest(crowd)


def test_a_deadlock_is_stuck_and_never_arrived():
    grid = room(30, 1)
    crowd = Scene(grid, [([(2.5, 0.5)], (27.5, 0.5)), ([(27.5, 0.5)], (2.5, 0.5))]).crowd()
    was_stuck = np.zeros(2, dtype=bool)
    for _ in range(60):
        play(crowd, 1)
        was_stuck |= crowd.stuck
        assert (abs(crowd.positions[:, 0] - (27.5, 2.5)) < 6)[crowd.arrived].all()
    assert was_stuck.any()


def test_a_squad_lets_others_through_and_closes_up_again():
    crowd = sent(room(40, 8), block(18, 1, 3, 6), (20, 4), layout="box", spacing=1)
    play(crowd, 5)
    formed = np.sort(crowd.positions[:18], axis=0)
    crowd.send(crowd.add(block(2, 1, 4, 6), radius=0.4, speed=4), (36, 4))
    play(crowd, 30)
    assert crowd.arrived[crowd.active].all()
    assert np.sort(crowd.positions[:18], axis=0) == pytest.approx(formed, abs=0.01)


@pytest.mark.parametrize("layout", ["line", "column", "box", "wedge", "ring"])
@pytest.mark.parametrize("count", [1, 2, 21])
def test_layouts(layout, count):
    crowd = sent(room(60, 60), block(3, 25, 3, 7)[:count], (40, 30), layout=layout, facing=0)
    play(crowd, 20)
    assert crowd.arrived[:count].all()
    check_at_rest(crowd)
    offsets = crowd.positions[:count] - (40, 30)
    if count == 21:
        spans = {"line": (0, 24), "column": (24, 0), "box": (4.8, 4.8), "wedge": (6, 6)}
        assert np.ptp(offsets, axis=0) == pytest.approx(spans.get(layout, (8, 8)), abs=0.05)
    if layout == "wedge":
        assert offsets[offsets[:, 0].argmax(), 1] == pytest.approx(0, abs=0.01)


def test_a_custom_layout_turns_with_facing():
    crowd = sent(room(20, 20), [(2, 2), (4, 2)], (10, 10), layout=[(3, 0), (0, 1)], facing=(0, 5))
    play(crowd, 6)
    assert sorted(crowd.positions[:2].round(1).tolist()) == [[9, 10], [10, 13]]


@pytest.mark.parametrize("layout", ["line", "box", "ring"])
def test_squads_share_a_small_room_and_are_built_over(layout):
    grid = room(40, 20, (26, 0, 1, 8), (26, 12, 1, 8))
    crowd = sent(grid, block(2, 2, 6, 6), (33, 10), layout=layout)
    crowd.send(crowd.add(block(2, 12, 5, 4), radius=0.4, speed=4), (33, 10), layout=layout)
    play(crowd, 30)
    grid.set_walkable(grid.cells_in((35, 8, 2, 3)), False)
    play(crowd, 20)
    assert crowd.arrived[crowd.active].all()
    check_at_rest(crowd)


def test_each_goes_to_its_nearest_goal_round_dear_ground():
    grid = fm.Grid(np.ones((20, 40), dtype=bool), cell_size=(16, 12), origin=(-100, 50))
    grid.set_cost(grid.cells_in((0, 50, 64, 200)), 50)
    crowd = fm.Crowd(grid, 2, separation=False)
    goals = np.array([(-90, 60), (530, 60)])
    crowd.send_to_any(crowd.add([(100, 60), (450, 200)], radius=5, speed=200), goals)
    lowest = 0
    while not crowd.arrived.all():
        crowd.update(0.05)
        lowest = max(lowest, crowd.positions[0, 1])
    assert np.linalg.norm(crowd.positions[:, None] - goals, axis=2).min(axis=1).max() <= 5
    assert lowest > 250 or crowd.positions[0, 0] > 500


def test_a_goal_on_a_wall_means_the_closest_open_cell():
    crowd = sent(room(20, 9, (10, 0, 10, 9)), [(2, 4.5)], (12, 4.5))
    play(crowd, 3)
    assert crowd.arrived[0]
    assert crowd.positions[0] == pytest.approx((9.4, 4.5), abs=0.21)


def test_ids_speeds_and_queries():
    crowd = fm.Crowd(room(20, 20), 3)
    assert crowd.add([(2, 2), (5, 2), (9, 2)], radius=0.4, speed=[4, 4, 0]).tolist() == [0, 1, 2]
    crowd.send([0, 1, 2], (9, 18))
    crowd.remove(1)
    assert (len(crowd), crowd.near((8, 2), 7).tolist()) == (2, [2, 0])
    assert crowd.add((15, 2), radius=1, speed=1).tolist() == [1]
    crowd.speeds[0] = 2
    crowd.update(1)
    assert np.linalg.norm(crowd.velocities, axis=1) == pytest.approx([2, 0, 0])
    assert crowd.inside((9, 0, 7, 3)).tolist() == [1, 2]
    assert crowd.interpolated(0)[0].tolist() == [2, 2]
    crowd.stop(crowd.active)
    check_at_rest(crowd, within=0)


def test_memory_does_not_grow_with_orders(random):
    crowd = sent(room(64, 64), block(2, 2, 5, 4), (9, 9))

    def command(times):
        for _ in range(times):
            goal = random.uniform(0, 64), random.uniform(0, 64)
            crowd.send(range(20), goal, layout=random.choice([None, "box"]))
            crowd.update(DT)
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    early, late = command(50), command(300)
    tracemalloc.stop()
    assert late - early < 60_000  # one field is 20,000


@pytest.mark.parametrize("seed", range(4))
def test_a_crowd_saved_in_flight_goes_on_the_same(random, seed):
    crowd = sent(room(40, 30, (20, 5, 1, 20)), block(2, 5, 6, 10), (35, 15))
    for _ in range(25):
        twin, chosen = pickle.loads(pickle.dumps(crowd)), np.flatnonzero(crowd.active)[::3]
        point = random.uniform(0, 40), random.uniform(0, 30)
        action = random.choice(
            [
                lambda each, ids, at: each.send(ids, at),
                lambda each, ids, at: each.send(ids, at, layout="wedge"),
                lambda each, ids, at: each.remove(ids[0]),
                lambda each, ids, at: each.add(at, radius=0.7, speed=3),
                lambda each, ids, at: each.grid.set_walkable(each.grid.cell_at(at), False),
                lambda each, ids, at: None,
            ]
        )
        action(crowd, chosen, point), action(twin, chosen, point)
        if random.random() < 0.5:
            twin = pickle.loads(pickle.dumps(twin))
        seconds = random.choice([0.1, 0.7])
        play(crowd, seconds), play(twin, seconds)
        for name in "positions", "arrived", "stuck", "remaining":
            assert (getattr(crowd, name) == getattr(twin, name)).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda crowd: crowd.add([(1, 1)] * 61, radius=1, speed=1), "capacity is 62"),
        (lambda crowd: crowd.add((11, 1), radius=1, speed=1), "outside the grid"),
        (lambda crowd: crowd.add((1, 1), radius=0, speed=1), "radius"),
        (lambda crowd: crowd.add((1, 1), radius=1, speed=math.nan), "speed"),
        (lambda crowd: crowd.remove([0, 5]), "no agent with id 5"),
        (lambda crowd: crowd.send([0, 1], (1, 1), layout="phalanx"), "'wedge'"),
        (lambda crowd: crowd.send([0, 1], (1, 1), layout="box", spacing=0.5), "spacing"),
        (lambda crowd: crowd.send([0, 1], (1, 1), layout=[(0, 0)]), "1 offsets for 2"),
        (lambda crowd: crowd.send([0, 1], (1, 1), facing=0), "need a layout"),
        (lambda crowd: crowd.send_to_any(0, []), "empty"),
        (lambda crowd: crowd.update(1e9), "100,000"),
    ],
)
def test_bad_arguments_change_nothing(call, message):
    crowd = sent(room(10, 10), [(2, 2), (4, 4)], (8, 8))
    before = pickle.dumps(crowd)
    with pytest.raises(ValueError, match=message):
        call(crowd)
    assert pickle.dumps(crowd) == before


def test_a_crowd_saved_just_after_an_edit_goes_on_the_same():
    crowd = sent(room(30, 20), block(2, 5, 8, 10), (20, 10))
    for row in range(17):
        play(crowd, 0.5)
        crowd.grid.set_walkable((29, row), False)
        twin = pickle.loads(pickle.dumps(crowd))
        play(crowd, 0.1), play(twin, 0.1)
        assert (crowd.positions == twin.positions).all()


def test_a_damaged_save_is_refused():
    saved = sent(room(10, 10), [(2, 2)], (8, 8)).__getstate__()
    stray = saved["flow_fields"][0] | {"group": 7}
    density = "<f4", (1, 1), bytes(4)
    for damage in {"flow_fields": []}, {"flow_fields": [stray]}, {"density": density}:
        with pytest.raises(ValueError, match="damaged"):
            fm.Crowd.__new__(fm.Crowd).__setstate__(saved | damage)


def test_the_shortest_step_keeps_velocities_finite():
    crowd = sent(room(10, 10), [(2, 2), (2.1, 2)], (8, 8))
    crowd.update(5e-324)
    assert np.isfinite(crowd.velocities).all()


def test_a_bad_speed_moves_nobody():
    crowd = sent(room(10, 10), [(2, 2), (4, 4)], (8, 8))
    crowd.speeds[1] = -1
    with pytest.raises(ValueError, match="id 1"):
        crowd.update(DT)
    assert crowd.positions[0].tolist() == [2, 2]


def test_a_clear_way_is_walked_straight():
    crowd = sent(room(60, 40), [(3, 3)], (53, 23))
    play(crowd, 6)
    assert crowd.positions[0, 1] - 3 == pytest.approx(0.4 * (crowd.positions[0, 0] - 3))


def test_an_agent_with_no_speed_holds_its_ground():
    crowd = sent(room(60, 20), block(2, 5, 8, 10), (52, 10))
    [turret] = crowd.add((25, 10), radius=1.2, speed=0)
    play(crowd, 25)
    assert crowd.arrived[:80].all()
    assert crowd.positions[turret].tolist() == [25, 10]


def test_a_gathering_closes_up():
    crowd = sent(room(30, 30), block(2, 5, 10, 10), (20, 15))
    play(crowd, 15)
    crowd.remove(crowd.near((20, 15), 3))
    play(crowd, 3)
    assert len(crowd.near((20, 15), 1)) > 0
    assert crowd.arrived[crowd.active].all()


@pytest.mark.parametrize("layout", ["line", "column", "box", "wedge", "ring"])
@pytest.mark.parametrize(
    "radius", [0.3, 0.75, [0.75] + [0.3] * 29], ids=["small", "large", "mixed"]
)
def test_a_squad_that_is_too_large_for_a_room_settles(layout, radius):
    grid = room(60, 40, (39, 14, 12, 12))
    grid.set_walkable([*grid.cells_in((40, 15, 10, 10)), (39, 19), (39, 20)], True)
    crowd = sent(grid, block(2, 9, 6, 5) * 1.7, (45, 20), radius, layout=layout)
    play(crowd, 70)
    assert crowd.arrived[:30].all()


class Army(fm.Crowd):
    __slots__ = ("banner",)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda crowd: pickle.loads(pickle.dumps(crowd))]
)
def test_a_copy_of_a_subclass_keeps_its_additions_and_plays_alone(duplicate):
    army = Army(room(30, 20), 20)
    army.send(army.add(block(2, 5, 4, 5), radius=0.4, speed=4), (20, 10), layout="box")
    army.banner, army.gold = "red", 7
    play(army, 0.5)
    before, twin = pickle.dumps(army), duplicate(army)
    assert (type(twin), twin.banner, twin.gold) == (Army, "red", 7)
    play(twin, 2)
    later = twin.positions.copy()
    twin.remove(0)
    twin.send(1, (3, 3))
    assert pickle.dumps(army) == before
    play(army, 2)
    assert (army.positions == later).all()


def test_a_format_1_save_plays_on_like_the_same_game_begun_today():
    old = pickle.loads((write.HERE / "0.1.0" / "crowd.pickle").read_bytes())["army"]
    new = write.crowd()["army"]
    play(old, 3), play(new, 3)
    for key in "agents", "flow_fields":
        assert old.__getstate__()[key] == new.__getstate__()[key]
