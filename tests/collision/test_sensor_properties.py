"""A `Sensor` agrees with slow sampling, on random zones and random play."""

import pickle

import numpy as np
import pytest

import fastmove as fm

SIDE = 256
ROWS = 12
SPACING = 0.25  # world units between samples, along a move and round an outline
DOUBT = 2 * SPACING  # sampling cannot tell a miss from a hit that is closer than this


def random_zone(random):
    center, kind = random.uniform(0, SIDE, 2), random.integers(3)
    size = random.choice([2, 20, 60]) * random.uniform(0.1, 1, 2)
    if kind == 0:
        return fm.Zone("rect", rect=(*center, *size))
    if kind == 1:
        return fm.Zone("circle", center=center, radius=size[0])
    # Most of these are concave, and many cross themselves.
    corners = center + size * random.uniform(-1, 1, (random.integers(3, 7), 2))
    return fm.Zone("polygon", polygon=corners)


def outline(zone):
    """Points all round a zone's edge."""
    if zone.radius:
        angles = np.arange(0, 2 * np.pi, SPACING / zone.radius)
        return zone.center + zone.radius * np.column_stack([np.cos(angles), np.sin(angles)])
    corners = zone.polygon
    if zone.rect:
        corners = zone.rect[:2] + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * zone.rect[2:]
    return np.vstack([*map(samples, corners, np.roll(corners, 1, axis=0))])


def samples(start, end):
    return np.linspace(start, end, int(np.linalg.norm(np.subtract(end, start)) / SPACING) + 2)


def sampled_overlap(zone, edge, centers, half, radius):
    """Whether a rounded box overlaps a zone at any of some centres; None if too close to tell."""
    if zone.contains(centers[0]):
        return True
    reach = half + radius + DOUBT
    near = edge[((edge > centers.min(0) - reach) & (edge < centers.max(0) + reach)).all(axis=1)]
    across, down = (abs(near[:, axis, None] - centers[:, axis]) - half[axis] for axis in (0, 1))
    outside = np.sqrt(np.maximum(across, 0) ** 2 + np.maximum(down, 0) ** 2)
    gap = (outside + np.minimum(np.maximum(across, down), 0) - radius).min(initial=np.inf)
    return True if gap < -1e-6 else False if gap > DOUBT else None


class Boxes:
    def __init__(self, random):
        self.halves, self.radii = random.uniform(1, 12, (ROWS, 2)), np.zeros(ROWS)
        self.target = fm.World().add_bodies(random.uniform(0, SIDE, (ROWS, 2)), 2 * self.halves)

    def move(self, offsets):
        self.target.velocities = offsets
        self.target.move_and_slide(1)

    def toggle(self, row, point):
        self.target.active[row] ^= True


class Discs:
    def __init__(self, random):
        self.target = fm.Crowd(fm.Grid(np.ones((8, 8), bool), cell_size=SIDE / 8), ROWS)
        points = random.uniform(0, SIDE, (ROWS, 2))
        self.target.add(points, radius=random.uniform(1, 12, ROWS), speed=1)
        self.halves, self.radii = np.zeros((ROWS, 2)), self.target.radii

    def move(self, offsets):
        self.target.push(self.target.active, offsets[self.target.active])

    def toggle(self, row, point):
        if self.target.active[row]:
            self.target.remove(row)
        else:
            self.target.add(point, radius=5, speed=1)


def as_set(pairs):
    listed = [*map(tuple, pairs.tolist())]
    assert listed == sorted(set(listed))
    return set(listed)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("kind", [Boxes, Discs])
def test_events_agree_with_sampling(kind, seed):
    random = np.random.default_rng(seed)
    zones, game = [random_zone(random) for _ in range(30)], kind(random)
    target, edges = game.target, [*map(outline, zones)]
    lows, highs = (np.array([limit(edge, axis=0) for edge in edges]) for limit in (np.min, np.max))
    sensor, before, passes = fm.Sensor(zones, target), set(), 0
    for _ in range(12):
        starts, is_swept = target.positions.copy(), target.active.copy()
        game.move(random.uniform(-1, 1, (ROWS, 2)) * random.choice([0, 3, 70, 70], (ROWS, 1)))
        game.toggle(random.integers(ROWS), random.uniform(0, SIDE, 2))
        teleported = random.choice(np.flatnonzero(target.active))
        target.teleport(teleported, random.uniform(0, SIDE, 2))
        is_swept[teleported] = False
        sensor.enabled[random.integers(len(zones))] ^= True

        entered, exited = map(as_set, sensor.update())
        now, passed = as_set(sensor.inside), entered & exited
        assert (entered - passed, exited - passed) == (now - before, before - now)
        assert not passed & (now | before)
        unexplained = now | passed
        for row in np.flatnonzero(target.active):
            end, shape = target.positions[row], (game.halves[row], game.radii[row])
            path, reach = samples(starts[row] if is_swept[row] else end, end), sum(shape) + DOUBT
            is_near = ((lows < path.max(0) + reach) & (highs > path.min(0) - reach)).all(axis=1)
            for number in np.flatnonzero(is_near & sensor.enabled):
                pair, zone = (row, number), (zones[number], edges[number])
                unexplained.discard(pair)
                assert sampled_overlap(*zone, path[-1:], *shape) in (None, pair in now)
                if pair not in now | before:
                    assert sampled_overlap(*zone, path, *shape) in (None, pair in passed)
        assert not unexplained
        before, passes = now, passes + len(passed)
    assert passes, "no row passed right through a zone"


@pytest.mark.parametrize("rate", [30, 60, 144])
def test_a_warm_sensor_agrees_with_one_just_loaded(rate):
    """A loaded one remembers nothing of which zones are near which rows."""
    random = np.random.default_rng(rate)
    bodies = fm.World().add_bodies(random.uniform(0, SIDE, (200, 2)), 8)
    sensor, count = fm.Sensor([random_zone(random) for _ in range(40)], bodies), 0
    for step in range(30):
        if step % 10 == 0:
            bodies.velocities = random.uniform(-200, 200, (200, 2))
        bodies.move_and_slide(1 / rate)
        loaded = pickle.loads(pickle.dumps(sensor))
        warm = [*map(as_set, sensor.update())]
        assert warm == [*map(as_set, loaded.update())]
        count += len(warm[1])
    assert count > 50
