"""Many solid bodies on top of each other, against a plain search of all of them."""

import numpy as np
import pytest

import fastmove as fm
from tests.collision.oracle import free_distance
from tests.collision.scenes import DT, world_of
from tests.collision.test_solid_body_properties import meet, overlap


def test_heroes_on_one_point_move_as_one_does():
    ends = []
    for count in 1, 200:
        bodies = world_of("....# #####", 32).add_bodies(np.full((count, 2), 9), 16, solid=True)
        heroes = fm.Platformers(bodies)
        for _ in range(90):
            heroes.update(DT, move=1)
        ends.append(set(map(tuple, bodies.positions.tolist())))
    assert ends == [{(120, 24)}] * 2
    assert bodies.touched_by(bodies).tolist() == [1] + [0] * 199


@pytest.mark.parametrize("seed", range(6))
def test_a_body_ignores_those_that_it_is_inside_and_meets_the_rest(random, seed):
    world, spread = fm.World(), [0, 6, 30][seed % 3]

    def place():
        return [random.choice([0, 0, 0, 25]) + random.randint(0, spread) for _ in "xy"]

    batches = [
        world.add_bodies(
            [place() for _ in range(60)], size, solid=True, floating=True, collision_layer=layer
        )
        for size, layer in [(20, 1), (16, 2), (24, 1)]
    ]
    moment = fm.snapshot(world)
    for number in range(300):
        batch, row = random.choice(batches), random.choice([0, 1, random.randrange(60)])
        if number % 100 == 99:
            moment.restore()
        if number % 25 == 0:  # enough searches that the broad phase adapts to them
            for each in batches * 6:
                each.velocities[:] = 0
                each.move_and_slide(1)
        if not batch[row].removed:
            change(random, batch, row, place())
        bodies = [each[row] for each in batches for row in np.flatnonzero(each.active)]
        body, axis = random.choice(bodies), random.randrange(2)
        distance = random.choice([-1, 1]) * random.choice([1, 7, 15])
        others = [other for other in bodies if other != body and meet(body, other)]
        inside = [other for other in others if overlap(body.rect, other.rect)]
        free = free_distance(body.rect, axis, distance, [(other.rect, None) for other in others])
        start, body.velocity = body.position, np.eye(2)[axis] * distance
        body.move_and_slide(1)
        assert abs(body.position[axis] - start[axis]) == free
        assert not inside or body.touched == inside[0]

        x = random.randint(-20, 70) + 0.5
        tops = [each.rect[1] for each in bodies if 0 < x - each.rect[0] < each.rect[2]]
        hit = world.raycast((x, -1024), (x, 1024))
        assert (hit and hit.point[1]) == min(tops, default=None)


def change(random, batch, row, place):
    action, body = random.randrange(8), batch[row]
    if action == 0:
        body.teleport(place)
    elif action == 1:
        body.resize(random.choice([8, 20, 90]))
    elif action in (2, 3):
        body.collision_mask = random.choice([1, 2, fm.ALL])
    elif action == 4:
        batch.active[row] = not batch.active[row]
    elif action == 5:
        body.remove()
