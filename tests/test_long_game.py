"""One long game that uses everything at once, played straight through and by saves and rewinds.

Its project has two rooms. The hall is seen from above, and the cave from the side. Inputs are
drawn as in test_determinism.py, so the game has a golden hash.
"""

import hashlib
import json
import pickle
from collections import Counter

import numpy as np
import pytest

import fastmove as fm
from tests.fleet.checker import check_turn
from tests.hardening.promises import clear_movers
from tests.test_determinism import Dice

GOLDEN = "a9a04adf59237828"
STEPS, DT, TILE = 600, 1 / 30, 16
HALL = """
    ####################
    #........#.........#
    #........#...##....#
    #..##..............#
    #..##....#.........#
    #........#....#....#
    #........#....#....#
    #..................#
    #........#.........#
    ####################
"""
CAVE = """
    ################
    #..............#
    #..............#
    #..........H####
    #..........H...#
    #..........H...#
    #.....---..H...#
    #..........H...#
    #..........H...#
    ################
"""
CAVE_LEFT = 20 * TILE
STAIRS = (2, 1), (17, 8)
LIFT_PATH = (352.3, 130.1), (352.3, 70.7), (390.9, 70.7)
PERCHES = (536, 48), (440, 96), (420, 144), (552, 144)
HERO_SIZE = 10.3, 14.1
TUNING = fm.PlatformerTuning(air_jumps=1, wall_jump=(200, 400), wall_jump_lock=0.1).scaled(0.5)


