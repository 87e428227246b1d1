"""Games in mid-play. `python -m tests.saves.write 0.2.0` keeps them as that release's fixtures."""

import pickle
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np

import fastmove as fm
from tests.saves.extras import EXTRAS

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
    with chdir(HERE.parents[1]):  # a level remembers its path
        cave = fm.load_level("docs/examples/cave.tmx")
    [start] = cave.find(name="start")
    return {"level": cave, "start": start, "ledges": fm.Select(type="ledge")}


GAMES = (searches, collision, clock, walker, top_down, platformer, formation, crowd, level)


def write(folder, games=GAMES + EXTRAS):
    for game in games:
        (folder / f"{game.__name__}.pickle").write_bytes(pickle.dumps(game(), protocol=4))


if __name__ == "__main__":
    [version] = sys.argv[1:]
    release = HERE / version
    release.mkdir()  # fails if it exists: a release's saves never change
    write(release)
