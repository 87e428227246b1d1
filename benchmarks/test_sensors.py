"""`Sensor` against pymunk's sensors, and on one body, a crowd and harder zones."""

from dataclasses import dataclass

import numpy as np
import pytest

import fastmove as fm
from benchmarks.movers import add_pymunk_box, pymunk_space
from benchmarks.peers import require
from benchmarks.report import Table, Target, duration, ratio
from benchmarks.stages import BODY_SIZE, STEP, TILE, TOP_SPEED

ROWS, ZONES = 2_000, 1_000
SIDE = 128 * TILE  # of the square that they are scattered over
ZONE_SIDES = (16, 64)  # pixels
RADIUS = 6  # of an agent
STEPS = 64
# Zones lie on whole pixels, and bodies this far off the multiples of STEP. So no edges ever just
# touch, which pymunk would count.
OFFSET = STEP / 2
SENSOR, BODY = 1, 2  # pymunk's collision types
BATCH, ONE = f"{ROWS:,} bodies, {ZONES:,} rects", "One body, 5 rects"
FAST, POLYGONS = "The same at 20 times the speed", f"{ROWS:,} bodies, {ZONES:,} octagons"
CROWD, DENSE = f"{ROWS:,} agents, {ZONES:,} rects", "The same in a ninth of the area"


@dataclass
class Scene:
    rects: np.ndarray
    starts: np.ndarray
    velocities: np.ndarray

    def zones(self):
        return [fm.Zone("rect", rect=rect) for rect in self.rects.tolist()]

    def octagons(self):
        ring = np.array([(1, 0), (2, 0), (3, 1), (3, 2), (2, 3), (1, 3), (0, 2), (0, 1)]) / 3
        return [fm.Zone("octagon", polygon=rect[:2] + ring * rect[2:]) for rect in self.rects]


def scatter(rows=ROWS, zones=ZONES, side=SIDE, speed=TOP_SPEED):
    random = np.random.default_rng(0)
    corners, sizes = random.integers(0, side, (zones, 2)), random.integers(*ZONE_SIDES, (zones, 2))
    starts = random.integers(0, side, (rows, 2)) + OFFSET
    velocities = random.integers(-speed, speed, (rows, 2)).astype(float)
    return Scene(np.hstack([corners, sizes]), starts, velocities)


def as_sets(events):
    return [[{*map(tuple, np.asarray(pairs).tolist())} for pairs in step] for step in events]


def lasting(events):
    """Without the rows that passed through within one step, which pymunk cannot see."""
    return [[entered - exited, exited - entered] for entered, exited in as_sets(events)]


def events_by_brute_force(scene):
    half = np.divide(BODY_SIZE, 2)
    left, top = (scene.rects[:, :2] - half).T
    right, bottom = (scene.rects[:, :2] + scene.rects[:, 2:] + half).T
    before, events = set(), []
    for step in range(1, STEPS + 1):
        x, y = (scene.starts + scene.velocities * step * STEP).T[..., None]
        overlaps = (left < x) & (x < right) & (top < y) & (y < bottom)
        now = {*map(tuple, np.argwhere(overlaps).tolist())}
        events.append([now - before, before - now])
        before = now
    return events


class Ours:
    def __init__(self, scene, zones):
        world = fm.World()
        if len(scene.starts) == 1:
            self.target = world.add_body(scene.starts[0], BODY_SIZE)
            self.target.velocity = scene.velocities[0]
        else:
            self.target = world.add_bodies(scene.starts, BODY_SIZE)
            self.target.velocities = scene.velocities
        self.sensor = fm.Sensor(zones, self.target)

    def play(self):
        move, update, events = self.target.move_and_slide, self.sensor.update, []
        for _ in range(STEPS):
            move(STEP)
            events.append(update())
        return events


class Pymunk:
    def __init__(self, scene):
        pymunk = require("pymunk")
        self.space = space = pymunk_space([])
        space.iterations = 1
        if len(scene.starts) > 1:  # quicker than the default tree, and than other cell sizes
            space.use_spatial_hash(2 * TILE, 4 * (ROWS + ZONES))
        for number, (x, y, width, height) in enumerate(scene.rects.tolist()):
            bounds = pymunk.BB(x, y, x + width, y + height)
            zone = pymunk.Poly.create_box_bb(space.static_body, bounds)
            zone.sensor, zone.collision_type, zone.number = True, SENSOR, number
            space.add(zone)
        for row, start in enumerate(scene.starts.tolist()):
            body = add_pymunk_box(space, start, BODY_SIZE)
            body.velocity = scene.velocities[row].tolist()
            [box] = body.shapes
            box.collision_type, box.number = BODY, row
        self.entered, self.exited = [], []
        space.on_collision(BODY, SENSOR, begin=self.begin, separate=self.separate)

    def begin(self, arbiter, space, data):
        box, zone = arbiter.shapes
        self.entered.append((box.number, zone.number))

    def separate(self, arbiter, space, data):
        box, zone = arbiter.shapes
        self.exited.append((box.number, zone.number))

    def play(self):
        events = []
        for _ in range(STEPS):
            self.space.step(STEP)
            events.append((self.entered, self.exited))
            self.entered, self.exited = [], []
        return events


