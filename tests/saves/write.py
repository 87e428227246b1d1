"""Games in mid-play. `python -m tests.saves.write 0.2.0` keeps them as that release's fixtures."""

import pickle
import sys
from pathlib import Path

import numpy as np

import fastmove as fm
from tests.saves import extras

HERE = Path(__file__).parent
DT = 1 / 60


def searches():
    art = """
        ..~..
        ####.
        .....
    """
    tiles = fm.parse_tiles(art, {"#": 0, ".": 1, "~": 4})  # one corridor, so no paths tie
    grid = fm.Grid(tiles != 0, cost=tiles, diagonals="never", cell_size=10, origin=(100, 0))
    grid.prepare()
    return {
        "grid": grid,
        "path": grid.find_path((0, 0), (0, 2)),
        "route": grid.find_route((105, 25), (135, 25), box=(4, 2)),
        "area": grid.reachable((0, 0), 6),
        "field": grid.flow_field((0, 2)),
        "status": fm.Status.NEAREST,
    }


def collision():
    shapes = {1: fm.SOLID, 2: fm.Slope(0, 1), 3: fm.LADDER, 4: fm.Block(0, 0.5, 1, 0.5)}
    layer = fm.TileLayer([[0] * 6, [0, 0, 2, 3, 4, 0], [1] * 6], 16, shapes, name="ground")
    world = fm.World(layer, bounded=True)
    saved = {
        "world": world,
        "layer": layer,
        "grid": world.grid(),
        "post": world.add_static((84, 20, 4, 12)),
        "lift": world.add_platform((0, 12, 16, 2)),
        "rider": world.add_body((8, 12), (4, 8), anchor="feet"),
        "sparks": world.add_bodies([(20, 4), (72, 4)], 2),
        "hit": world.raycast((40, 0), (40, 48)),
        "tile": next(iter(world.tiles_in((66, 18, 1, 1)))),
    }
    saved["rider"].vy = 10
    saved["rider"].move_and_slide(DT)
    saved["sparks"].velocities[:] = 0, 60
    return saved | {"contact": saved["rider"].contacts[0]}


def clock():
    buttons = fm.Buttons()
    steps = fm.FixedStep(8, buttons=buttons)
    list(steps.steps(0.3125))
    buttons.press("fire")
    buttons.release("fire")
    return {"clock": steps, "buttons": buttons}


def walker():
    zones = [fm.Zone("mat", rect=(5, 0, 20, 10)), fm.Zone("door", center=(90, 5), radius=10)]
    hero = fm.Walker(
        fm.Grid(np.ones((1, 10), bool), cell_size=10),
        (2, 5),
        speed=10,
        perspective=fm.Perspective(0, 10, 0.5, 1),
        gait=fm.Gait(squash=0.5),
        zones=zones,
    )
    hero.walk_to((95, 5))
    [event] = hero.update(1)
    return {"hero": hero, "event": event, "pose": hero.pose}


def top_down():
    world = fm.World(fm.TileLayer([[0, 1, 0], [0, 0, 0]], 32, {1: fm.SOLID}), bounded=True)
    footprint = fm.Footprint((16, 32), "feet")
    hero = fm.TopDown(world.add_body((16, 16), footprint.size), speed=60)
    hero.walk_to((80, 16))
    hero.update(DT)
    return {"hero": hero, "footprint": footprint}


def platformer():
    world = fm.World(fm.TileLayer([[1]], 320, {1: fm.SOLID}))
    tuning = fm.PlatformerTuning(jump_speed=400, jump_gravity=1000)
    hero = fm.Platformer(world.add_body((160, 0), (20, 30), anchor="feet"), tuning)
    for step in range(10):
        hero.update(DT, jump_held=step > 2)
    return {"hero": hero}


def formation():
    wave = fm.Formation(3, 2, interval=0.25)
    hit = wave.hit((110, 246, 4, 4))
    wave.kill(hit)
    wave.update(0.375)
    return {"wave": wave, "hit": hit}


def crowd():
    grid = fm.Grid(np.ones((20, 40), bool))
    grid.set_walkable(grid.cells_in((20, 0, 1, 10)), False)
    army = fm.Crowd(grid, 12)
    army.send(army.add(grid.cells_in((2, 2, 3, 2)) + 0.5, radius=0.4, speed=4), (34, 4))
    squad = army.add([(3, 15), (3, 17)], radius=0.6, speed=3)
    army.send(squad, (32, 16), layout=[(0, -2), (0, 2)])
    army.remove(0)
    army.update(1)
    return {"army": army, "grid": grid}


