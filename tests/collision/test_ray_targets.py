"""Rays hit the targets that they are given, and say what they hit."""

import numpy as np
import pytest

import fastmove as fm
from fastmove._base import state
from tests.collision.scenes import duplicates, world_of, world_with
from tests.collision.test_projectiles import ROOM, crowd_at, gaps


@pytest.fixture
def scene():
    random, world = np.random.default_rng(0), world_of(ROOM, 128)
    world.add_static((400, 300, 0, 300))
    crowd = crowd_at(*random.uniform(140, 880, (300, 2)), capacity=300)
    ghosts = world.add_bodies(random.uniform(140, 880, (300, 2)), 2)
    crates = world.add_bodies(random.uniform(140, 880, (10, 2)), 30, solid=True)
    starts, ends = random.uniform(130, 890, (40, 2)), random.uniform(0, 1024, (40, 5, 2))
    return world, (crowd, ghosts, crates, fm.Formation(origin=(200, 200))), starts, ends


def test_a_batch_names_what_single_rays_do(scene):
    world, targets, starts, ends = scene
    for chosen in (), targets:
        hits = world.raycasts(starts, ends, targets=chosen)
        hit, fractions, points, _ = hits
        rows = {target: hits.rows_in(target) for target in targets}
        for index in np.ndindex(hit.shape):
            single = world.raycast(starts[index[0]], ends[index], targets=chosen)
            assert hits.contact(index) == (single and single[:4])
            if single:
                assert (single.fraction, single.point) == (fractions[index], tuple(points[index]))
            for target, found in rows.items():
                if (row := found[index]) >= 0:
                    is_batch = isinstance(target, fm.Bodies)
                    expected = (target[row], None) if is_batch else (target, row)
                    assert (single.collider, single.row) == expected
        assert [found.max() >= 0 for found in rows.values()] == [
            bool(chosen) or target is targets[2] for target in targets
        ]


@pytest.mark.parametrize("kind", [0, 1], ids=["discs", "boxes"])
def test_rays_agree_with_sampling(scene, kind):
    world, targets, starts, ends = scene
    target, ends, shape = targets[kind], ends[:, 0], [(0, 12), (1, 0)][kind]
    hits = world.raycasts(starts, ends, targets=target)
    assert (hits.fractions <= world.raycasts(starts, ends).fractions).all()
    for start, point, row in zip(starts, hits.points, hits.rows_in(target), strict=True):
        sampled = gaps(np.linspace(start, point, 150)[:, None], target.positions, *shape)
        assert (point == start).all() or sampled.min() > -1e-6
        assert row < 0 or sampled[-1, row] < 1e-6


def test_a_wall_line_screens_a_target_that_touches_it():
    world = world_with((10, -50, 0, 100))
    body = world.add_body((14, 0), 8)
    starts = np.random.default_rng(0).uniform(-90, 9, (200, 2))
    assert (world.raycasts(starts, (10.1, 0), targets=body).rows_in(body) == -1).all()


def test_each_row_of_rays_ignores_its_own_caster(scene):
    world, (crowd, _, crates, _), _, ends = scene
    for group, rows in (crowd, np.arange(40)[::-1] * 7), (crates, np.array([7, 2, 5])):
        starts, aims = group.positions[rows], ends[: len(rows)]
        hits = world.raycasts(starts, aims, targets=crowd, ignore=(group, rows))
        assert (hits.rows_in(group) != rows[:, None]).all()
        assert (hits.rows_in(crowd) >= 0).any()
        for row, start, row_aims, points in zip(rows, starts, aims, hits.points, strict=True):
            options = {"targets": crowd, "ignore": (group, row)}
            assert (world.raycasts(start, row_aims, **options).points == points).all()
            hit = world.raycast(start, row_aims[0], **options)
            assert (hit.point if hit else tuple(row_aims[0])) == tuple(points[0])
    with pytest.raises(ValueError, match="each of the 40 rows of rays, not 2"):
        world.raycasts((0, 0), ends, ignore=(crowd, [0, 1]))
    with pytest.raises(ValueError, match="one row, not 2"):
        world.raycast((0, 0), (1, 1), ignore=(crowd, [0, 1]))


def test_a_controller_is_refused_with_a_hint():
    world = world_of(ROOM, 128)
    hero, pool = fm.TopDown(world.add_body((200, 200), 8), 1), fm.Projectiles(world, 1)
    for call in (
        lambda: fm.Projectiles(world, 1, targets=hero),
        lambda: pool.fire((0, 0), (1, 1), ignore=hero),
        lambda: pool.update(1).rows_in(hero),
        lambda: world.raycast((0, 0), (1, 1), ignore=hero),
        lambda: world.raycasts((0, 0), (1, 1), ignore=hero),
    ):
        with pytest.raises(TypeError, match="give its `body`"):
            call()


def test_ignored_and_removed_targets_are_not_hit():
    world = fm.World()
    batch = world.add_bodies([(0, 0), (50, 0)], 8)
    hits = world.raycasts(batch.positions, (99, 0), targets=batch, ignore=batch)
    assert hits.rows_in(batch).tolist() == [1, -1]
    assert world.raycast((0, 0), (0, 0), targets=batch).normal == (0, 0)
    assert world.raycast((0, 0), (99, 0), targets=batch, ignore=batch[0]).distance == 46
    second = batch[1]
    batch.remove()
    assert world.raycast((0, 0), (99, 0), targets=[batch, second]) is None
    assert hits.rows_in(second).tolist() == [0, -1]
    assert hits.contact(0).collider is None


def test_a_contact_has_the_tile_that_was_hit():
    world = world_of("#")
    hits = world.raycasts((-5, 5), (5, 5))
    world.layers[0].set_tile((0, 0), 0)
    assert hits.contact(0).tile == ord("#")


def test_bad_questions(scene):
    world, targets, starts, ends = scene
    hits = world.raycasts(starts, ends)
    with pytest.raises(TypeError, match="targets must be a Body"):
        world.raycast((0, 0), (1, 1), targets=[world])
    with pytest.raises(ValueError, match="must belong to this world"):
        fm.World().raycasts(starts, ends, targets=targets)
    with pytest.raises(TypeError, match="target must be a Body"):
        hits.rows_in(world.layers[0])
    with pytest.raises(TypeError, match=r"index must be \(row, ray\)"):
        hits.contact(0)
    with pytest.raises(IndexError, match=r"\(0, 5\) is outside hits of shape \(40, 5\)"):
        hits.contact((0, 5))
    with pytest.raises(ValueError, match="do not know what was hit"):
        fm.RayHits(*hits).contact((0, 0))


@duplicates
def test_saved_hits_keep_their_names(duplicate):
    world, crowd = fm.World(), crowd_at((50, 500), (50, 50))
    hits = [cast((0, 50), (99, 50), targets=crowd) for cast in (world.raycast, world.raycasts)]
    crowd, single, batch = duplicate([crowd, *hits])
    assert (single.collider, single.row, batch.rows_in(crowd).tolist()) == (crowd, 1, [1])


@pytest.mark.parametrize("names", [[[0, 1, 0]], [[2**62, 0, 0]], [[0, 0]], [[0.0, 0, 0]]])
def test_damaged_names_are_refused(names):
    world = fm.World()
    world.add_body((0, 0), 8, solid=True)
    restore, (saved,), _ = world.raycasts((0, 0), (1, 1)).__reduce__()
    with pytest.raises(ValueError, match="the saved RayHits is damaged"):
        restore(saved | {"names": state.packed(np.array(names))})
