"""Random crowds of solid bodies on random levels, against exact geometry and against each other."""

from fractions import Fraction
from itertools import combinations
from random import Random

import numpy as np
import pytest

import fastmove as fm
from tests.collision.oracle import FACES, Level, free_distance, ray_entry, snapped
from tests.collision.scenes import DT, duplicates, world_of

seeds = pytest.mark.parametrize("seed", range(8))


def meet(mover, other):
    mutual = not mover.solid or other.collision_mask & mover.collision_layer
    return bool(other.solid and mover.collision_mask & other.collision_layer and mutual)


def overlap(first, second):
    return all(
        first[axis] < second[axis] + second[axis + 2]
        and second[axis] < first[axis] + first[axis + 2]
        for axis in (0, 1)
    )


def outcome(bodies):
    def number(collider):
        return bodies.index(collider) if isinstance(collider, fm.Body) else type(collider)

    return [
        (
            *(body.position, body.velocity, body.on_floor, body.on_wall, body.on_ceiling),
            *(body.embedded, body.crushed, body.on_ladder, number(body.touched)),
            [(number(contact.collider), *contact[1:]) for contact in body.contacts],
        )
        for body in bodies
    ]


class Game:
    """Bodies of every kind and two platforms in a sealed room. Every mask has the room's layer."""

    def __init__(self, seed, *, batched=False):
        self.random = random = Random(seed)
        self.level = level = Level.random(random).with_steep_faces(random)
        if random.random() < 0.6:  # leaves room for piles and rows
            level.tiles[: random.choice([6, 10])] = -1
        self.world, self.bodies, self.batches = level.world(), [], []
        floating = random.choice([0, 0, 0.3, 1])
        for kind in "pushable", "solid", "pushable", random.choice(["pushable", None]):
            options = level.random_options(random) | ({kind: True} if kind else {})
            options["floating"] = random.random() < floating
            options["collision_layer"] = random.choice([1, 1, 2])
            options["collision_mask"] = random.choice([fm.ALL, fm.ALL, 1])
            places = [level.random_point(random) for _ in range(4)]
            sizes = [level.random_size(random) for _ in places]
            if batched:
                self.batches.append(self.world.add_bodies(places, sizes, **options))
                self.bodies += self.batches[-1]
            else:
                for place, size in zip(places, sizes, strict=True):
                    self.bodies.append(self.world.add_body(place, size, **options))
        for one_way in False, True:
            rect = *level.random_point(random), 3 * level.tile, level.tile / 2
            self.world.add_platform(rect, one_way=one_way)
        self.walks = [0] * len(self.bodies)

    def edit(self):
        """Now and then, something that may leave a body inside a wall or another body."""
        random, body = self.random, self.random.choice(self.bodies)
        chance = random.random()
        if chance < 0.05:
            body.resize(self.level.random_size(random))
        elif chance < 0.1:
            body.teleport(self.level.random_point(random))
        elif chance < 0.2:
            body.drop_through()

    def moves(self):
        """Makes one step, yielding after each call that moves anything."""
        random, level = self.random, self.level
        for platform in self.world.platforms:
            toward = np.subtract(random.choice(self.bodies).position, platform.rect[:2])
            platform.move(toward * [random.choice([0, 0.01, 0.05]) for _ in "xy"])
            yield
        for index, body in enumerate(self.bodies):
            if random.random() < 0.08:
                self.walks[index], body.vy = level.random_velocity(random)
            body.velocity = self.walks[index], body.vy + 150 * level.tile * DT * (not body.floating)
        for mover in self.batches or self.bodies:
            mover.move_and_slide(DT)
            yield

    def step(self):
        self.edit()
        for _ in self.moves():
            pass
        return outcome(self.bodies)

    def overlapping(self):
        rects = [body.rect for body in self.bodies]
        return {
            (first, second)
            for first, second in combinations(range(len(rects)), 2)
            if overlap(rects[first], rects[second])
            and meet(self.bodies[first], self.bodies[second])
            and self.bodies[first].solid
        }


@pytest.mark.parametrize("seed", range(16))
def test_no_move_makes_an_overlap_or_an_escape(seed):
    game = Game(seed)
    level, bodies = game.level, game.bodies
    for _ in range(50):
        game.edit()
        pairs = game.overlapping()
        clear = {body: body.rect for body in bodies if not body.embedded and level.holds(body.rect)}
        for _ in game.moves():
            pairs, earlier = game.overlapping(), pairs
            assert pairs <= earlier
            for body, rect in list(clear.items()):
                if body.rect != rect:
                    assert not level.overlaps(body.rect)
                    assert level.holds(body.rect)
                    clear[body] = body.rect
                if body.embedded:
                    assert body.crushed
                    del clear[body]


@pytest.mark.parametrize("seed", range(16))
def test_batches_move_as_single_bodies_do(seed):
    singles, batched = Game(seed), Game(seed, batched=True)
    for _ in range(80):
        assert singles.step() == batched.step()
        rows = list(batched.batches[0])
        for batch in batched.batches:
            expected = [rows.index(body.touched) if body.touched in rows else -1 for body in batch]
            assert batch.touched_by(batched.batches[0]).tolist() == expected


