"""The same calls give the same bits: on every platform, and in every process.

Inputs come from `Random.random` and plain arithmetic, which no release of Python or numpy changes.
Poses are left out, since they use the platform's `sin` and `exp`.
"""

import hashlib
import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from PIL import Image

import fastmove as fm

GOLDEN = {
    "rasters": "1a96ab8300338992",
    "paths": "58e4cc3e8573ab76",
    "blocks": "54603b0a8232148c",
    "routes": "ba71d3725a41a245",
    "fields": "0ba7bd91123864fc",
    "distances": "49e90b75cf939198",
    "tactics": "a5372bb3092bc944",
    "bodies": "686c9dcb0eb0c180",
    "solid_bodies": "252d82d5f502a255",
    "walker": "30d6adc07d5ed454",
    "top_down": "393c446ae2be62eb",
    "platformer": "9584e99cfc8afbf3",
    "platformer_moves": "9e13a6075c217504",
    "platformers": "c60ebfed7d70a810",
    "raycasts": "d1a92cfa28a43972",
    "formation": "45d0a7adaaca0665",
    "crowd": "abc86328b764c636",
    "skirmish": "46ea9b682e81b4ef",
    "fleet_steps": "3be5a6ba9fc97c9b",
    "fleet_plans": "23f146221fbf6bac",
    "knocks": "d05b628074beb36a",
    "lookups": "f906962e757632dc",
    "rewinds": "77e441af87e536f1",
    "action": "87a95abdce99480c",
    "small_moves": "5167c44ab053fdd4",
    "jumps": "6838ea6879a3e1c7",
    "sprites": "234c8731a2e22175",
    "large_units": "71ebc1f1044009bd",
    "views": "4353fc9e3fb0a6e0",
    "pictures": "c250648e8213be16",
}
DT = 1 / 60
SIDE = 48  # cells


class Dice(Random):
    def between(self, low, high):
        return low + (high - low) * self.random()

    def below(self, count):
        return int(count * self.random())

    def table(self, rows, columns, low=0, high=1):
        return np.array([[self.between(low, high) for _ in range(columns)] for _ in range(rows)])

    def open_cell(self, grid):
        while not grid.is_walkable(cell := (self.below(SIDE), self.below(SIDE))):
            pass
        return cell


def rubble(dice, *, weighted=False, walls=0.2, **options):
    cost = dice.table(SIDE, SIDE, 1, 4) if weighted else None
    return fm.Grid(dice.table(SIDE, SIDE) > walls, cost=cost, cell_size=(7.3, 6.1), **options)


def distinct_cells(dice, grid, count):
    cells = {}
    while len(cells) < count:
        cells[dice.open_cell(grid)] = None
    return list(cells)


def hills():
    art = """
        ....................
        ...............H....
        ......---......H###.
        ..v.........b..H....
        ......../#L....H....
        ...sS../###L...H..#.
        ####################
    """
    shapes = {
        "#": fm.SOLID,
        "-": fm.ONE_WAY,
        "H": fm.LADDER,
        "/": fm.Slope(0, 1),
        "L": fm.Slope(1, 0),
        "s": fm.Slope(0, 0.3),
        "S": fm.Slope(0.3, 0),
        "v": fm.Slope(0.2, 0.9, ceiling=True),
        "b": fm.Block(0.1, 0.2, 0.7, 0.5),
    }
    tiles = fm.parse_tiles(art, {mark: ord(mark) for mark in [".", *shapes]})
    layer = fm.TileLayer(tiles, 31.7, {ord(mark): shape for mark, shape in shapes.items()})
    return fm.World(layer, bounded=True)


def paths(dice):
    for diagonals in ("clear", "graze", "always", "never"):
        for weighted in (False, True):
            grid = rubble(dice, weighted=weighted, diagonals=diagonals)
            for turn in range(16):
                if turn == 8:
                    grid.prepare()
                start, goal = dice.open_cell(grid), dice.open_cell(grid)
                path = grid.find_path(start, goal, nearest=True, agent_size=1 + (turn % 4 == 3))
                yield path.cells
                yield path.cost if path else -1
                grid.set_walkable(dice.open_cell(grid), False)


