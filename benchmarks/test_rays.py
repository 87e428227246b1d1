"""Fans of rays from points in a level, against pymunk's `segment_query_first`."""

import functools
from dataclasses import dataclass

import numpy as np
import pytest

import fastmove as fm
from benchmarks.movers import pymunk_space
from benchmarks.peers import require
from benchmarks.report import Table, Target, number, ratio
from benchmarks.stages import (
    BODY_SIZE,
    RAMP_DOWN,
    RAMP_UP,
    TILE,
    make_stage,
    make_world,
    wall_runs,
)

EYES, RAYS_EACH = 1000, 16
RAYS = EYES * RAYS_EACH
REACH = 10 * TILE
RAMPS, STATICS, CRATES = 500, 20, 20
STATIC_SIZE = (40, 6)
TILES, SLOPES = "Whole tiles", f"{RAMPS} slopes"
MIXED = f"Slopes, edges, {STATICS} statics, {CRATES} solid bodies"
subjects = pytest.mark.parametrize(
    "subject", [TILES, SLOPES, MIXED], ids=["tiles", "slopes", "mix"]
)
RAMP_CORNERS = {RAMP_UP: [(0, 1), (1, 0), (1, 1)], RAMP_DOWN: [(0, 0), (1, 1), (0, 1)]}
# pymunk's tree, and its spatial hash with cells of these many tiles. The quickest counts.
PYMUNK_INDEXES = {"pymunk, tree": None} | {f"pymunk, hash {size}": size for size in (1, 2, 4)}


@dataclass(frozen=True)
class Scene:
    world: fm.World
    boxes: list  # rects; a run of wall tiles is one
    triangles: list
    starts: np.ndarray  # [eye, axis]
    ends: np.ndarray  # [eye, ray, axis]

    def segments(self):
        starts = self.starts.repeat(RAYS_EACH, axis=0)
        pairs = zip(starts.tolist(), self.ends.reshape(-1, 2).tolist(), strict=True)
        return [(tuple(start), tuple(end)) for start, end in pairs]


@functools.cache
def make_scene(subject):
    random = np.random.default_rng(0)
    stage = make_stage(2 * EYES, ramps=0 if subject == TILES else RAMPS)
    world, boxes = make_world(stage.tiles), wall_runs(stage.tiles)
    places = stage.starts + random.uniform(-TILE / 2, TILE / 2, stage.starts.shape)
    if subject == MIXED:
        world = fm.World(world.layers, bounded=True)
        boxes += [world.add_static((*corner, *STATIC_SIZE)).rect for corner in places[-STATICS:]]
        boxes += world.add_bodies(places[EYES:][:CRATES], BODY_SIZE, solid=True).rects().tolist()
    triangles = [
        ((cell[::-1] + corners) * TILE).tolist()
        for ramp, corners in RAMP_CORNERS.items()
        for cell in np.argwhere(stage.tiles == ramp)
    ]
    # The libraries differ on rays that start inside a shape, so none does.
    corners, sizes = np.hsplit(np.array(boxes), 2)
    clear = [not ((corners <= at) & (at <= corners + sizes)).all(axis=1).any() for at in places]
    starts = places[clear][:EYES]
    angles = np.arange(RAYS_EACH) * 2 * np.pi / RAYS_EACH
    ends = starts[:, None] + REACH * np.column_stack([np.cos(angles), np.sin(angles)])
    return Scene(world, boxes, triangles, starts, ends)


def pymunk_caster(scene, hash_tiles=None):
    pymunk = require("pymunk")
    space = pymunk_space(scene.boxes)
    space.add(*[pymunk.Poly(space.static_body, corners) for corners in scene.triangles])
    if hash_tiles:
        space.use_spatial_hash(hash_tiles * TILE, 20 * len(space.shapes))
    segments, everything = scene.segments(), pymunk.ShapeFilter()
    query = space.segment_query_first
    return lambda: [query(start, end, 0, everything) for start, end in segments]


def check_fractions(fractions, pymunk_hits):
    expected = [hit.alpha if hit else 1 for hit in pymunk_hits]
    np.testing.assert_allclose(np.ravel(fractions), expected, rtol=0, atol=1e-6)


@subjects
@pytest.mark.parametrize("name", PYMUNK_INDEXES)
def test_pymunk(measure, subject, name):
    scene = make_scene(subject)
    hits = measure(subject, name, pymunk_caster(scene, PYMUNK_INDEXES[name]), count=RAYS)
    check_fractions(scene.world.raycasts(scene.starts, scene.ends).fractions, hits)


@subjects
def test_raycasts(measure, figures, subject):
    scene = make_scene(subject)
    cast = functools.partial(scene.world.raycasts, scene.starts, scene.ends)
    hits = measure(subject, "raycasts", cast, count=RAYS)
    check_fractions(hits.fractions, pymunk_caster(scene)())
    figures[subject, "hit"] = hits.hit.mean()


@subjects
def test_raycast(measure, subject):
    scene = make_scene(subject)
    raycast, segments = scene.world.raycast, scene.segments()
    hits = measure(
        subject, "raycast", lambda: [raycast(start, end) for start, end in segments], count=RAYS
    )
    check_fractions([hit.fraction if hit else 1 for hit in hits], pymunk_caster(scene)())


def report(figures):
    def pymunk(subject):
        return np.fmin.reduce([figures[subject, name] for name in PYMUNK_INDEXES])

    def speedup(subject):
        return pymunk(subject) / figures[subject, "raycasts"]

    def row(subject):
        times = figures[subject, "raycasts"], figures[subject, "raycast"], pymunk(subject)
        return [
            subject,
            number(100 * figures[subject, "hit"], "%"),
            *(number(seconds * 1e9, " ns") for seconds in times),
            ratio(speedup(subject)),
        ]

    yield Table(
        "Rays",
        ["Level", "Rays that hit", "`raycasts`", "`raycast`", "pymunk", "Ratio"],
        [*map(row, figures.subjects("raycasts"))],
        f"The time of one ray of {REACH // TILE} tiles, with {RAYS_EACH} from each of {EYES:,} "
        "points. pymunk has no batched query. It gets each run of wall tiles as one box, and the "
        "quickest of its tree and three sizes of spatial hash.",
    )
    yield Target("`raycasts` against pymunk", [*map(speedup, (TILES, SLOPES, MIXED))], at_least=25)