def level():
    cave = extras.cave()
    [start] = cave.find(name="start")
    return {"level": cave, "start": start, "ledges": fm.Select(type="ledge")}


def yard(**options):
    """8 by 8 cells of 16 units, parted by a wall that has a gap at the bottom."""
    walkable = np.ones((8, 8), bool)
    walkable[:7, 4] = False
    return fm.Grid(walkable, cell_size=16, **options)


def tactics():
    grid = yard(diagonals="never")
    grid.prepare()
    grid.set_cost((1, 0), 1.5)
    grid.set_step((0, 0), (0, 1), False)
    grid.set_step((3, 7), (4, 7), False, both_ways=False)
    grid.set_link((3, 0), (5, 0), 2.5)
    hexes = yard(hex="odd-r")
    return {
        "grid": grid,
        "path": grid.find_path((0, 0), (7, 0)),
        "area": grid.reachable((2, 0), 5),
        "field": grid.flow_field([(7, 0), (0, 7)], values=[-2, 30], blocked=(6, 1)),
        "hexes": hexes,
        "hex_field": hexes.flow_field((7, 7)),
    }


def room():
    tiles = np.zeros((8, 8), int)
    tiles[7], tiles[6, 7], tiles[2:7, 0] = 1, 2, 3
    shapes = {1: fm.SOLID, 2: fm.Slope(0, 1), 3: fm.LADDER}
    return fm.World(fm.TileLayer(tiles, 16, shapes), bounded=True)


def crates():
    """A stack that rides a lift, and a crate that is being pushed."""
    world = room()
    lift = world.add_platform((16, 64, 32, 4))
    world.add_static((90, 96, 2, 16), fm.Block(0, 0, 1, 1, one_way="left"))
    stack = world.add_bodies([(32, 60), (32, 52)], 8, pushable=True)
    crate = world.add_body((50, 108), 8, pushable=True, collision_layer=2)
    pusher = world.add_body((40, 108), 8, solid=True, step_height=1, max_slope=0.5)
    stack.move_and_slide(DT, gravity=900)
    lift.move((0, -2))
    pusher.vx = 4
    pusher.move_and_slide(1)
    return {
        "world": world,
        "lift": lift,
        "stack": stack,
        "crate": crate,
        "pusher": pusher,
        "hit": world.raycast((80, 108), (20, 108)),
        "grid": world.grid(diagonals="never"),
    }


def acrobats():
    """In mid-dash, sliding down a wall, and a batch in the air."""
    world = room()
    tuning = fm.PlatformerTuning(air_jumps=1, wall_slide_speed=20, wall_jump=(100, 200))
    dasher, slider = (fm.Platformer(world.add_body((x, 20), 8), tuning) for x in (30, 124))
    batch = fm.Platformers(world.add_bodies([(40, 60), (60, 60)], 8), tuning)
    dasher.dash((60, 0), 0.5)
    dasher.update(0.25)
    for _ in range(10):
        slider.update(DT, move=1)
    batch.update(DT, jump_held=[True, False])
    return {"dasher": dasher, "slider": slider, "batch": batch}


def townspeople():
    """One is being knocked back, and one is on its way round a solid body."""
    world = fm.World(fm.TileLayer(np.zeros((8, 8), int), 16, {1: fm.SOLID}), bounded=True)
    world.add_body((56, 24), 14, solid=True, floating=True)
    struck, walking = (fm.TopDown(world.add_body((24, y), 8), speed=60) for y in (100, 24))
    struck.knock_back((80, 0), 0.5)
    struck.update(0.25)
    walking.walk_to((104, 24))
    for _ in range(30):
        walking.update(DT)
    return {"struck": struck, "walking": walking}