def blocks(dice):
    """Costs in patches tie often, so this shows any change in how blocks are searched."""
    for diagonals in ("clear", "graze", "always", "never"):
        patches = np.floor(dice.table(6, 6, 1, 4)).repeat(8, 0).repeat(8, 1)
        grid = fm.Grid(dice.table(SIDE, SIDE) > 0.1, cost=patches, diagonals=diagonals)
        field = grid.flow_field(dice.open_cell(grid))
        for turn in range(24):
            if turn == 8:
                grid.prepare()
            path = grid.find_path(dice.open_cell(grid), dice.open_cell(grid), nearest=True)
            yield from (path.cells, path.expanded)
            grid.set_walkable((dice.below(SIDE), dice.below(SIDE)), turn % 2 == 0)
            grid.set_cost(dice.open_cell(grid), dice.between(0.5, 2) if turn > 16 else 2)
            field.refresh()
            yield from (field.distance, field.direction)


def routes(dice):
    for weighted in (False, True):
        grid = rubble(dice, weighted=weighted, walls=0.1)
        for box in [(0, 0), (5.5, 3.3), (9.1, 7.7)] * 6:
            route = grid.find_route(*dice.table(2, 2, 0, 290), box=box, nearest=True)
            yield from (route.points, route.length)


def fields(dice):
    for weighted in (False, True):
        grid = rubble(dice, weighted=weighted)
        field = grid.flow_field([dice.open_cell(grid) for _ in range(3)])
        area = grid.reachable(dice.open_cell(grid), 17.5)
        yield from (field.distance, field.direction, area.cells, area.costs)


def distances(dice):
    """Floods and searches round differently, so this shows any change in the choice of them."""
    for diagonals in ("clear", "never"):
        for weighted in (False, True):
            grid = rubble(dice, weighted=weighted, diagonals=diagonals)
            cells = distinct_cells(dice, grid, 40)
            yield from (grid.distances(cells), grid.distances(cells[:2], cells[2:5]))
            yield grid.distances(cells, cells[:3], blocked=cells, workers=2)


def rasters(dice):
    """Free ground, costs that need wide or coarser sums, and the other rules for steps."""
    for dearest in (7.3, 1e6, 1e12):
        for rule, step_size in ("mean", None), ("enter", (30, 20)), ("mean", (1, 2.7)):
            cost = np.array([0, 0.013, 1, 5.1, dearest])[dice.table(SIDE, SIDE, 0, 5).astype(int)]
            walkable = dice.table(SIDE, SIDE) > 0.1
            grid = fm.Grid(walkable, cost=cost, cost_rule=rule, step_size=step_size)
            cells = distinct_cells(dice, grid, 4)
            field, path = grid.flow_field(cells, outward=True), grid.find_path(*cells[:2])
            yield from (field.distance, field.direction, field.goal_index, path.cells, path.cost)


def tactics(dice):
    """Closed steps, links, hexes, ties, views and fields with values."""
    kinds = [{"diagonals": rule} for rule in ("clear", "graze", "always", "never")]
    kinds += [{"hex": layout} for layout in ("odd-r", "even-r", "odd-q", "even-q")]
    for number, options in enumerate(kinds):
        grid = rubble(dice, weighted=number % 3 == 1, walls=0.1, **options)
        field = grid.flow_field(
            grid.to_array(), values=dice.table(SIDE, SIDE, -30, 30), blocked=dice.open_cell(grid)
        )
        for turn in range(12):
            for _ in range(25):
                x, y, down = dice.below(SIDE - 1), dice.below(SIDE - 1), dice.below(2)
                grid.set_step((x, y), (x + 1 - down, y + down), False, both_ways=turn % 4 > 0)
            if turn == 6:
                grid.prepare()
            start, goal = dice.open_cell(grid), dice.open_cell(grid)
            for ties in "any", "turns", "line":
                path = grid.find_path(start, goal, nearest=True, ties=ties)
                yield from (path.cells, path.links, path.cost, path.expanded)
            if turn > 2 and start != goal:
                grid.set_link(start, goal, dice.between(0.5, 9), both_ways=turn % 2 == 0)
            field.refresh()
            area = grid.reachable(start, 6.5)
            yield from (field.distance, field.direction, area.cells, area.costs)
            yield grid.field_of_view(start, dice.between(3, 30))
            if not grid.hex:
                ends, box = dice.table(2, 2, 0, 290), dice.table(1, 2, 0, 9)[0]
                yield grid.find_route(*ends, box=box, nearest=True).points
        if not grid.hex:
            army = fm.Crowd(grid, 30)
            army.send(army.add(dice.table(30, 2, 10, 280), radius=2.3, speed=60), (150, 150))
            yield march(army).positions