SCENES = {
    BATCH: scatter,
    FAST: lambda: scatter(speed=20 * TOP_SPEED),
    DENSE: lambda: scatter(side=SIDE // 3),
    ONE: lambda: scatter(rows=1, zones=5, side=4 * TILE, speed=TOP_SPEED // 2),
}
EACH_SCENE = pytest.mark.parametrize("subject", SCENES, ids=["batch", "fast", "dense", "one"])


@EACH_SCENE
def test_pymunk(measure, subject):
    scene = SCENES[subject]()
    events = measure(subject, "pymunk", Pymunk.play, setup=lambda: Pymunk(scene), count=STEPS)
    assert as_sets(events) == events_by_brute_force(scene)


@EACH_SCENE
def test_sensor(measure, figures, subject):
    scene = SCENES[subject]()
    zones = scene.zones()
    events = measure(subject, "Sensor", Ours.play, setup=lambda: Ours(scene, zones), count=STEPS)
    assert lasting(events) == events_by_brute_force(scene)
    figures[subject, "events"] = count_of(events)


def test_polygons(measure, figures):
    scene = scatter()
    zones = scene.octagons()
    events = measure(POLYGONS, "Sensor", Ours.play, setup=lambda: Ours(scene, zones), count=STEPS)
    inside = still_inside(events)
    for row, center in enumerate(scene.starts + scene.velocities * STEPS * STEP):
        offsets = center - scene.rects[:, :2]
        for number in np.flatnonzero(((offsets > 0) & (offsets < scene.rects[:, 2:])).all(axis=1)):
            assert (row, number) in inside or not zones[number].contains(center)
    assert inside < still_inside(Ours(scene, scene.zones()).play())
    figures[POLYGONS, "events"] = count_of(events)


def marching(scene):
    crowd = fm.Crowd(fm.Grid(np.ones((SIDE // TILE,) * 2, bool), cell_size=TILE), ROWS)
    crowd.send(crowd.add(scene.starts, radius=RADIUS, speed=TOP_SPEED), (SIDE / 2, SIDE / 2))
    crowd.update(STEP)  # plans the way
    return crowd


def test_crowd_with_no_sensor(measure):
    def play(crowd):
        for _ in range(STEPS):
            crowd.update(STEP)

    measure(CROWD, "no sensor", play, setup=lambda: marching(scatter()), count=STEPS)


def test_crowd(measure, figures):
    scene = scatter()
    zones = scene.zones()

    def play(sensor):
        crowd, events = sensor.target, []
        for _ in range(STEPS):
            crowd.update(STEP)
            events.append(sensor.update())
        return crowd.positions, events

    centers, events = measure(
        CROWD, "Sensor", play, setup=lambda: fm.Sensor(zones, marching(scene)), count=STEPS
    )
    low, centers = scene.rects[:, :2], centers[:, None]
    gaps = np.linalg.norm(centers - centers.clip(low, low + scene.rects[:, 2:]), axis=2)
    assert still_inside(events) == {*map(tuple, np.argwhere(gaps < RADIUS).tolist())}
    figures[CROWD, "events"] = count_of(events)


def count_of(events):
    return sum(len(pairs) for step in events for pairs in step)


def still_inside(events):
    inside = set()
    for entered, exited in as_sets(events):
        inside = (inside | entered) - exited
    return inside


def report(figures):
    def speedup(subject):
        return figures[subject, "pymunk"] / figures[subject, "Sensor"]

    def row(subject):
        times = [duration(figures[subject, name]) for name in ("Sensor", "pymunk")]
        return [subject, f"{figures[subject, 'events']:,}", *times, ratio(speedup(subject))]

    yield Table(
        "Sensors",
        ["One step", f"Events in {STEPS} steps", "Move and `Sensor.update`", "pymunk", "Ratio"],
        [*map(row, figures.subjects("events"))],
        "pymunk misses a body that passes through a zone within one step; all other events are the "
        f"same. With no sensor, the crowd's step takes {duration(figures[CROWD, 'no sensor'])}.",
    )
    yield Target("`Sensor` against pymunk's sensors", [speedup(BATCH)], at_least=5)
