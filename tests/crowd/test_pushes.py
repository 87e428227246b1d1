"""What stops a push, and how one is drawn."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import DT, SPEED, block, in_walls, room, scattered_walls


def corridor(team=1, **options):
    crowd = fm.Crowd(room(20, 1), 2, **options)
    crowd.add([(5.5, 0.5), (6.5, 0.5)], radius=0.45, speed=SPEED, team=[0, team])
    return crowd


@pytest.mark.parametrize("offset", [(1.2, 0), (1e6, 0), (3, 9)])
@pytest.mark.parametrize("blocker", ["another team", "held"])
def test_a_push_stops_against_a_solid_agent_even_as_it_slides_along_a_wall(offset, blocker):
    crowd = corridor(team=int(blocker == "another team"))
    if blocker == "held":
        crowd.hold(1)
    crowd.push(0, offset)
    assert crowd.positions[:, 0] == pytest.approx([5.6, 6.5], abs=0.002)


@pytest.mark.parametrize("options", [{"team": 0}, {"separation": False}])
def test_a_push_passes_an_agent_that_is_not_solid(options):
    crowd = corridor(**options)
    crowd.push(0, (1.2, 0))
    assert crowd.positions[0, 0] == pytest.approx(6.7)


def test_a_push_passes_where_a_removed_agent_stood():
    crowd = corridor()
    crowd.remove(0)
    crowd.push(1, (-3, 0))
    assert crowd.positions[1, 0] == pytest.approx(3.5)


def test_a_push_may_part_two_teams_that_overlap():
    crowd = corridor()
    crowd.teleport(0, (6.2, 0.5))
    crowd.push([0, 0], [(1, 0), (-2, 0)])
    assert crowd.positions[0, 0] == pytest.approx(4.2)


@pytest.mark.parametrize(("ids", "ends"), [([1, 0], [10.5, 11.5]), ([0, 1], [5.6, 11.5])])
def test_agents_are_pushed_one_at_a_time(ids, ends):
    crowd = corridor()
    crowd.push(ids, (5, 0))
    assert crowd.positions[:, 0] == pytest.approx(ends)


def test_pushes_in_every_frame_never_get_past_another_team(dt):
    crowd = corridor()
    for _ in range(300):
        crowd.push(0, (0.3, 0))
        crowd.update(dt)
        assert crowd.positions[1, 0] - crowd.positions[0, 0] > 0.85


@pytest.mark.parametrize("seed", range(10))
def test_no_push_leaves_two_teams_overlapping(seed):
    random = np.random.default_rng(seed)
    grid, cells = scattered_walls(random, 20, 0.15)
    radii, teams = random.uniform(0.1, 0.5, 120), random.integers(3, size=120)
    crowd = fm.Crowd(grid, 120)
    crowd.add(random.permutation(cells)[:120], radius=radii, speed=SPEED, team=teams)
    for reach in [0.3, 2, 30] * 5:
        ids = random.integers(120, size=random.choice([1, 150]))
        crowd.push(ids, random.uniform(-reach, reach, (len(ids), 2)))
        gaps = np.linalg.norm(crowd.positions[:, None] - crowd.positions, axis=2)
        assert (gaps > 0.98 * (radii[:, None] + radii))[teams[:, None] != teams].all()
        assert not in_walls(crowd).any()


@pytest.mark.parametrize("between", ["nothing", "save", "snapshot"])
def test_pushes_are_drawn_as_part_of_the_next_update(between):
    crowd = fm.Crowd(room(20, 20), 4)
    ids = crowd.add(block(2, 2, 2, 2), radius=0.4, speed=SPEED)
    crowd.send(0, (2, 18))
    for _ in range(5):
        before = crowd.positions.copy()
        crowd.push(ids, (0.2, 0))
        crowd.push(3, (0, 0.1))
        if between == "save":
            crowd = pickle.loads(pickle.dumps(crowd))
        elif between == "snapshot":
            moment = fm.snapshot(crowd)
            crowd.update(DT)
            moment.restore()
        crowd.update(DT)
        assert (crowd.interpolated(0) == before).all()
        assert (crowd.interpolated(1)[:, 0] > before[:, 0] + 0.1).all()
    before = crowd.positions.copy()
    crowd.update(DT)
    assert (crowd.interpolated(0) == before).all()


def test_a_teleport_after_a_push_is_not_drawn_as_a_walk():
    crowd = corridor()
    crowd.push(0, (-1, 0))
    crowd.teleport(0, (15, 0.5))
    crowd.update(DT)
    assert crowd.interpolated(0)[0].tolist() == [15, 0.5]


@pytest.mark.parametrize("seed", range(4))
def test_a_push_meets_agents_as_they_are_now_whatever_came_since_the_last(seed):
    """A crowd keeps its list of blockers between pushes, and one just loaded has none."""
    random, world = np.random.default_rng(seed), fm.World(fm.TileLayer([[0] * 9] * 9, 1, {}))
    crowd, body = (
        fm.Crowd(room(9, 9), 60, world=world),
        world.add_body((4, 4), 1, solid=True, floating=True),
    )
    crowd.add(random.uniform(1, 8, (30, 2)), radius=0.3, speed=SPEED, pushable=True)
    moment = fm.snapshot(crowd)

    def shove(id):
        body.teleport(crowd.positions[id] - (0.9, 0))
        for _ in range(20):
            body.velocity = 4, 0
            body.move_and_slide(0.05)

    changes = [
        crowd.stop,
        shove,
        crowd.hold,
        crowd.remove,
        lambda _: crowd.add(random.uniform(1, 8, 2), radius=0.6, speed=SPEED, team=2),
        lambda id: crowd.teleport(id, random.uniform(1, 8, 2)),
        lambda _: setattr(crowd, "teams", random.integers(0, 3, 60)),
        lambda _: crowd.update(DT),
        lambda _: moment.restore(),
    ]
    for change in changes * 3:
        ids = random.choice(np.flatnonzero(crowd.active), 4, replace=False)
        change(ids[0])
        for id in ids[crowd.active[ids]]:
            loaded, offset = pickle.loads(pickle.dumps(crowd)), random.uniform(-3, 3, 2)
            crowd.push(id, offset)
            loaded.push(id, offset)
            assert crowd.positions[crowd.active].tolist() == loaded.positions[crowd.active].tolist()


@pytest.mark.parametrize("steps", [12, 15, 20])  # some distances share a bucket with the start
def test_a_push_stops_at_an_agent_that_a_body_has_moved_since_the_last(steps):
    world = fm.World(fm.TileLayer([[0] * 30] * 9, 1, {}))
    crowd, body = (
        fm.Crowd(room(30, 9), 40, world=world),
        world.add_body((1, 4.5), 1, solid=True, floating=True),
    )
    crowd.add([(28.5, 4.5), (2.5, 4.5)], radius=0.3, speed=SPEED, team=[0, 1], pushable=True)
    crowd.add([(x + 0.5, 0.5) for x in range(30)], radius=0.3, speed=SPEED)  # for more buckets
    crowd.push(0, (-1, 0))
    crowd.push(0, (-1, 0))
    for _ in range(steps):
        body.velocity = SPEED, 0
        body.move_and_slide(0.2 / SPEED)
    crowd.push(0, (-30, 0))
    assert crowd.positions[1, 0] > 4
    assert crowd.positions[0, 0] == pytest.approx(crowd.positions[1, 0] + 0.6, abs=0.002)