def bodies(dice):
    world = hills()
    lift = world.add_platform((400.3, 150.1, 50, 7))
    falling = world.add_bodies(dice.table(100, 2) * (600, 180) + 9, dice.table(100, 2, 2, 17))
    floating = world.add_bodies(dice.table(50, 2) * (600, 180) + 9, 9.9, floating=True)
    for step in range(180):
        if step % 30 == 0:
            falling.velocities[:] = dice.table(100, 2, -400, 400)
            floating.velocities[:] = dice.table(50, 2, -400, 400)
        lift.move((-0.7, 0.3 if step < 90 else -0.3))
        falling.move_and_slide(DT, gravity=981)
        floating.move_and_slide(DT)
        yield from (falling.positions, falling.velocities, falling.on_floor, floating.positions)
        if hit := world.raycast(*dice.table(2, 2) * (600, 220)):
            yield *hit.point, *hit.normal, hit.distance
    yield fm.overlapping_pairs(falling.rects())


def solid_bodies(dice):
    world = hills()
    world.add_static((90.2, 100.4, 11.3, 89.8), fm.Slope(0, 1))
    world.add_static((20.5, 186.1, 40.7, 4.1))
    for number, face in enumerate(("top", "bottom", "left", "right")):
        world.add_static(
            (120.1 * (number + 1), 70.3, 9.7, 60.9), fm.Block(0, 0, 1, 1, one_way=face)
        )
    lift = world.add_platform((400.3, 150.1, 50, 7))
    batches = [
        world.add_bodies(dice.table(40, 2) * (600, 180) + 9, dice.table(40, 2, 5, 23), **options)
        for options in (
            {"pushable": True},
            {"solid": True, "collision_layer": 2, "max_slope": 0.9},
            {"pushable": True, "floating": True, "collision_mask": 1},
            {"step_height": 7.7},
        )
    ]
    for step in range(180):
        lift.move((-0.7, 0.3 if step < 90 else -0.3))
        for batch, gravity in zip(batches, (981, 981, 0, 400), strict=True):
            if step % 30 == 0:
                batch.velocities[:] = dice.table(40, 2, -300, 300)
            batch.move_and_slide(DT, gravity=gravity)
            yield from (batch.positions, batch.velocities, batch.on_floor, batch.crushed)
            yield batch.touched_by(batches[0])
        if hit := world.raycast(*dice.table(2, 2) * (600, 220)):
            yield *hit.point, *hit.normal, hit.distance


def walker(dice):
    view = fm.Perspective(10, 280, 0.45, 1, scale_speed=True)
    zones = [fm.Zone("pond", center=(170.3, 140.9), radius=77.7)]
    grid = rubble(dice, walls=0.1)
    hero = fm.Walker(grid, (20, 20), speed=213, box=(4, 2), perspective=view, zones=zones)
    for step in range(600):
        if step % 75 == 0:
            hero.walk_to(dice.table(1, 2, 0, 290)[0])
        yield [event.position for event in hero.update(DT)]
        yield hero.position


