"""Time and memory at a usual size, and at ten times that size."""

import json
import math
import pickle

import numpy as np
import pytest
from PIL import Image

import fastmove as fm
from benchmarks.report import Table, Target, duration, number, ratio
from tests.memory import peak_bytes

FACTOR = 10
CELLS = 512 * 512
CASES = {}


def case(subject, usual, unit):
    """Register a function of a size and a folder, which returns some work and a check on it."""

    def register(make):
        CASES[subject] = make, usual, unit
        return make

    return register


def serpentine(cells):
    """A corridor that fills a square, its last cell, and the number of steps to there."""
    side = math.isqrt(cells) // 4 * 4 + 1
    walkable = np.ones((side, side), bool)
    walkable[1::4, :-1] = walkable[3::4, 1:] = False
    return walkable, (side - 1, side - 1), int(walkable.sum()) - 1


def lattice(count, pitch):
    columns = math.isqrt(count) + 1
    return (np.column_stack(np.divmod(np.arange(count), columns)) + 0.5) * pitch


def on_a_new_grid(subject, steps_by):
    @case(subject, CELLS, "cells")
    def make(cells, folder):
        walkable, end, steps = serpentine(cells)
        return lambda: steps_by(fm.Grid(walkable), end), lambda found: found == steps


def prepared_cost(grid, end):
    grid.prepare()
    return grid.find_path((0, 0), end).cost


on_a_new_grid("Jump search", lambda grid, end: grid.find_path((0, 0), end).cost)
on_a_new_grid("A*", lambda grid, end: grid.find_path((0, 0), end, method="astar").cost)
on_a_new_grid("`prepare`", prepared_cost)
on_a_new_grid("`flow_field`", lambda grid, end: grid.flow_field(end).distance_at((0, 0)))
on_a_new_grid("`reachable`", lambda grid, end: grid.reachable((0, 0), 10**7).cost_to(end))


def cost_with_steps_and_links(grid, end):
    """Every row of the corridor has a one-way step, and a link that is too dear to take."""
    rows = np.arange(0, grid.height - 1, 4)
    first, second = (np.column_stack([np.full_like(rows, x), rows]) for x in (0, 1))
    grid.set_step(second, first, False, both_ways=False)
    grid.set_link(first, np.add(second, (1, 0)), 3)
    return grid.find_path((0, 0), end).cost


on_a_new_grid("Thin walls and links", cost_with_steps_and_links)
on_a_new_grid("Fewest turns", lambda grid, end: grid.find_path((0, 0), end, ties="turns").cost)
on_a_new_grid(
    "A field with values", lambda grid, end: grid.flow_field(end, values=-1).distance_at((0, 0)) + 1
)


def distance_after_a_door(grid, end):
    """Shutting the corridor's last step changes every distance, and so does opening it."""
    field, door = grid.flow_field(end), (end[0] - 1, end[1])
    for is_open in False, True:
        grid.set_walkable(door, is_open)
        field.refresh()
    return field.distance_at((0, 0))


on_a_new_grid("`FlowField.refresh`", distance_after_a_door)


@case("An outward field on a raster", CELLS, "cells")
def raster(cells, folder):
    walkable, end, steps = serpentine(cells)

    def work():
        grid = fm.Grid(walkable, cost=1000 * walkable, cost_rule="mean", step_size=30)
        return grid.flow_field((0, 0), outward=True).path_to(end).cost

    return work, lambda cost: math.isclose(cost, 30_000 * steps, rel_tol=1e-5)


on_a_new_grid(
    "`distances`", lambda grid, end: grid.distances([(x, 0) for x in range(4)], end)[0, 0]
)


