"""Shots among moving boxes and pillars, against pymunk's sensors and its segment queries."""

import functools
from dataclasses import dataclass

import numpy as np
import pytest

import fastmove as fm
from benchmarks.movers import pymunk_space
from benchmarks.peers import require
from benchmarks.report import Table, Target, duration, number, ratio
from benchmarks.stages import STEP

STEPS = 30
TILE, TARGET_SIZE, RADIUS = 32, 24, 3
SHOT_SPEED, TARGET_SPEED = 300, 60  # pixels a second; slow enough that no sensor is jumped over
LARGE, SMALL = "2,000 shots, 1,000 targets", "20 shots, 10 targets"
SIZES = {LARGE: (2000, 1000, 128), SMALL: (20, 10, 13)}  # shots, targets, and tiles a side
PILLAR_SHARE = 0.01
MISS, PILLAR = -2, -1  # what a shot hit, if not a target's row
# pymunk tests only the end of each step, so shots that are this close to another result are unused.
DOUBTFUL_PIXELS, DOUBTFUL_SECONDS = 2, 2 * STEP
SHOT_TYPE, SHOT_BIT, OTHER_BIT = 1, 1, 2
PYMUNK_INDEXES = {"tree": None, "hash 1": TILE, "hash 2": 2 * TILE}  # the quickest counts
subjects = pytest.mark.parametrize("subject", SIZES, ids=["large", "small"])


@dataclass(frozen=True)
class Scene:
    tiles: np.ndarray
    pillars: np.ndarray  # centres
    targets: np.ndarray  # [target, (start, velocity), axis]
    shots: np.ndarray  # likewise
    expected: list  # what each shot hits


def scatter(random, count, side, speed):
    angles = random.uniform(0, 2 * np.pi, count)
    velocities = speed * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.stack([random.uniform(0, side, (count, 2)), velocities], axis=1)


def entry_times(shot, boxes, halves):
    """When a point first enters each of some moving squares, or infinity."""
    offsets, velocities = (boxes - shot).swapaxes(0, 1)
    edges = np.array([(-offsets + sign * halves[:, None]) / velocities for sign in (-1, 1)])
    enters, leaves = edges.min(axis=0).max(axis=1).clip(0), edges.max(axis=0).min(axis=1)
    return np.where(enters < leaves, enters, np.inf)


def certain_hit(shot, boxes, halves):
    """The box that a shot hits, MISS, or None if the libraries could fairly differ."""
    earliest = entry_times(shot, boxes, halves + RADIUS + DOUBTFUL_PIXELS)
    first, second = np.argsort(earliest)[:2]
    if earliest[first] > STEPS * STEP + DOUBTFUL_SECONDS:
        return MISS
    [latest] = entry_times(shot, boxes[[first]], halves[[first]] - DOUBTFUL_PIXELS)
    is_alone = latest + DOUBTFUL_SECONDS < min(earliest[second], STEPS * STEP)
    return first if is_alone and earliest[first] > 0 else None


@functools.cache
def make_scene(subject):
    shot_count, target_count, side = SIZES[subject]
    random = np.random.default_rng(0)
    tiles = (random.random((side, side)) < PILLAR_SHARE).astype(int)
    pillars = (np.argwhere(tiles)[:, ::-1] + 0.5) * TILE
    targets = scatter(random, target_count, side * TILE, TARGET_SPEED)
    boxes = np.concatenate([targets, np.stack([pillars, 0 * pillars], axis=1)])
    halves = np.repeat([TARGET_SIZE / 2, TILE / 2], [target_count, len(pillars)])
    shots, expected = [], []
    while len(shots) < shot_count:
        [shot] = scatter(random, 1, side * TILE, SHOT_SPEED)
        if (hit := certain_hit(shot, boxes, halves)) is not None:
            shots.append(shot)
            expected.append(PILLAR if hit >= target_count else int(hit))
    return Scene(tiles, pillars, targets, np.array(shots), expected)


def loaded_pool(scene):
    world = fm.World(fm.TileLayer(scene.tiles, TILE, {1: fm.SOLID}))
    targets = world.add_bodies(scene.targets[:, 0], TARGET_SIZE, floating=True, collision_mask=0)
    targets.velocities = scene.targets[:, 1]
    pool = fm.Projectiles(world, len(scene.shots), radius=RADIUS, targets=targets)
    pool.fire(scene.shots[:, 0], scene.shots[:, 1])
    return pool


def play_pool(pool):
    [targets], results = pool.targets, np.full(pool.capacity, MISS)
    for _ in range(STEPS):
        targets.move_and_slide(STEP)
        hits = pool.update(STEP)
        if len(hits.shots):
            results[hits.shots] = hits.rows_in(targets)
    return results.tolist()