def top_down(dice):
    layer = fm.TileLayer((dice.table(16, 16) < 0.15).astype(int), 20.3, {1: fm.SOLID})
    layer.set_tile((0, 0), 0)
    hero = fm.TopDown(fm.World(layer, bounded=True).add_body((10, 10), 13.1), speed=177)
    for _ in range(8):
        hero.walk_to(dice.table(1, 2, 0, 320)[0])
        for direction in [(0, 0)] * 45 + [dice.table(1, 2, -1, 1)[0]] * 20 + [(1, 0)] * 10:
            hero.update(DT, direction)
            yield hero.body.position, hero.facing


def platformer(dice):
    hero = fm.Platformer(hills().add_body((20, 150), (21.3, 29.9)))
    clock = fm.FixedStep(120)
    for turn in range(60):
        keys = {name: dice.random() < 0.3 for name in ("jump_held", "run", "crouch")}
        move, climb = dice.between(-0.3, 1) * (1 if turn < 40 else -1), dice.below(3) - 1
        for _ in range(20):
            for dt in clock.steps(dice.between(0.005, 0.03)):
                hero.update(dt, move=move, climb=climb, **keys)
            yield hero.body.interpolated(clock.alpha), hero.body.velocity


ACROBAT = fm.PlatformerTuning(
    air_jumps=1, air_control=0.7, wall_slide_speed=61.3, wall_jump=(211.7, 390.1)
)


def platformer_moves(dice):
    """Air jumps, wall slides, wall jumps, dashes, bounces and respawns."""
    hero = fm.Platformer(hills().add_body((20, 150), (21.3, 29.9)), ACROBAT)
    for turn in range(90):
        move, jump = dice.between(0.3, 1) * (1 if turn % 30 > 12 else -1), dice.random() < 0.5
        if turn % 7 == 6:
            hero.dash(dice.table(1, 2, -500, 500)[0], dice.between(0.05, 0.2))
        if turn % 11 == 10:
            hero.bounce(dice.between(20, 90))
        if turn == 60:
            hero.reset((40.3, 90.7))
        for _ in range(12):
            hero.update(DT, move=move, jump_held=jump)
            yield *hero.body.position, *hero.body.velocity, hero.wall_side, hero.can_jump


def platformers(dice):
    batch = hills().add_bodies(dice.table(30, 2) * (600, 40) + 15, dice.table(30, 2, 12, 25))
    heroes = fm.Platformers(batch, ACROBAT)
    for _ in range(20):
        move, climb = dice.table(2, 30, -1, 1)
        jump, run, crouch = dice.table(3, 30) < 0.4
        heroes.dash(dice.below(30), dice.table(1, 2, -500, 500)[0], 0.13)
        heroes.reset(dice.below(30), (40.3, 90.7))
        for _ in range(12):
            heroes.update(DT, move=move, climb=climb, jump_held=jump, run=run, crouch=crouch)
            yield from (batch.positions, batch.velocities, heroes.wall_side, heroes.landed)


def raycasts(dice):
    world = hills()
    world.add_static((90.2, 100.4, 11.3, 89.8), fm.Slope(0, 1))
    world.add_platform((400.3, 150.1, 50, 7))
    eyes = world.add_bodies(dice.table(40, 2) * (600, 180) + 9, 9.9, solid=True)
    ends = (dice.table(640, 2) * (700, 260) - 20).reshape(40, 16, 2)
    yield from world.raycasts(eyes.positions, ends, ignore=eyes)


def formation(dice):
    wave = fm.Formation(11, 5, pitch=(30.1, 27.3), step=dice.between(3, 4), interval=0.003)
    for _ in range(200):
        wave.update(dice.between(0, 0.1))
        if hit := wave.hit((dice.between(40, 460), dice.between(200, 620), 4, 12)):
            wave.kill(hit)
        yield from (wave.positions, wave.alive, wave.shooters())
    yield from (wave.advance(10**6), wave.positions)


