"""What any release has saved still loads, and plays on from where it was."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from fastmove._base import state
from tests.saves.write import DT, GAMES, HERE, write

RELEASES = sorted(folder.name for folder in HERE.glob("[0-9]*"))


@pytest.fixture(scope="module", params=[*RELEASES, "now"])
def folder(request, tmp_path_factory):
    if request.param in RELEASES:
        return HERE / request.param
    write(fresh := tmp_path_factory.mktemp("saves"))
    return fresh


@pytest.fixture
def load(folder):
    return lambda name: pickle.loads((folder / f"{name}.pickle").read_bytes()).values()


def test_searches(load):
    grid, path, route, area, field, status = load("searches")
    corridor = [(x, 0) for x in range(5)] + [(4, 1)] + [(x, 2) for x in range(4, -1, -1)]
    assert list(path) == list(grid.find_path((0, 0), (0, 2))) == corridor
    assert list(field.path_from((0, 0))) == corridor
    assert path.cost == field.distance_at((0, 0)) == 13
    assert (grid.prepared, grid.center_of((1, 2))) == (True, (115, 25))
    assert (list(route), route.length, route.box) == ([(105, 25), (135, 25)], 30, (4, 2))
    assert area.costs.tolist() == [0, 1, 5, 6]
    assert list(area.path_to((3, 0))) == corridor[:4]
    assert (status, path.status) == (fm.Status.NEAREST, fm.Status.FOUND)
    assert not field.stale
    grid.set_walkable((4, 1), False)
    assert field.stale
    assert not grid.find_path((0, 0), (0, 2))


def test_collision(load):
    world, layer, grid, post, lift, rider, sparks, hit, tile, contact = load("collision")
    assert (hit.collider, hit.point, tile) == (layer, (40, 24), (layer, (4, 1), 4))
    assert hit == world.raycast((40, 0), (40, 48))
    assert contact == rider.contacts[0] == (lift, None, None, (0, -1))
    lift.move((3, 0))
    assert rider.feet == (11, 12)
    sparks.move_and_slide(1)
    assert sparks.positions.tolist() == [[20, 31], [72, 23]]
    assert world.raycast((86, 0), (86, 48)).collider == post
    assert not grid.is_walkable((5, 1))
    post.remove()
    layer.set_tile((2, 0), 1)
    assert (grid.is_walkable((5, 1)), grid.is_walkable((2, 0))) == (True, False)
    rider.teleport((56, 24))
    rider.vy = -100
    rider.move_and_slide(0.01)
    assert rider.on_ladder
    assert not rider.shift((0, -100))  # the world is bounded


def test_clock(load):
    clock, buttons = load("clock")
    assert (clock.time, clock.alpha) == (0.25, 0.5)
    assert [buttons.just_pressed("fire") for _ in clock.steps(0.1875)] == [True, False]


def test_walker(load):
    hero, event, pose = load("walker")
    assert (event.kind, event.zone.name, hero.position) == ("entered", "mat", (12, 5))
    assert (pose.scale, pose.scale_x) == (0.75, 0.375)
    assert hero.pose == pytest.approx(pose)
    assert [event.kind for event in hero.update(8)] == ["exited", "entered"]
    assert [event.kind for event in hero.update(1)] == ["arrived"]
    assert hero.position == (95, 5)


def test_top_down(load):
    hero, footprint = load("top_down")
    for _ in range(180):
        hero.update(DT)
    assert footprint.sprite_topleft(hero.body.position) == (72, -12)


def test_platformer(load):
    [hero] = load("platformer")
    assert hero.state == "jump"
    heights = []
    for _ in range(90):
        hero.update(DT, jump_held=True)
        heights.append(-hero.body.feet[1])
    assert max(heights) == pytest.approx(80, abs=0.1)
    assert set(heights[60:]) == {0}  # the button was already held, so there is no second jump


def test_formation(load):
    wave, hit = load("formation")
    assert (hit, wave.count) == (fm.Hit(1, 0, 1), 5)
    assert wave.update(0.125) == 1
    assert wave.positions[:4, 0].tolist() == [60, 112, 156, 64]
    wave.advance(10**6)
    assert wave.invaded


def test_crowd(load):
    army, grid = load("crowd")
    assert np.flatnonzero(army.active).tolist() == [*range(1, 8)]
    assert not army.arrived[army.active].any()
    grid.set_walkable(grid.cells_in((20, 10, 1, 10)), False)
    army.update(1)
    assert army.stuck[army.active].all()
    grid.set_walkable(grid.cells_in((20, 10, 1, 10)), True)
    for _ in range(1200):
        army.update(DT)
    assert army.arrived[army.active].all()
    assert sorted(army.near((34, 4), 3)) == [1, 2, 3, 4, 5]
    assert sorted(army.positions[6:8].round().tolist()) == [[32, 14], [32, 18]]


def test_level(load):
    level, start, ledges = load("level")
    assert (level.size, start.rect[:2]) == ((16, 7), (24, 96))
    assert level.find(name="start") == [start]
    world = level.world(solid="Ground", one_way=ledges)
    assert world.raycast((72, 0), (72, 112)).point == (72, 88)  # a ramp
    assert world.raycast((132, 0), (132, 112)).point == (132, 84)  # a flipped one
    assert world.raycast((88, 0), (88, 70)).point == (88, 32)
    assert world.raycast((88, 70), (88, 0)) is None


def names_in(folder):
    names = set()

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            names.add((module, name))
            return super().find_class(module, name)

    for file in folder.glob("*.pickle"):
        with file.open("rb") as stream:
            Reader(stream).load()
    return names


def test_saves_name_nothing_that_could_move(folder):
    public = {("fastmove", name) for name in fm.__all__}
    assert names_in(folder) - public == {("builtins", "getattr")}  # which fetches handles


def test_the_games_use_every_public_class(tmp_path):
    write(tmp_path)
    used = {name for _, name in names_in(tmp_path)}
    used |= {type(part).__name__ for game in GAMES for part in game().values()}
    classes = {name for name in fm.__all__ if isinstance(getattr(fm, name), type)}
    assert classes - used == {"LevelError", "LevelLayer"}  # a level saves its layers as plain data


@pytest.mark.parametrize("game", GAMES)
def test_a_later_format_is_refused(game, monkeypatch):
    # A status and a named tuple have no format of their own.
    parts = [part for part in game().values() if not isinstance(part, fm.Status | tuple)]
    with monkeypatch.context() as later_release:
        later_release.setattr(state, "FORMAT", 99)
        saves = [pickle.dumps(part) for part in parts]
    for save in saves:
        with pytest.raises(ValueError, match="saved in format 99.*needs a later release"):
            pickle.loads(save)