def space_of(scene, hash_size):
    """The pillars and the targets. Each shape knows its `row`."""
    pymunk = require("pymunk")
    space = pymunk_space([(*corner, TILE, TILE) for corner in (scene.pillars - TILE / 2).tolist()])
    for shape in space.shapes:
        shape.row = PILLAR
    for row, (start, velocity) in enumerate(scene.targets.tolist()):
        body = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
        body.position, body.velocity = start, velocity
        box = pymunk.Poly.create_box(body, (TARGET_SIZE, TARGET_SIZE))
        box.row = row
        space.add(body, box)
    for shape in space.shapes:
        shape.filter = pymunk.ShapeFilter(categories=OTHER_BIT, mask=SHOT_BIT)
    if hash_size:
        space.use_spatial_hash(hash_size, 10 * (len(space.shapes) + len(scene.shots)))
    return space


def with_sensors(scene, hash_size):
    pymunk, space = require("pymunk"), space_of(scene, hash_size)
    for row, (start, velocity) in enumerate(scene.shots.tolist()):
        body = pymunk.Body(mass=1, moment=np.inf)
        body.position, body.velocity = start, velocity
        disc = pymunk.Circle(body, RADIUS)
        disc.row, disc.sensor, disc.collision_type = row, True, SHOT_TYPE
        disc.filter = pymunk.ShapeFilter(categories=SHOT_BIT, mask=OTHER_BIT)
        space.add(body, disc)
    return space, len(scene.shots)


def play_sensors(prepared):
    space, count = prepared
    results = [MISS] * count

    def begin(arbiter, space, _):
        shot, other = arbiter.shapes
        results[shot.row] = other.row
        space.remove(shot, shot.body)

    space.on_collision(SHOT_TYPE, None, begin=begin)
    for _ in range(STEPS):
        space.step(STEP)
    return results


def with_segments(scene, hash_size):
    moves = (scene.shots * [[1], [STEP]]).reshape(-1, 4).tolist()
    return space_of(scene, hash_size), [(row, *move) for row, move in enumerate(moves)]


def play_segments(prepared):
    space, flying = prepared
    results, query = [MISS] * len(flying), space.segment_query_first
    everything = require("pymunk").ShapeFilter()
    for _ in range(STEPS):
        space.step(STEP)
        flown, flying = flying, []
        for row, x, y, dx, dy in flown:
            if hit := query((x, y), (x + dx, y + dy), RADIUS, everything):
                results[row] = hit.shape.row
            else:
                flying.append((row, x + dx, y + dy, dx, dy))
    return results


PYMUNK_WAYS = {"sensors": (with_sensors, play_sensors), "segments": (with_segments, play_segments)}


@subjects
def test_projectiles(measure, figures, subject):
    scene = make_scene(subject)
    results = measure(subject, "pool", play_pool, setup=lambda: loaded_pool(scene), count=STEPS)
    assert results == scene.expected
    figures[subject, "hit"] = np.not_equal(results, MISS).mean()


@subjects
@pytest.mark.parametrize("index", PYMUNK_INDEXES)
@pytest.mark.parametrize("way", PYMUNK_WAYS)
def test_pymunk(measure, subject, way, index):
    scene, (prepare, play) = make_scene(subject), PYMUNK_WAYS[way]
    setup = functools.partial(prepare, scene, PYMUNK_INDEXES[index])
    assert measure(subject, f"{way}, {index}", play, setup=setup, count=STEPS) == scene.expected


def report(figures):
    def pymunk(subject, way):
        return np.fmin.reduce([figures[subject, f"{way}, {index}"] for index in PYMUNK_INDEXES])

    def speedup(subject, way):
        return pymunk(subject, way) / figures[subject, "pool"]

    def row(subject):
        return [
            subject,
            number(100 * figures[subject, "hit"], "%"),
            duration(figures[subject, "pool"]),
            *(duration(pymunk(subject, way)) for way in PYMUNK_WAYS),
            *(ratio(speedup(subject, way)) for way in PYMUNK_WAYS),
        ]

    yield Table(
        "Projectiles",
        [
            *("Scene", "Shots that hit", "`Projectiles`", "pymunk sensors", "pymunk segments"),
            *("Against sensors", "Against segments"),
        ],
        [*map(row, figures.subjects("pool"))],
        f"The mean time of {STEPS} steps, each of which moves the targets and the shots and reads "
        "the hits. All three find the same hits. pymunk gets the quickest of its tree and two "
        "sizes of spatial hash, and does not sweep the targets.",
    )
    yield Target("`Projectiles` against pymunk's sensors", [speedup(LARGE, "sensors")], at_least=3)
    yield Target(
        "`Projectiles` against pymunk's segment queries", [speedup(LARGE, "segments")], at_least=12
    )