def crowd(dice):
    grid = rubble(dice, weighted=True, walls=0.05)
    army = fm.Crowd(grid, 200)
    for layout in (None, "line", "column", "box", "wedge", "ring"):
        radii = dice.table(1, 30, 1.5, 3.5)[0]
        squad = army.add(dice.table(30, 2, 10, 280), radius=radii, speed=dice.between(40, 70))
        facing = dice.between(-3, 3) if layout in ("box", "ring") else None
        army.send(squad, dice.table(1, 2, 50, 240)[0], layout=layout, facing=facing)
    for step in range(360):
        if step == 100:
            grid.set_walkable(grid.cells_in((150, 60, 7, 120)), False)
        army.update(DT)
        yield from (army.positions[army.active], army.arrived)


def skirmish(dice):
    """Two teams with goals of their own, which chase, hold, are knocked back and are built over."""
    grid = rubble(dice, weighted=True, walls=0.1)
    army = fm.Crowd(grid, 120, pass_after=0.4)
    red, blue = (
        army.add(dice.table(60, 2, 10, 280), radius=radius, speed=55.5, team=team)
        for team, radius in enumerate((2.7, dice.table(1, 60, 1.5, 4.5)[0]))
    )
    army.send_each(red, dice.table(60, 2, 10, 280))
    for step in range(360):
        prey = army.nearest(blue[:30], red, within=90.5)
        army.send_each(blue[:30][prey >= 0], army.positions[prey[prey >= 0]])
        army.send(blue[30:], (20 + 0.7 * step, 140.3))
        if step % 40 == 20:
            army.hold(red[dice.below(60)])
            army.push(red[:20], dice.table(20, 2, -15, 15))
            army.teleport(blue[dice.below(60)], dice.table(1, 2, 10, 280))
            grid.set_walkable(grid.cells_in((*dice.table(1, 2, 10, 250)[0], 20, 20)), False)
        army.update(DT)
        yield from (prey, army.positions, army.remaining, army.arrived, army.stuck, army.held)


def fleet_steps(dice):
    """Goals, a shared goal and a field, among edits, blocked cells and held agents."""
    for options in {"diagonals": "never"}, {"weighted": True}, {"hex": "odd-r"}:
        grid = rubble(dice, **options)
        fleet = fm.Fleet(grid, 150, seed=dice.below(1000))
        ids = fleet.add(distinct_cells(dice, grid, 150))
        fleet.send(ids[:100], distinct_cells(dice, grid, 100))
        fleet.send(ids[100:115], dice.open_cell(grid))
        fleet.send(ids[115:130], grid.flow_field(dice.open_cell(grid)))
        for turn in range(40):
            if turn % 8 == 4:
                grid.set_walkable(distinct_cells(dice, grid, 9), False)
                grid.set_link(*distinct_cells(dice, grid, 2), both_ways=False)
                fleet.hold(dice.below(150))
            fleet.step(blocked=dice.open_cell(grid))
            yield from (fleet.cells, fleet.arrived)


def fleet_plans(dice):
    for diagonals in "never", "clear":
        grid = rubble(dice, walls=0.1, diagonals=diagonals)
        cells = distinct_cells(dice, grid, 200)
        cells = [cell for cell in cells if grid.reachable(cell, 9).costs.size > 30]
        fleet = fm.Fleet(grid, 200, seed=dice.below(1000))
        fleet.send(fleet.add(cells)[20:], cells[:-20])
        for work in 0, 50_000:
            plan = fleet.plan(refine=work)
            assert plan.found
            yield from (plan.cells, plan.cost, plan.lower_bound)


def knocks(dice):
    """Knock-backs, and walks round solid bodies."""
    layer = fm.TileLayer((dice.table(16, 16) < 0.1).astype(int), 20.3, {1: fm.SOLID})
    world = fm.World(layer, bounded=True)
    world.add_bodies(dice.table(25, 2, 10, 310), 11.7, solid=True, floating=True)
    hero = fm.TopDown(world.add_body((10, 10), 9.1, solid=True), speed=177)
    for step in range(400):
        if step % 100 == 0:
            hero.walk_to(dice.table(1, 2, 0, 320)[0])
        if step % 70 == 50:
            hero.knock_back(dice.table(1, 2, -300, 300)[0], dice.between(0.1, 0.3))
        hero.update(DT)
        yield hero.body.position


