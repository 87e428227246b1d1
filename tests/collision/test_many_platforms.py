"""Beyond a few dozen, platforms and statics are kept in a tree. It must not show."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.collision.scenes import DT

SIDE = 600


def random_rect(random, side=SIDE):
    return random.randrange(side), random.randrange(side), *random.choices(range(2, 40), k=2)


@pytest.mark.parametrize("count", [20, 70, 700])
def test_a_box_meets_just_the_shapes_that_are_there_now(random, count):
    world = fm.World()
    probe = world.add_body((-9999, -9999), 2, collision_mask=1)
    adds = world.add_platform, world.add_static
    shapes = [random.choice(adds)(random_rect(random)) for _ in range(count)]
    answers = set()
    for step in range(400):
        for _ in range(random.choice([1, 1, 1, 40])):
            shape, action = random.choice(shapes), random.random()
            if action < (0.1 if step // 100 % 2 else 0.3):  # they grow in number, and dwindle
                shapes.append(random.choice(adds)(random_rect(random)))
            elif action < 0.4 and len(shapes) > 1:
                shapes.remove(shape)
                shape.remove()
            elif action < 0.5:
                shape.collision_layer = random.choice([0, 1, 2])
            elif isinstance(shape, fm.Platform):
                shape.move(np.subtract(random_rect(random)[:2], shape.rect[:2]))
        rects = np.array([each.rect for each in shapes if each.collision_layer == 1]).reshape(-1, 4)
        for _ in range(10):
            point = np.array(random_rect(random)[:2]) + 0.5
            is_over = (point + 1 > rects[:, :2]) & (point - 1 < rects[:, :2] + rects[:, 2:])
            expected = bool(is_over.all(axis=1).any())
            probe.teleport(point)
            assert probe.fits(2) != expected
            answers.add(expected)
    assert answers == {False, True}


def test_platforms_that_swap_places_are_found_while_the_tree_is_rebuilt(random):
    world = fm.World()
    platforms = [world.add_platform((20 * number, 0, 10, 10)) for number in range(300)]
    for _ in range(5):
        order = random.sample(platforms, len(platforms))
        for place, platform in enumerate(order):
            platform.move((20 * place - platform.rect[0], 0))
        for place, platform in enumerate(order):
            hit = world.raycast((20 * place + 5, -5), (20 * place + 5, 5))
            assert hit.collider is platform


def test_a_busy_world_goes_on_as_one_that_is_reloaded(random):
    """A loaded world lists its platforms in another order."""
    world = fm.World(fm.TileLayer(np.zeros((20, 20), int), 16, {1: fm.SOLID}))
    for _ in range(60):
        platform = world.add_platform(random_rect(random, 280), one_way=random.random() < 0.5)
        platform.follow([random_rect(random, 280)[:2] for _ in range(2)], speed=90)
    points = [random_rect(random, 280)[:2] for _ in range(90)]
    crowd = fm.Crowd(world.grid(), 30, world=world)
    crowd.send(crowd.add(points[60:], radius=5, speed=60), (160, 160))
    batches = world.add_bodies(points[:30], 8), world.add_bodies(points[30:60], 8, solid=True)
    game = twin = world, crowd, batches

    def step(world, crowd, batches):
        for platform in world.platforms:
            platform.update(DT)
        for batch in batches:
            batch.move_and_slide(DT, gravity=600)
        crowd.update(DT)
        return [each.positions.tolist() for each in (crowd, *batches)]

    for frame in range(90):
        if frame % 3 == 0:
            twin = pickle.loads(pickle.dumps(twin))
        assert step(*game) == step(*twin), frame