@case("`prepare` for large agents", CELLS, "cells")
def prepare_for_large_agents(cells, folder):
    corridor, end, steps = serpentine(cells // 4)
    walkable = corridor.repeat(2, 0).repeat(2, 1)

    def work():
        grid = fm.Grid(walkable)
        grid.prepare(agent_size=2)
        return grid.find_path((0, 0), np.multiply(end, 2), agent_size=2).cost

    return work, lambda cost: cost == 2 * steps


def open_square(cells):
    return np.ones((math.isqrt(cells),) * 2, bool)


@case("A field on hexes", CELLS, "cells")
def hexes(cells, folder):
    walkable = open_square(cells)
    return (
        lambda: fm.Grid(walkable, hex="odd-r").flow_field((0, 0)).distance,
        lambda distance: np.array_equal(distance[0], np.arange(len(walkable))),
    )


@case("`field_of_view`", CELLS, "cells")
def field_of_view(cells, folder):
    walkable = open_square(cells)
    return lambda: fm.Grid(walkable).field_of_view((9, 9)), np.all


@case("Many viewers", 1000, "viewers")
def many_viewers(count, folder):
    viewers = lattice(count, 12).astype(int)
    grid = fm.Grid(np.ones((viewers.max() + 6,) * 2, bool))
    within_five = 81  # cells
    return (
        lambda: grid.field_of_view(viewers, np.full(count, 5), out=~grid.to_array()),
        lambda seen: seen.sum() == within_five * count,
    )


@case("Rewinding an edit of every cell", CELLS, "cells")
def rewind_grid(cells, folder):
    walkable = open_square(cells)

    def work():
        grid = fm.Grid(walkable)
        moment = fm.snapshot(grid)
        grid.set_walkable(walkable, False)
        moment.restore()
        return grid.to_array()

    return work, np.all


@case("A large agent among blocked cells", CELLS, "cells")
def blocked_mask(cells, folder):
    side = math.isqrt(cells)
    grid, size = fm.Grid(np.ones((side, side), bool)), side // 8
    blocked = np.zeros((side, side), bool)
    blocked[side // 4 : 3 * side // 4, side // 4 : 3 * side // 4] = True
    return (
        lambda: grid.find_path((0, 0), (side - size,) * 2, agent_size=size, blocked=blocked),
        lambda found: found.found and not blocked[found.cells[:, 1], found.cells[:, 0]].any(),
    )


@case("`find_route`", CELLS, "cells")
def route(cells, folder):
    walkable, end, steps = serpentine(cells)
    return (
        lambda: fm.Grid(walkable).find_route((0.5, 0.5), np.add(end, 0.5)),
        lambda found: 0.99 * steps < found.length <= steps,
    )


@case("`World` and its grid", CELLS, "cells")
def world_grid(cells, folder):
    walkable, _, _ = serpentine(cells)
    return (
        lambda: fm.World(fm.TileLayer(walkable, 16, {0: fm.SOLID})).grid(),
        lambda grid: np.array_equal(grid.to_array(), walkable),
    )


@case("`set_tiles` under a grid", CELLS, "cells")
def set_tiles(cells, folder):
    walkable, _, _ = serpentine(cells)

    def work():
        layer = fm.TileLayer(np.zeros_like(walkable), 16, {0: fm.SOLID})
        grid = fm.World(layer).grid()
        layer.set_tiles((0, 0), walkable)
        return grid.to_array()

    return work, lambda found: np.array_equal(found, walkable)


@case("Doors open under a grid", 500, "doors")
def doors(count, folder):
    def work():
        world = floor_of(count)
        shut = [world.add_static((32 * x, 0, 32, 32), source=x) for x in range(count)]
        grid = world.grid()
        for door in shut:
            door.collision_layer = 0
        return grid.to_array()[0]

    return work, np.all


@case("Bodies land on statics", 1000, "of each")
def bodies(count, folder):
    places = lattice(count, 64)

    def work():
        world = fm.World()
        for x, y in places.tolist():
            world.add_static((x - 8, y + 20, 16, 4))
        batch = world.add_bodies(places, 8)
        for _ in range(30):
            batch.move_and_slide(1 / 60, gravity=900)
        return batch.positions

    return work, lambda positions: np.array_equal(positions, np.add(places, (0, 16)))


@case("One body over ladders", 200 * 200 // FACTOR, "tiles")
def ladders(tiles, folder):
    side = math.isqrt(tiles)
    layer, middle = fm.TileLayer(np.ones((side, side), int), 16, {1: fm.LADDER}), 8 * side

    def work():
        body = fm.World(layer).add_body((middle, middle), 16 * (side - 1))
        body.velocity = 2, 3
        body.move_and_slide(1)
        return body.position, body.on_ladder

    return work, lambda found: found == ((middle + 2, middle + 3), True)


def floor_of(columns):
    """A world of tiles of 32 units, with a floor at a y of 64."""
    return fm.World(fm.TileLayer(np.repeat([[0], [0], [1]], columns, 1), 32, {1: fm.SOLID}))


def above_each_tile(columns):
    return np.column_stack([32 * np.arange(columns) + 16, np.full(columns, 16)])


@case("Crates stack, and are rewound", 1000, "stacks")
def crates(count, folder):
    places = np.vstack([above_each_tile(count) + np.array([0, y]) for y in (30, 10)])

    def work():
        batch = floor_of(count).add_bodies(places, 8, pushable=True)
        moment = fm.snapshot(batch)
        for _ in range(30):
            batch.move_and_slide(1 / 60, gravity=900)
        heights = set(batch.positions[:, 1].tolist())
        moment.restore()
        return heights, np.array_equal(batch.positions, places)

    return work, lambda found: found == ({52, 60}, True)


@case("`raycasts` and `tiles_at`", 2000, "rays and columns")
def rays(count, folder):
    starts = above_each_tile(count)

    def work():
        world = floor_of(count)
        points = world.raycasts(starts, np.add(starts, (0, 70))).points
        return world.layers[0].tiles_at(np.add(points, (0, 1)))

    return work, lambda tiles: (tiles == 1).all()


@case("Platforms on paths lift riders", 2000, "riders, four on each")
def lifts(count, folder):
    places = np.column_stack(np.divmod(np.arange(count), 100)[::-1]) * (16, 64)

    def work():
        world = fm.World()
        for x, y in places[::4].tolist():
            world.add_platform((x - 8, y + 4, 64, 4)).follow([(x + 24, y - 4)], speed=60)
        riders = world.add_bodies(places, 8)
        for _ in range(30):
            for lift in world.platforms:
                lift.update(1 / 60)
            riders.move_and_slide(1 / 60, gravity=900)
        return riders.positions

    return work, lambda positions: np.allclose(positions, np.add(places, (0, -10)))


@case("Bodies cross a sensor's zones", 1000, "of each")
def sensor(count, folder):
    places = lattice(count, 64)

    def work():
        batch = fm.World().add_bodies(places, 8, floating=True)
        zones = [fm.Zone("coin", center=(x + 15, y), radius=4) for x, y in places.tolist()]
        coins, exits = fm.Sensor(zones, batch), 0
        batch.velocities[:] = 60, 0
        for _ in range(30):
            batch.move_and_slide(1 / 60)
            exits += len(coins.update()[1])
        return exits

    return work, lambda exits: exits == count


def standing_crowd(count, **options):
    places = lattice(count, 8)
    agents = fm.Crowd(fm.Grid(np.ones((int(places.max()) + 8,) * 2, bool)), count, **options)
    return agents, agents.add(places, radius=0.4, speed=3)


@case("Agents shoot and cast rays at each other", 1000, "agents")
def shooters(count, folder):
    def work():
        world, (agents, ids) = fm.World(), standing_crowd(count)
        starts, options = agents.positions, {"ignore": (agents, ids)}
        shots = fm.Projectiles(world, count, radius=0.1, targets=agents)
        shots.fire(starts, (0, 20), **options)
        hits = sum(len(shots.update(1 / 60).shots) for _ in range(30))
        rays = world.raycasts(starts, np.add(starts, (0, 10)), targets=agents, **options)
        return hits, (rays.rows_in(agents) >= 0).sum()

    with_neighbours = count - len(np.unique(lattice(count, 8)[:, 0]))
    return work, lambda found: found == (with_neighbours,) * 2


@case("Agents are knocked into bodies and platforms", 1000, "agents")
def agents_and_bodies(count, folder):
    places = lattice(count, 8)

    def work():
        world = fm.World()
        world.add_bodies(np.add(places[::2], (2, 0)), 2, solid=True)
        for x, y in places[1::2].tolist():
            world.add_platform((x + 1, y - 1, 2, 2))
        agents, ids = standing_crowd(count, world=world)
        agents.knock_back(ids, (9, 0), 0.5)
        for _ in range(30):
            agents.update(1 / 60)
        return agents.positions - places

    return work, lambda moves: np.allclose(moves, (0.6, 0), atol=0.05)


def jumps_over(ledges):
    world = fm.World()
    for x in range(ledges):
        world.add_static((100 * x, 0, 76, 8))
    return fm.JumpMap(world, 16, dt=1 / 30)


@case("A jump map", 20, "ledges")
def jump_map(count, folder):
    return lambda: jumps_over(count).can_reach((30, 0), (100 * count - 70, 0)), bool


@case("Pilots cross a gap", 100, "heroes")
def pilots(count, folder):
    feet = np.linspace((10, 0), (60, 0), count)

    def work():
        jumps = jumps_over(2)
        heroes = fm.Platformers(jumps.world.add_bodies(feet, 16, anchor="feet"))
        steering = fm.Pilots(jumps, heroes)
        steering.go_to(slice(None), (130, 0))
        for _ in range(150):
            heroes.update(jumps.dt, **steering.inputs())
        return steering.arrived

    return work, np.all


@case("A batch of heroes lands", 1000, "heroes")
def hero_batch(count, folder):
    def work():
        heroes = fm.Platformers(floor_of(count).add_bodies(above_each_tile(count), 16))
        for _ in range(30):
            heroes.update(1 / 60)
        return heroes.bodies.positions

    return work, lambda positions: (positions[:, 1] == 56).all()


@case("`knock_back`", 100, "heroes")
def knock_back(count, folder):
    places = above_each_tile(count)

    def work():
        world = floor_of(count)
        heroes = [fm.TopDown(world.add_body(place, 16, solid=True), 60) for place in places]
        for hero in heroes:
            hero.knock_back((0, 400), 0.5)
            for _ in range(30):
                hero.update(1 / 60)
        return {hero.body.feet[1] for hero in heroes}

    return work, lambda feet: feet == {64}


@case("`overlapping_pairs`", 10_000, "boxes")
def pairs(count, folder):
    corners = lattice(count // 2, 32)
    rects = np.column_stack([np.vstack([corners, corners + 4]), np.full((count, 2), 8)])
    expected = np.arange(count).reshape(2, -1).T
    return lambda: fm.overlapping_pairs(rects), lambda found: np.array_equal(found, expected)


@case("Platformers land", 100, "heroes")
def platformers(count, folder):
    def work():
        world = floor_of(count)
        heroes = [fm.Platformer(world.add_body((32 * x + 16, 16), 16)) for x in range(count)]
        for _ in range(30):
            for hero in heroes:
                hero.update(1 / 60)
        return {hero.body.feet[1] for hero in heroes}

    return work, lambda feet: feet == {64}


@case("Solid platformers run from one point", 100, "heroes")
def platformers_on_one_point(count, folder):
    def work():
        bodies = floor_of(8).add_bodies(np.full((count, 2), 16), (22, 30), solid=True)
        heroes = fm.Platformers(bodies)
        for _ in range(60):
            heroes.update(1 / 60, move=1)
        return bodies.positions

    return work, lambda ends: (ends == ends[0]).all() and ends[0, 0] > 100 and ends[0, 1] == 49


@case("A walker's journey", 64 * 64, "cells")
def walker(cells, folder):
    walkable, end, steps = serpentine(cells)
    goal = end[0] + 0.5, end[1] + 0.5

    def work():
        hero = fm.Walker(fm.Grid(walkable), (0.5, 0.5), speed=8)
        hero.walk_to(goal)
        for _ in range(steps // 8 + 1):
            hero.update(1)
        return hero.position

    return work, lambda position: position == goal


@case("A formation's pass", 100_000, "members")
def formation(count, folder):
    def work():
        wave = fm.Formation(1000, count // 1000, left=-(10**6), right=10**6, floor=10**6)
        before = wave.positions.copy()
        wave.advance(count)
        return wave.positions - before

    return work, lambda moves: (moves == (-4, 0)).all()


@case("A crowd sets off", 1000, "agents")
def crowd(count, folder):
    places = lattice(count, 2)
    side = int(places.max()) + 2
    goal = 2 * side - 1, side / 2

    def work():
        agents = fm.Crowd(fm.Grid(np.ones((side, 2 * side), bool)), count)
        agents.send(agents.add(places, radius=0.4, speed=3), goal)
        for _ in range(60):
            agents.update(1 / 60)
        return agents.positions - places

    return work, lambda moves: moves[:, 0].mean() > 2


@case("Agents chase the nearest enemy", 1000, "agents")
def chase(count, folder):
    places = lattice(count // 2, 8)
    walkable = np.ones((int(places.max()) + 8,) * 2, bool)

    def work():
        agents = fm.Crowd(fm.Grid(walkable), count)
        hunters = agents.add(places, radius=0.4, speed=3)
        prey = agents.add(np.add(places, (3, 0)), radius=0.4, speed=3, team=1)
        agents.hold(prey)
        agents.send_each(hunters, agents.positions[agents.nearest(hunters, prey)])
        for _ in range(30):
            agents.update(1 / 60)
        return agents.positions[hunters] - places

    return work, lambda moves: moves[:, 0].min() > 0.5


def fleet_in_rows(count):
    """Agents that each have 20 cells to go. Each has a table, so the map does not grow."""
    starts = np.column_stack(np.divmod(np.arange(count), 128)) * (2, 1)
    fleet = fm.Fleet(fm.Grid(np.ones((128, 128), bool), diagonals="never"), count)
    fleet.send(fleet.add(starts), np.add(starts, (20, 0)))
    return fleet


@case("A fleet's turns", 128, "agents")
def fleet_turns(count, folder):
    def work():
        fleet = fleet_in_rows(count)
        for _ in range(20):
            fleet.step()
        return fleet.arrived

    return work, np.all


@case("A fleet's plan", 128, "agents")
def fleet_plan(count, folder):
    return lambda: fleet_in_rows(count).plan(), lambda plan: plan.cost == 20 * count


@case("Pickling a grid", CELLS, "cells")
def pickling(cells, folder):
    grid = fm.Grid(serpentine(cells)[0])
    return (
        lambda: pickle.loads(pickle.dumps(grid)),
        lambda copy: np.array_equal(copy.to_array(), grid.to_array()),
    )


def tiled_map(side, layer):
    header = {"orientation": "orthogonal", "tilewidth": 16, "tileheight": 16}
    art = {"image": "set.png", "columns": 1, "tilecount": 1}
    tileset = {"firstgid": 1, "tilewidth": 16, "tileheight": 16, **art}
    size = {"width": side, "height": side}
    layers = [layer | size | {"name": "Walls"}]
    return json.dumps(header | size | {"type": "map", "tilesets": [tileset], "layers": layers})


def from_a_file(subject, name, write, read):
    @case(subject, CELLS // 4, "cells")
    def make(cells, folder):
        walkable, _, _ = serpentine(cells)
        write(folder / name, walkable)
        return lambda: read(folder / name), lambda found: np.array_equal(found, walkable)


def write_tiled(path, walkable):
    layer = {"type": "tilelayer", "data": (1 - walkable).ravel().tolist()}
    path.write_text(tiled_map(len(walkable), layer))


from_a_file(
    "Tiled tiles", "level.tmj", write_tiled, lambda path: fm.load_level(path).grid().to_array()
)
from_a_file(
    "`load_mask`",
    "mask.png",
    lambda path, walkable: Image.fromarray(walkable).convert("RGB").save(path),
    lambda path: fm.load_mask(path).to_array(),
)
from_a_file(
    "`load_csv`",
    "tiles.csv",
    lambda path, walkable: np.savetxt(path, walkable, "%d", ","),
    fm.load_csv,
)


@case("`Level.sprites`", CELLS // 16, "cells")
def sprites(cells, folder):
    walkable, _, _ = serpentine(cells)
    write_tiled(folder / "level.tmj", walkable)
    return (
        lambda: fm.load_level(folder / "level.tmj").sprites(),
        lambda found: len(found) == (~walkable).sum(),
    )


@case("`Level.picture`", CELLS // 32, "cells")
def picture(cells, folder):
    walkable, _, _ = serpentine(cells)
    write_tiled(folder / "level.tmj", walkable)
    Image.new("RGB", (16, 16)).save(folder / "set.png")
    return (
        lambda: fm.load_level(folder / "level.tmj").picture(),
        lambda found: np.array_equal(np.asarray(found)[::16, ::16, 3] == 0, walkable),
    )


@case("A project's world, and `paste`", 20, "levels")
def project(count, folder):
    walkable, _, _ = serpentine(1024)
    maps = [{"fileName": f"{x}.tmj", "x": 16 * len(walkable) * x} for x in range(count)]
    for each in maps:
        write_tiled(folder / each["fileName"], walkable)
    (folder / "game.world").write_text(json.dumps({"maps": maps}))

    def work():
        rooms = fm.load_project(folder / "game.world")
        world = rooms.world()
        [layer], grid = world.layers, world.grid()
        layer.set_tiles((0, 0), np.zeros_like(layer.to_array()))
        for name in rooms:
            rooms.paste(world, name)
        return grid.to_array()

    return work, lambda found: np.array_equal(found, np.tile(walkable, count))


@case("Tiled objects", 500, "objects")
def tiled_objects(count, folder):
    corners = lattice(count, 32).tolist()
    objects = [{"x": x, "y": y, "width": 16, "height": 16} for x, y in corners]
    path = folder / "level.tmj"
    path.write_text(
        tiled_map(2 * math.isqrt(count) + 4, {"type": "objectgroup", "objects": objects})
    )
    return lambda: fm.load_level(path).grid(), lambda grid: (~grid.to_array()).sum() == count


@pytest.mark.parametrize("factor", [1, FACTOR])
@pytest.mark.parametrize("subject", CASES)
def test_growth(measure, figures, tmp_path, subject, factor):
    make, usual, _ = CASES[subject]
    work, is_right = make(usual * factor, tmp_path)
    assert is_right(measure(subject, f"time at {factor}x", work))
    figures[subject, f"memory at {factor}x"] = peak_bytes(work)


def report(figures):
    subjects = figures.subjects("time at 1x")

    def growth(subject, name):
        return figures[subject, f"{name} at {FACTOR}x"] / figures[subject, f"{name} at 1x"]

    def row(subject):
        _, usual, unit = CASES[subject]
        time = duration(figures[subject, "time at 1x"]), ratio(growth(subject, "time"))
        memory = number(figures[subject, "memory at 1x"] / 2**20, " MB")
        return [subject, f"{usual:,} {unit}", *time, memory, ratio(growth(subject, "memory"))]

    yield Table(
        f"Growth at {FACTOR} times the size",
        ["Work", "Usual size", "Time", "Grows", "Peak memory", "Grows"],
        [*map(row, subjects)],
        "Searches include making the grid, a corridor that fills the map. Memory is what "
        "`tracemalloc` sees, which leaves out Pillow's images.",
    )
    # Time has more slack, since the larger data outgrows the processor's caches.
    for name, limit in ("time", 2 * FACTOR), ("memory", 1.25 * FACTOR):
        values = [growth(subject, name) for subject in subjects]
        yield Target(f"Growth in {name} at {FACTOR} times the size", values, at_most=limit)