def room(art, **objects):
    marks = fm.parse_tiles(art, {mark: ord(mark) for mark in ".#-H"})
    size = {"width": marks.shape[1], "height": marks.shape[0]}
    tile_size = {"tilewidth": TILE, "tileheight": TILE}
    layers = [
        {"type": "tilelayer", "name": name, "data": (1 * (marks.flat == ord(mark))).tolist()} | size
        for name, mark in {"Walls": "#", "Ledges": "-", "Ladders": "H"}.items()
    ]
    for name, rects in objects.items():
        things = [dict(zip(("x", "y", "width", "height"), rect, strict=True)) for rect in rects]
        layers.append({"type": "objectgroup", "name": name, "objects": things})
    tileset = {"firstgid": 1, "image": "set.png", "columns": 1, "tilecount": 1} | tile_size
    return {"orientation": "orthogonal", "tilesets": [tileset], "layers": layers} | size | tile_size


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    rugs = (90, 30, 40, 50), (170, 90, 40, 40)
    files = {
        "hall.tmj": room(HALL, Doors=[(144, 48, 16, 16)], Zones=rugs),
        "cave.tmj": room(CAVE, Zones=[(170, 60, 30, 20)]),
        "game.world": {
            "maps": [{"fileName": "hall.tmj"}, {"fileName": "cave.tmj", "x": CAVE_LEFT}]
        },
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return fm.load_project(folder / "game.world")


def hall_point(dice):
    return dice.between(20, 300), dice.between(20, 140)


def pairs(array):
    return {*map(tuple, array.tolist())}


class Game:
    """All its state is in the library's objects, and a step's inputs depend on its number alone."""

    def __init__(self, project, seed):
        self.project, self.seed = project, seed
        self.world = project.world(solid=["Walls", "Doors"], one_way="Ledges", ladders="Ladders")
        [self.door] = self.world.statics
        self._furnish_the_grid()
        self._fill_the_hall()
        self._fill_the_cave()
        self.targets = self.army, self.hero.body, self.climbers.bodies, self.crates, self.wave
        self.shots = fm.Projectiles(self.world, 40, radius=1.3, targets=self.targets, bounces=1)
        self.sensors = [fm.Sensor(project.zones("Zones"), each) for each in self.targets[:3]]

    def _furnish_the_grid(self):
        grid = self.grid = self.project.grid(solid="Walls")
        grid.set_cost(grid.cells_in((80, 80, 48, 48)), 2.5)
        grid.set_step([(11, y) for y in range(1, 5)], [(12, y) for y in range(1, 5)], False)
        grid.set_link(*STAIRS, 3)
        grid.prepare()
        self.field = grid.flow_field(STAIRS[0], outward=True)

    def _fill_the_hall(self):
        body = self.world.add_body((120, 24), 11.3, solid=True, floating=True)
        self.hero = fm.TopDown(body, 90, acceleration=700)
        self.cart = self.world.add_platform((180, 100, 14, 14))
        self.cart.follow([(187, 107), (200, 70), (180, 70)], speed=21, loop=True)
        grids = self.world.grid(), self.grid
        self.army = fm.Crowd(grids, 24, world=self.world, links=True, costs_slow=True)
        self.fleet = fm.Fleet(self.grid, 6, seed=self.seed)
        self.fleet.add([(1, y) for y in range(2, 8)])
        self.wave = fm.Formation(
            4, 2, pitch=12, origin=(240, 24), member_size=6, left=170, right=296, floor=140
        )

    def _fill_the_cave(self):
        world = self.world
        self.lift = world.add_platform((336, 128, 32, 4))
        self.lift.follow(LIFT_PATH, speed=33)
        self.crates = world.add_bodies([(350, 122), (352, 112), (450, 139)], 9.1, pushable=True)
        bodies = world.add_bodies(PERCHES, HERO_SIZE, anchor="feet", solid=True)
        self.climbers = fm.Platformers(bodies, TUNING)
        self.pilots = fm.Pilots(fm.JumpMap(world, HERO_SIZE, TUNING, DT, effort=1), self.climbers)

    def snapshot(self):
        return fm.snapshot(
            self.hero, self.pilots, self.shots, self.fleet, self.field, *self.sensors
        )

    def play(self, step, tally):
        """Make one step, check its promises, and return a digest of all that can be seen."""
        digest, dice = hashlib.sha256(), Dice(self.seed * STEPS + step)
        self._edit(step, dice)
        for part in self._walk, self._climb, self._shoot, self._sense, self._take_a_turn:
            for value in part(step, dice, tally):
                digest.update(np.asarray(value, "<f8").tobytes())
        return digest.digest()

    def _edit(self, step, dice):
        if step % 45 == 0:
            self.door.collision_layer ^= 1
            self.grid.set_walkable((9, 3), not self.door.collision_layer)
        if step % 150 == 40:
            self.world.layer("Ledges").set_tiles((26, 6), [[0, 0, 0]])
            self.world.layer("Walls").set_tiles((3, 3), [[0, 0], [0, 0]])
        if step % 150 == 90:
            for name in self.project:
                self.project.paste(self.world, name)
        if step % 25 == 0:
            self.grid.set_cost((10 + dice.below(3), 5 + dice.below(4)), 1 + dice.below(3))
            self.grid.set_step((6, 3), (7, 3), dice.random() < 0.5)

    def _walk(self, step, dice, tally):
        army, hero = self.army, self.hero
        if len(army) < army.capacity:
            kind = dice.below(2)
            army.add(hall_point(dice), radius=3.1 + kind, speed=61, kind=kind, pushable=not kind)
        if step % 70 == 0:
            hero.walk_to(hall_point(dice))
        army.send(army.active & (army.kinds == 0), hero.body.position)
        army.send(army.active & (army.kinds == 1), self.grid.center_of(STAIRS[step // 100 % 2]))
        self.cart.update(DT)
        for mover in hero, army:
            was_clear = clear_movers(mover)
            mover.update(DT)
            assert clear_movers(mover)[was_clear].all()
        assert not army.on_link[army.kinds == 0].any()
        tally.update(crossings=army.on_link.sum(), arrivals=army.arrived.sum())
        yield from (hero.body.position, hero.body.velocity, self.cart.rect, army.active)
        yield from (army.positions, army.remaining, army.on_link, army.arrived, army.stuck)

    def _climb(self, step, dice, tally):
        bodies, pilots = self.climbers.bodies, self.pilots
        if step % 30 == 0:
            pilots.go_to(dice.below(len(bodies)), PERCHES[dice.below(len(PERCHES))])
        if step % 200 == 100:
            pilots.go_touch(0, (400, 70, 6, 6))
        self.lift.update(DT)
        crates_were_clear = clear_movers(self.crates)
        were_clear = clear_movers(bodies)
        self.climbers.update(DT, **pilots.inputs())
        self.crates.move_and_slide(DT, gravity=700)
        assert clear_movers(bodies)[were_clear].all()
        assert clear_movers(self.crates)[crates_were_clear].all()
        for batch in bodies, self.crates:
            assert {self.project.level_at(point) for point in batch.positions} == {"cave"}
        assert not (pilots.arrived & pilots.stopped_short).any()
        tally.update(jumps=self.climbers.jumped.sum(), perches=pilots.arrived.sum())
        tally.update(rides=bool(self.crates.on_floor[0] and self.crates.positions[0, 1] < 100))
        yield from (bodies.positions, bodies.velocities, self.crates.positions, self.lift.rect)
        yield from (pilots.arrived, pilots.stopped_short)

    def _shoot(self, step, dice, tally):
        army, body, shots = self.army, self.hero.body, self.shots
        self.wave.update(DT)
        ids = np.flatnonzero(army.active)
        shooter, aims = ids[dice.below(len(ids))], dice.table(3, 2, -300, 300)
        if step % 4 == 0:
            shots.fire(body.position, aims[0], seconds=1, ignore=body)
            shots.fire(army.positions[shooter], aims[1], seconds=1, ignore=(army, shooter))
        if step % 12 == 0:
            shots.fire((460, 40), aims[2], seconds=1)
        walls = self.world.layer("Walls")
        were_clear = walls.tiles_at(shots.positions) == 0
        hits = shots.update(DT)
        assert not shots.active[hits.shots].any()
        assert not walls.tiles_at(shots.positions[were_clear]).any()

        ends = dice.table(len(ids), 2) * (320, 160)
        rays = self.world.raycasts(
            army.positions[ids], ends, ignore=(army, ids), targets=self.targets
        )
        assert (rays.rows_in(army) != ids).all()
        yield from (*hits, shots.positions, shots.active, rays.points, rays.rows_in(army))

        agents, heroes, climbers, _, members = map(hits.rows_in, self.targets)
        for agent, hero, climber, normal in zip(
            agents, heroes, climbers, hits.normals, strict=True
        ):
            if agent >= 0:
                army.knock_back(agent, -110 * normal, 0.23)
            if hero >= 0:
                self.hero.knock_back(-110 * normal, 0.23)
            if climber >= 0:
                self.climbers.knock_back(climber, -110 * normal, 0.23)
        if step % 3 == 0:
            army.remove(np.unique(agents[agents >= 0]))
        self.wave.kill(members[members >= 0])
        assert self.wave.count == self.wave.alive.sum()
        struck = {"agents": agents, "heroes": heroes, "climbers": climbers, "members": members}
        tally.update({f"{name} hit": (rows >= 0).sum() for name, rows in struck.items()})
        yield from (self.wave.positions, self.wave.alive)

    def _sense(self, step, dice, tally):
        for number, sensor in enumerate(self.sensors):
            before = pairs(sensor.inside)
            events = sensor.update()
            entered, exited = map(pairs, events)
            assert pairs(sensor.inside) == (before | entered) - (exited - (before & entered))
            tally[f"exits from sensor {number}"] += len(exited)
            yield from events

    def _take_a_turn(self, step, dice, tally):
        if step % 3:
            return
        grid, fleet = self.grid, self.fleet
        goal = grid.nearest_walkable(grid.cell_at(hall_point(dice)))
        if step % 15 == 0:
            fleet.send(dice.below(len(fleet)), goal)
        before = fleet.cells.copy()
        fleet.step(blocked=grid.cell_at(self.hero.body.position))
        check_turn(grid, before, fleet.cells)

        self.field.refresh()
        path, costs = grid.find_path(STAIRS[0], goal), grid.distances(STAIRS[0], fleet.cells)
        assert grid.prepared
        assert path.cost == pytest.approx(self.field.distance_at(goal), rel=1e-4)
        assert np.allclose(costs[0], [*map(self.field.distance_at, fleet.cells)], rtol=1e-4)

        radii, seen = dice.table(1, len(fleet), 2, 6)[0], grid.field_of_view(goal, 2)
        views = [seen.copy(), *map(grid.field_of_view, fleet.cells, radii)]
        grid.field_of_view(fleet.cells, radii, out=seen)
        assert np.array_equal(seen, np.any(views, axis=0))
        tally.update({"trips": fleet.arrived.sum(), "paths by stairs": len(path.links)})
        yield from (fleet.cells, path.cells, self.field.distance, costs, seen)


@pytest.fixture(scope="module")
def straight_play(project):
    game, tally = Game(project, seed=1), Counter()
    return [game.play(step, tally) for step in range(STEPS)], tally


def test_everything_happens(straight_play):
    _, tally = straight_play
    assert all(tally.values()), tally


def test_golden_hash(straight_play):
    digests, _ = straight_play
    found = hashlib.sha256(b"".join(digests)).hexdigest()[:16]
    assert found == GOLDEN, f'if the change is meant, GOLDEN needs "{found}"'


def replay(game, digests, dice):
    """Play to the end, going on from a save or going back to a snapshot at random moments."""
    step, moments, detours = 0, [], Counter()
    while step < len(digests):
        assert game.play(step, Counter()) == digests[step], f"step {step} differs, after {detours}"
        step += 1
        chance = dice.random()
        if chance < 0.02:
            game, moments = pickle.loads(pickle.dumps(game)), []
            detours["loads"] += 1
        elif chance < 0.2:
            moments = [*moments[-2:], (step, game.snapshot())]
        elif chance < 0.24 and moments:
            # Play that is thrown away, as after a wrong guess at a peer's input.
            game.play(dice.below(STEPS // 5) * 5, Counter())
            step, moment = moments[dice.below(len(moments))]
            moment.restore()
            detours["restores"] += 1
    return detours


def test_saves_and_rewinds_change_nothing(project, straight_play):
    digests, _ = straight_play
    detours = replay(Game(project, seed=1), digests, Dice(1))
    assert min(detours["loads"], detours["restores"]) >= 5