def skirmish():
    """Agents of two teams with every kind of order, one that is built over, and an unseen edit."""
    grid = yard()
    army = fm.Crowd(grid, 12, pass_after=0.5)
    army.add([(8 + 16 * (n % 3), 8 + 16 * (n // 3)) for n in range(12)], radius=3, speed=60)
    army.teams[10:] = 1
    army.send(range(7), (104, 24))
    army.send([7, 8], (104, 72), layout="line")
    army.send_each([9], [(88, 104)])
    army.hold(10)
    grid.set_walkable((2, 3), False)
    army.update(0.1)
    grid.set_walkable((7, 7), False)
    return {"army": army, "grid": grid}


def traffic():
    """An agent on a detour round held ones, one that follows a field, and an unseen edit."""
    grid = yard(diagonals="never")
    grid.set_link((7, 0), (7, 7))
    robots = fm.Fleet(grid, 6, seed=3)
    robots.add([(0, 2), (0, 3), (1, 3), (2, 3), (5, 0)])
    robots.send(0, (0, 5))
    robots.hold([1, 2, 3])
    robots.send(4, field := grid.flow_field((5, 7)))
    for _ in range(3):
        robots.step()
    grid.set_walkable((6, 3), False)
    return {"robots": robots, "field": field}


def art():
    cave = extras.cave()
    return {"level": cave, "sprite": cave.sprites()[0]}


def castle():
    project = extras.in_game_folder(fm.load_project, "castle.world")
    [start] = project.find(name="start")
    return {"project": project, "start": start, "water": fm.Select(type="water", optional=True)}


def dungeon():
    """An agent on a link, one knocked back in mud, an open door, a sensor and shots in flight."""
    world = fm.World(fm.TileLayer(~yard().to_array(), 16, {1: fm.SOLID}), bounded=True)
    door = world.add_static((64, 112, 16, 16), source="door")
    door.collision_layer = 0
    hero = world.add_body((24, 104), 8, solid=True, floating=True)
    stairs, mud = yard(), world.grid()
    stairs.set_link((3, 0), (5, 0), 4)
    mud.set_cost((1, 3), 3)
    army = fm.Crowd([mud, stairs], 3, world=world, collision_layer=4, links=True, costs_slow=True)
    army.add([(24, 56), (56, 8)], radius=3, speed=60, kind=[0, 1], pushable=[True, False])
    army.send(1, (120, 8))
    army.knock_back(0, (0, -40), 1)
    zones = [fm.Zone("mud", rect=(16, 48, 16, 16)), fm.Zone("bed", center=(120, 8), radius=4)]
    sensor = fm.Sensor(zones, army)
    shots = fm.Projectiles(world, 4, radius=1, targets=[army, hero], bounces=1)
    shots.fire(hero.position, [(0, -400), (20, 0)], seconds=9, ignore=hero)
    army.update(0.25)
    sensor.update()
    return {
        "army": army,
        "door": door,
        "sensor": sensor,
        "shots": shots,
        "hits": shots.update(0.25),
        "rays": world.raycasts((24, 8), [(24, 60), (60, 8)], targets=army),
    }


def small_moves():
    """A lift on its path, a platformer in mid-knock, and a top-down hero that is speeding up."""
    world = room()
    lift = world.add_platform((16, 14, 16, 4))
    lift.follow([(24, 16), (64, 16)], speed=40)
    tuning = fm.PlatformerTuning(wall_jump=(100, 200), wall_jump_lock=0.25)
    struck = fm.Platformer(world.add_body((40, 108), 8), tuning)
    struck.knock_back((80, 0), 0.5)
    runner = fm.TopDown(world.add_body((24, 56), 8), speed=60, acceleration=120)
    lift.update(0.25), struck.update(0.25), runner.update(0.25, (1, 0))
    return {"lift": lift, "struck": struck, "runner": runner}


def chase():
    """Two heroes in mid-jump over spikes: one bound for a point, and one for a coin."""
    world = fm.World(fm.TileLayer([[0] * 5, [1, 1, 0, 1, 1]], 16, {1: fm.SOLID}), bounded=True)
    tuning = fm.PlatformerTuning().scaled(0.25)
    jumps = fm.JumpMap(world, 8, tuning, 1 / 30, avoid=[(32, 20, 16, 12)], effort=1)
    world.add_static((0, 0, 1, 16))
    heroes = fm.Platformers(world.add_bodies([(24, 16)] * 2, 8, anchor="feet"), tuning)
    pilots = fm.Pilots(jumps, heroes)
    pilots.go_to(0, (72, 16))
    pilots.go_touch(1, (60, 4, 4, 4))
    for _ in range(15):
        heroes.update(jumps.dt, **pilots.inputs())
    return {"pilots": pilots, "jumps": jumps, "route": jumps.find_route((24, 16), (72, 16))}


GAMES = (
    *(searches, collision, clock, walker, top_down, platformer, formation, crowd, level),
    *(tactics, crates, acrobats, townspeople, skirmish, traffic, art),  # since 0.2.0
    *(dungeon, small_moves, chase, castle),  # since 0.3.0
)


def write(folder, games=GAMES + extras.EXTRAS):
    for game in games:
        (folder / f"{game.__name__}.pickle").write_bytes(pickle.dumps(game(), protocol=4))


if __name__ == "__main__":
    [version] = sys.argv[1:]
    release = HERE / version
    release.mkdir()  # fails if it exists: a release's saves never change
    write(release)