def lookups(dice):
    [layer] = hills().layers
    points = dice.table(200, 2, -40, 700) * (1, 0.4)
    yield from (layer.tiles_at(points), [layer.cell_at(point) for point in points])
    for grid in rubble(dice), rubble(dice, hex="even-q"):
        for point in dice.table(40, 2, 20, 200):
            cell = grid.cell_at(point)
            yield from (grid.center_of(cell), grid.neighbours(cell))


def rewinds(dice):
    """Play that goes on from earlier moments, in any order."""
    world, grid = hills(), rubble(dice, weighted=True, walls=0.1)
    heroes = fm.Platformers(world.add_bodies(dice.table(9, 2) * (600, 40) + 15, 17.3, solid=True))
    army, fleet = fm.Crowd(grid, 20), fm.Fleet(grid, 20)
    army.send(army.add(dice.table(20, 2, 10, 280), radius=2.3, speed=60), (150, 150))
    fleet.send(fleet.add(distinct_cells(dice, grid, 20)), distinct_cells(dice, grid, 20))
    moments = []
    for turn in range(60):
        moments.append(fm.snapshot(heroes, army, fleet))
        if turn % 5 == 4:
            moments[dice.below(turn)].restore()
        grid.set_walkable(dice.open_cell(grid), False)
        world.layers[0].set_tile((dice.below(20), dice.below(6)), ord("-"))
        heroes.update(0.1, move=dice.table(1, 9, -1, 1)[0])
        army.update(0.1)
        fleet.step()
        yield from (heroes.bodies.positions, army.positions, fleet.cells)


def action(dice):
    """A hero among two kinds of agent, with links, mud, a door, a sensor and shots."""
    tiles = dice.table(16, 16) < 0.08
    world = fm.World(fm.TileLayer(tiles, 15.3, {1: fm.SOLID}), bounded=True)
    door = world.add_static((120, 0, 6, 190))
    grids = [world.grid(), fm.Grid(~tiles, cost=dice.table(16, 16, 1, 3), cell_size=15.3)]
    cells = np.argwhere(grids[0].to_array().T)
    for grid in grids:
        grid.set_link(cells[20], cells[-20], 1.5)
    army = fm.Crowd(grids, 40, world=world, links=True, costs_slow=True)
    ids = np.arange(40)
    army.add(dice.table(40, 2, 9, 230), radius=4.1, speed=70, kind=ids % 2, pushable=ids % 3 > 0)
    body = world.add_body(grids[0].center_of(cells[40]), 9.7, solid=True, floating=True)
    hero = fm.TopDown(body, 90, acceleration=700)
    zones = [fm.Zone("pool", center=center, radius=21) for center in dice.table(5, 2, 0, 240)]
    zones.append(fm.Zone("yard", polygon=dice.table(5, 2, 0, 240)))
    sensor = fm.Sensor(zones, army)
    shots = fm.Projectiles(world, 40, radius=1.3, targets=[army, body], bounces=2)
    for step in range(300):
        if step % 60 == 0:
            door.collision_layer ^= 1
            army.send(ids[:30], grids[0].center_of(cells[-20 if step % 120 else 20]))
            direction = dice.table(1, 2, -1, 1)[0]
        army.send(ids[30:], body.position)
        hero.update(DT, direction)
        army.update(DT)
        shots.fire(body.position, dice.table(1, 2, -500, 500), seconds=0.5, ignore=body)
        hits = shots.update(DT)
        struck = hits.rows_in(army)
        army.knock_back(struck[struck >= 0], -130 * hits.normals[struck >= 0], 0.23)
        rays = world.raycasts(body.position, dice.table(3, 2, 0, 240), ignore=body, targets=army)
        yield from (army.positions, army.on_link, body.position, *sensor.update(), *hits, struck)
        yield from (rays.points, rays.rows_in(army))