@seeds
@duplicates
def test_a_game_saved_in_mid_play_goes_on_the_same(seed, duplicate):
    game = Game(100 + seed, batched=seed % 2)
    for _ in range(8):
        twin = duplicate(game)
        assert outcome(twin.bodies) == outcome(game.bodies)
        for _ in range(10):
            assert twin.step() == game.step()


@pytest.mark.parametrize("seed", range(16))
def test_distant_bodies_change_nothing(random, seed):
    game, twin, distant = Game(200 + seed), Game(200 + seed), []
    tile, origin = game.level.tile, game.level.origin
    for each in game, twin:  # a body that is squeezed out of the room must not reach them
        each.world.add_static((origin[0] + 400 * tile, origin[1] + 400 * tile, *[700 * tile] * 2))
    for _ in range(80):
        if random.random() < 0.15:
            places = [(random.uniform(500, 999), 500) for _ in range(random.choice([1, 30, 300]))]
            size = tile * random.choice([0.01, 0.3, 5, 60])
            distant.append(
                twin.world.add_bodies(np.multiply(places, tile) + origin, size, solid=True)
            )
        if distant and random.random() < 0.12:
            distant.pop(random.randrange(len(distant))).remove()
        assert twin.step() == game.step()


@seeds
@pytest.mark.parametrize("axis", [0, 1])
def test_bodies_in_a_corridor_keep_their_order_at_any_speed(random, seed, axis):
    """Its ends are one-way faces, which must hold against every push."""
    world, order = world_of(".", 32), slice(None, None, -1 if axis else 1)
    for at, face in zip((0, 600), [("right", "left"), ("bottom", "top")][axis], strict=True):
        world.add_static((*(at, -50)[order], *(0, 100)[order]), fm.Block(0, 0, 1, 1, one_way=face))
    bodies = [
        world.add_body(
            (25 + 50 * number, 0)[order],
            (random.uniform(0.1, 49), 10)[order],
            solid=True,
            pushable=random.random() < 0.8,
            floating=axis == 1 or seed % 2 == 1,
            step_height=0,
        )
        for number in range(12)
    ]
    for _ in range(400):
        body = random.choice(bodies)
        body.velocity = (random.uniform(-1, 1) * random.choice([99, 3000, 1e6]), 0)[order]
        body.move_and_slide(DT)
        spans = [(each.rect[axis], each.rect[axis] + each.size[axis]) for each in bodies]
        ends = [0, *np.ravel(spans), 600]
        assert ends == sorted(ends)


def scattered(random):
    """A world, its statics each with a one-way face or None, and bodies of very different sizes."""
    world, faces, bodies = fm.World(), {}, []
    for _ in range(12):
        rect = [random.randrange(300) for _ in "xy"] + [random.randint(1, 60) for _ in "xy"]
        face = random.choice([None, *FACES])
        faces[world.add_static(rect, fm.Block(0, 0, 1, 1, one_way=face or False))] = face
    for _ in range(30):
        bodies.append(
            world.add_body(
                [random.randrange(300) for _ in "xy"],
                [random.choice([2, 10, 10, 16, 16, 120]) for _ in "xy"],
                solid=random.random() < 0.8,
                floating=True,
                collision_layer=random.choice([1, 2, 4]),
                collision_mask=random.choice([fm.ALL, 1, 3, 5]),
            )
        )
    return world, faces, bodies


@seeds
def test_a_straight_move_stops_at_the_first_face_or_body(random, seed):
    _, faces, bodies = scattered(random)
    for _ in range(200):
        body, axis = random.choice(bodies), random.randrange(2)
        if body.embedded:
            continue
        distance = random.choice([-1, 1]) * random.choice([1, 7, 40, 150])
        others = [other for other in bodies if other != body and meet(body, other)]
        boxes = [(static.rect, face) for static, face in faces.items()]
        free = free_distance(body.rect, axis, distance, boxes + [(o.rect, None) for o in others])
        inside = [other for other in others if overlap(body.rect, other.rect)]
        start, body.velocity = body.position, np.eye(2)[axis] * distance
        body.move_and_slide(1)
        assert abs(Fraction(body.position[axis] - start[axis])) == free
        assert body.position[1 - axis] == start[1 - axis]
        hit = [contact.collider for contact in body.contacts if contact.collider in others]
        assert body.touched in (inside or hit or [None])


@seeds
def test_a_ray_stops_at_the_first_face_or_body(random, seed):
    world, faces, bodies = scattered(random)
    for _ in range(100):
        random.choice(bodies).shift((random.uniform(-30, 30), random.uniform(-30, 30)))
        start, end = ([float(snapped(random.uniform(-99, 400))) for _ in "xy"] for _ in "ab")
        if random.random() < 0.3:
            axis = random.randrange(2)
            end[axis] = start[axis]
        mask, ignored = random.choice([fm.ALL, 1, 3]), random.choice([None, *bodies])
        targets = faces | {
            body: None
            for body in bodies
            if body.solid and body.collision_layer & mask and body != ignored
        }
        entries = {each: ray_entry(start, end, each.rect, face) for each, face in targets.items()}
        fractions = [entry[0] for entry in entries.values() if entry]
        hit = world.raycast(start, end, collision_mask=mask, ignore=ignored)
        assert bool(hit) == bool(fractions)
        if hit:
            assert hit.fraction == pytest.approx(float(min(fractions)), abs=1e-7)
            assert entries[hit.collider] == (min(fractions), hit.normal)
