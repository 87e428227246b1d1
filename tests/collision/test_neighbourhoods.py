"""Solid bodies cache their neighbours once they have moved slowly for a while. It must not show."""

import pickle
from random import Random

import numpy as np
import pytest

import fastmove as fm
from tests.collision.scenes import DT
from tests.collision.test_solid_body_properties import outcome

COLUMNS, ROWS, TILE = 14, 12, 16
EMPTY, WALL, RAMP, LADDER = -1, 0, 1, 2
SHAPES = {WALL: fm.SOLID, RAMP: fm.Slope(0, 1), LADDER: fm.LADDER}


class Room:
    """A pile, or a floor seen from above, of slow bodies that a game keeps interfering with."""

    def __init__(self, seed, count=24):
        self.random = random = Random(seed)
        tiles = np.pad(np.full((ROWS - 2, COLUMNS - 2), EMPTY), 1, constant_values=WALL)
        self.world = fm.World(fm.TileLayer(tiles, TILE, shapes=SHAPES))
        self.floating, self.bodies, self.walks = random.random() < 0.3, [], []
        for number in range(count):
            row, column = divmod(number, 6)
            self.add((60 + 21 * column + 5 * (row % 2), 165 - 21 * row))
        if random.random() < 0.5:
            self.world.add_platform((20, 120, 30, 6), one_way=random.random() < 0.5)

    def point(self):
        return self.random.randint(30, 190), self.random.randint(70, 165)

    def size(self):
        return self.random.randint(12, 20), self.random.randint(12, 20)

    def add(self, place):
        random = self.random
        options = {"pushable": random.random() < 0.9, "floating": self.floating}
        options["collision_layer"] = random.choice([1, 1, 1, 2])
        self.bodies.append(self.world.add_body(place, self.size(), solid=True, **options))
        self.walks.append((0, 0))

    def edit(self):
        random, world = self.random, self.world
        index = random.randrange(len(self.bodies))
        body = self.bodies[index]
        match random.randrange(30):
            case 0:
                body.teleport(self.point())
            case 1:
                body.resize(random.choice([self.size(), (3, 3), (60, 14)]))
            case 2 if len(self.bodies) > 1:
                self.walks.pop(index)
                self.bodies.pop(index).remove()
            case 3:
                self.add(self.point())
            case 4:
                body.collision_mask = random.choice([1, fm.ALL])
            case 5:
                cell = random.randint(1, COLUMNS - 2), random.randint(5, ROWS - 2)
                world.layers[0].set_tile(cell, random.choice([EMPTY, WALL, RAMP, LADDER]))
            case 6:
                world.add_static((body.rect[0] + body.size[0] + 1, body.y, 2, 2))
            case 7 | 8 if world.statics:
                random.choice(world.statics).remove()
            case 9:
                body.shift((random.uniform(-9, 9), random.uniform(-9, 9)))

    def step(self):
        random = self.random
        self.edit()
        for platform in self.world.platforms:
            toward = np.subtract(random.choice(self.bodies).position, platform.rect[:2])
            platform.move(0.01 * toward)
        for index, body in enumerate(self.bodies):
            if random.random() < 0.05:
                speed = random.choice([0, 0, 0, 60, 60, 150])
                self.walks[index] = random.uniform(-speed, speed), random.uniform(-speed, speed)
            vx, vy = self.walks[index]
            body.velocity = vx, vy if self.floating else body.vy + 600 * DT
            body.move_and_slide(DT)


def reloaded(room):
    return pickle.loads(pickle.dumps(room))


@pytest.mark.parametrize("seed", range(4))
def test_a_world_goes_on_as_one_that_is_reloaded_before_every_step(seed):
    room, twin = Room(seed), Room(seed)
    for step in range(80):
        twin = reloaded(twin)
        room.step()
        twin.step()
        assert [body.position for body in room.bodies] == [body.position for body in twin.bodies]
        if step % 8 == 7:  # reading the flags refreshes them, which could hide stale ones
            assert outcome(room.bodies) == outcome(twin.bodies)


@pytest.mark.parametrize("seed", range(2))
def test_a_restored_world_forgets_the_neighbours_of_its_future(seed):
    room = Room(seed)
    for _ in range(30):
        room.step()
    twin, snapshot = reloaded(room), fm.snapshot(room.world)
    bodies, walks = room.bodies.copy(), room.walks.copy()
    for _ in range(30):
        room.step()
    snapshot.restore()
    room.bodies, room.walks = bodies, walks
    room.random.setstate(twin.random.getstate())
    for _ in range(30):
        room.step()
        twin.step()
    assert outcome(room.bodies) == outcome(twin.bodies)