def small_moves(dice):
    """Platformers that are knocked back and jump off walls, round a lift on a path."""
    world = hills()
    lift = world.add_platform((60, 120, 70, 7), one_way=True)
    lift.follow(dice.table(4, 2, 50, 150), speed=83, loop=True)
    tuning = fm.PlatformerTuning(wall_jump=(210, 430), wall_jump_lock=0.17)
    heroes = fm.Platformers(world.add_bodies(dice.table(9, 2, 20, 90), (13, 21)), tuning)
    for step in range(300):
        if step % 20 == 0:
            heroes.knock_back(dice.below(9), dice.table(1, 2, -300, 300)[0], 0.31)
        lift.update(DT)
        heroes.update(DT, move=dice.table(1, 9, -1, 0.5)[0], jump_held=dice.table(1, 9)[0] < 0.8)
        yield from (lift.rect, heroes.bodies.positions)


def jumps(dice):
    """A jump map that is edited, its answers, and piloted heroes that are knocked about."""
    world, size = hills(), (21.3, 29.9)
    spikes = [(dice.between(100, 500), 180.3, 20.7, 9)]
    jumps = fm.JumpMap(world, size, ACROBAT, 1 / 30, avoid=spikes, effort=2)
    heroes = fm.Platformers(world.add_bodies(dice.table(8, 2) * (600, 40) + 15, size), ACROBAT)
    pilots = fm.Pilots(jumps, heroes)
    for _ in range(3):
        world.add_static((*dice.table(1, 2, 30, 150)[0], 40.1, 5.3))
        spots = np.concatenate(jumps.floors)
        goals = spots[[dice.below(len(spots)) for _ in range(8)]]
        coins = dice.table(3, 4) * (600, 200, 9, 9) + 1
        yield from (spots, jumps.moves, jumps.can_touch(goals[0], coins))
        yield jumps.find_route(goals[0], goals[1], thorough=True).points
        pilots.go_to(slice(None), goals)
        pilots.go_touch(0, coins[0])
        heroes.knock_back(dice.below(8), dice.table(1, 2, -300, 300)[0], 0.31)
        for _ in range(50):
            heroes.update(jumps.dt, **pilots.inputs())
            yield from (heroes.bodies.positions, pilots.arrived, pilots.stopped_short)


def sprites(dice):
    """The art of maps of each orientation."""
    tileset = {"firstgid": 1, "image": "set.png", "columns": 2, "tilecount": 4}
    hexes = {"hexsidelength": 7, "staggeraxis": "x", "staggerindex": "odd"}
    size, tile_size = {"width": 6, "height": 6}, {"tilewidth": 30, "tileheight": 14}
    for orientation in "orthogonal", "isometric", "hexagonal":
        layer = {"type": "tilelayer", "data": [dice.below(5) for _ in range(36)], "offsetx": 0.3}
        document = {"orientation": orientation, "tilesets": [tileset | tile_size]}
        document |= {"layers": [layer | size], **size, **tile_size, **hexes}
        with TemporaryDirectory() as folder:
            (path := Path(folder, "level.tmj")).write_text(json.dumps(document))
            level = fm.load_level(path)
        points = dice.table(9, 2, 0, 80)
        yield from (level.to_screen(points), level.from_screen(points), level.tile_image(2)[1])
        yield [(*sprite.source, *sprite.rect) for sprite in level.sprites()]


def large_units(dice):
    """Paths and routes on a grid that is prepared for them, and paths out of a field."""
    grid = rubble(dice, walls=0.04)
    grid.prepare(agent_size=2)
    field = grid.flow_field(distinct_cells(dice, grid, 3), agent_size=2, outward=True)
    for _ in range(12):
        start, goal = distinct_cells(dice, grid, 2)
        path = grid.find_path(start, goal, agent_size=2, nearest=True)
        route = grid.find_route(*dice.table(2, 2, 0, 290), box=(9.1, 7.7), nearest=True)
        yield from (path.cells, path.expanded, route.points, field.path_to(goal).cells)
        grid.set_walkable(dice.open_cell(grid), False)
        field.refresh()


def views(dice):
    """Many viewers, in walls too, who add to one mask."""
    for layout in None, "odd-r", "even-q":
        grid, seen = rubble(dice, hex=layout), np.zeros((SIDE, SIDE), bool)
        for _ in range(4):
            viewers = dice.table(5, 2, 0, SIDE).astype(int)
            yield grid.field_of_view(viewers, dice.table(1, 5, 0, 12)[0], out=seen)
        yield grid.field_of_view(dice.table(SIDE, SIDE) < 0.002)


def pictures(dice):
    """Animated tiles over a tinted image that repeats. Nothing is rotated, which needs `sin`."""
    frames = [{"tileid": id, "duration": 30 + dice.below(90)} for id in range(4)]
    size, tile_size = {"width": 5, "height": 5}, {"tilewidth": 4, "tileheight": 4}
    tileset = {"firstgid": 1, "image": "set.png", "columns": 2, "tilecount": 4} | tile_size
    layers = [
        {"type": "imagelayer", "image": "set.png", "repeatx": True, "tintcolor": "#ff8040"},
        {"type": "tilelayer", "data": [dice.below(3) for _ in range(25)], "offsetx": 0.7} | size,
    ]
    document = {"orientation": "orthogonal", "layers": layers, "backgroundcolor": "#123456"}
    document["tilesets"] = [tileset | {"tiles": [{"id": 0, "animation": frames}]}]
    with TemporaryDirectory() as folder:
        Image.fromarray(dice.table(8, 8, 0, 256).astype(np.uint8)).save(Path(folder, "set.png"))
        (path := Path(folder, "level.tmj")).write_text(json.dumps(document | size | tile_size))
        level = fm.load_level(path)
        for time in dice.table(1, 4, 0, 9)[0]:
            yield from (
                level.picture(time=time),
                [each.source for each in level.sprites(time=time)],
            )


SCRIPTS = {
    script.__name__: script
    for script in (
        paths,
        blocks,
        routes,
        fields,
        distances,
        rasters,
        tactics,
        bodies,
        solid_bodies,
        walker,
        top_down,
        platformer,
        platformer_moves,
        platformers,
        raycasts,
        formation,
        crowd,
        skirmish,
        fleet_steps,
        fleet_plans,
        knocks,
        lookups,
        rewinds,
        action,
        small_moves,
        jumps,
        sprites,
        large_units,
        views,
        pictures,
    )
}


def fingerprint(name, seed=1):
    digest = hashlib.sha256()
    for value in SCRIPTS[name](Dice(seed)):
        digest.update(np.asarray(value, "<f8").tobytes())
    return digest.hexdigest()[:16]


@pytest.mark.parametrize("name", SCRIPTS)
def test_golden_hash(name):
    found = fingerprint(name)
    assert found == GOLDEN.get(name), f'if the change is meant, GOLDEN needs "{name}": "{found}",'


def march(army):
    for _ in range(120):
        army.update(DT)
    return army


def test_a_process_pool_gets_the_serial_results():
    names, seeds = [*SCRIPTS] * 2, [2] * len(SCRIPTS) + [3] * len(SCRIPTS)
    dice = Dice(4)
    armies = [fm.Crowd(rubble(dice, walls=0.05), 40) for _ in range(3)]
    for army in armies:
        army.send(army.add(dice.table(40, 2, 10, 280), radius=2, speed=30), (150, 150))
        march(army)

    # A spawned worker shares nothing with this process, and every platform has that method.
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        hashes = list(pool.map(fingerprint, names, seeds))
        returned = list(pool.map(march, armies))

    assert hashes == list(map(fingerprint, names, seeds))
    assert len(set(hashes)) == len(hashes)
    for army, copy in zip(armies, returned, strict=True):
        assert not np.array_equal(army.positions, copy.positions)
        assert np.array_equal(march(army).positions, copy.positions)
