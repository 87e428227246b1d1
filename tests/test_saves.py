"""What any release has saved still loads, and plays on from where it was."""

import pickle

import numpy as np
import pytest

import fastmove as fm
from fastmove._base import state
from tests.saves import extras
from tests.saves.write import DT, GAMES, HERE, write

RELEASES = sorted(folder.name for folder in HERE.glob("[0-9]*"))

NOT_IN_RELEASE = {"0.2.0": {fm.JumpMap, fm.Pilots, fm.ProjectileHits, fm.Projectiles, fm.Sensor}}
NOT_IN_RELEASE["0.1.0"] = NOT_IN_RELEASE["0.2.0"] | {fm.Fleet, fm.Plan, fm.Platformers, fm.RayHits}
since_0_2 = pytest.mark.parametrize("folder", [*RELEASES[1:], "now"], indirect=True)
since_0_3 = pytest.mark.parametrize("folder", [*RELEASES[2:], "now"], indirect=True)


@pytest.fixture(scope="module", params=[*RELEASES, "now"])
def folder(request, tmp_path_factory):
    if request.param in RELEASES:
        return HERE / request.param
    write(fresh := tmp_path_factory.mktemp("saves"))
    return fresh


@pytest.fixture
def load(folder):
    return lambda name: pickle.loads((folder / f"{name}.pickle").read_bytes()).values()


def test_searches(load, folder):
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
    if folder.name == "0.1.0":
        with pytest.raises(ValueError, match="saved by fastmove 0.1.0, without its goals"):
            field.refresh()
    else:
        field.refresh()
        assert field.distance_at((0, 0)) == np.inf
    assert not grid.find_path((0, 0), (0, 2))


def test_a_saved_square_grid_takes_thin_walls_and_links(load):
    grid, path, *_ = load("searches")
    assert (grid.hex, len(grid.closed_steps()), grid.links(), path.links) == (None, 0, {}, ())
    grid.set_step((4, 0), (4, 1), False)
    assert not grid.find_path((0, 0), (0, 2))
    grid.set_link((1, 0), (1, 2), 0.5)
    assert grid.find_path((0, 0), (0, 2)).cost == 2.5


def test_results_keep_their_links_values_and_blocked_cells():
    grid = fm.Grid(np.ones((1, 300), bool), hex="odd-q")
    grid.set_step((1, 0), (2, 0), False, both_ways=False)
    grid.set_link([(0, 0), (1, 0)], [(1, 0), (299, 0)], [0.5, 2], both_ways=False)
    field = grid.flow_field((298, 0), values=-7, blocked=(5, 0))
    parts = grid, grid.find_path((0, 0), (298, 0)), grid.reachable((0, 0), 4), field
    grid, path, area, field = pickle.loads(pickle.dumps(parts))
    for each in path, area.path_to((298, 0)), field.path_from((0, 0)):
        assert ([x for x, _ in each], each.links, each.cost) == ([0, 1, 299, 298], (0, 1), 3.5)
    assert (grid.hex, grid.closed_steps().tolist()) == ("odd-q", [[[1, 0], [2, 0]]])
    grid.set_link((1, 0), (299, 0), 3, both_ways=False)
    field.refresh()
    assert field.distance[0, :6].tolist() == [-2.5, -3, -2, -1, 0, 1]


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


def test_saved_bodies_have_the_default_options(load):
    world, _, _, _, _, rider, sparks, *_ = load("collision")
    for body in rider, *sparks:
        fresh = world.add_body((0, 0), body.size)
        assert (body.solid, body.pushable, body.touched) == (False, False, None)
        assert (body.collision_layer, body.max_slope) == (1, 3)
        assert body.step_height == fresh.step_height
    world.add_static((12, 31, 12, 1))
    rider.teleport((4, 32), anchor="feet")
    for _ in range(12):
        rider.velocity = 60, 10
        rider.move_and_slide(DT)
    assert rider.feet == (16, 31)
    rider.solid = True
    assert world.raycast((1, 27), (30, 27)).collider == rider


def test_clock(load):
    clock, buttons = load("clock")
    assert (clock.time, clock.alpha) == (0.25, 0.5)
    assert [buttons.just_pressed("fire") for _ in clock.steps(0.1875)] == [True, False]
    buttons.press("jump")
    assert (buttons.held("jump"), buttons.held("fire")) == (True, False)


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


@since_0_2
def test_platformers(load):
    heroes, row = load("platformers")
    assert (heroes.states.tolist(), heroes[0].can_jump, row) == (["jump", "dash"], True, heroes[1])
    heroes.update(1)
    assert heroes.bodies.positions.round(3).tolist() == [[8, 14], [39, 14]]


@since_0_2
def test_ray_hits(load):
    [hits] = load("ray_hits")
    assert (hits.hit.tolist(), hits.fractions.tolist()) == ([True, False], [0.5, 1])
    assert (hits.points.tolist(), hits.normals.tolist()) == ([[8, 16], [40, 0]], [[0, -1], [0, 0]])


@since_0_2
def test_fleet(load):
    robots, plan = load("fleet")
    assert (plan.status, plan.lower_bound) == (fm.Status.FOUND, 6)
    for cells in plan.cells[2:]:
        assert robots.following
        robots.step()
        assert np.array_equal(robots.cells, cells)
    assert robots.cells.tolist() == [[3, 2], [0, 2], [-1, -1]]


@since_0_2
def test_a_saved_fleet_plays_on_turn_by_turn(load):
    robots, _ = load("fleet")
    robots.send([0, 1], [(0, 2), (3, 2)])
    twin = pickle.loads(pickle.dumps(robots))
    for _ in range(12):
        robots.step()
        twin.step()
        assert np.array_equal(robots.cells, twin.cells)
    assert robots.arrived[:2].all()


@since_0_2
def test_tactics(load):
    grid, path, area, field, hexes, hex_field = load("tactics")
    assert (path.cost, path.links) == (8, (3,))
    assert path == grid.find_path((0, 0), (7, 0))
    assert (grid.prepared, grid.find_path((0, 0), (0, 1)).cost) == (True, 3.5)
    assert (grid.find_path((4, 7), (3, 7)).cost, len(grid.find_path((3, 7), (4, 7)))) == (1, 17)
    assert list(area.path_to((6, 0))) == [(2, 0), (3, 0), (5, 0), (6, 0)]
    assert (field.distance_at((0, 0)), field.next_cell((5, 1))) == (6, (5, 0))
    grid.set_link((3, 0), (5, 0), None)
    field.refresh()
    assert field.distance_at((0, 6)) == 31
    assert (hexes.hex, hex_field.distance_at((0, 7))) == ("odd-r", 7)
    assert hexes.find_path((0, 0), (7, 7)).cost == hex_field.distance_at((0, 0))


@since_0_2
def test_crates(load):
    world, lift, stack, crate, pusher, hit, grid = load("crates")
    assert (hit.collider, hit.point, crate.collision_layer) == (crate, (56, 108), 2)
    assert (pusher.step_height, pusher.max_slope, pusher.touched) == (1, 0.5, crate)
    lift.move((5, 0))
    assert stack.positions.tolist() == [[37, 58], [37, 50]]
    pusher.vx = 100
    pusher.move_and_slide(1)
    assert (pusher.x, crate.x) == (78, 86)  # against the one-way face
    assert grid is world.grid(diagonals="never")


@since_0_2
def test_acrobats(load):
    dasher, slider, batch = load("acrobats")
    assert (dasher.state, slider.state, slider.wall_side) == ("dash", "wall_slide", 1)
    dasher.update(0.25)
    assert dasher.body.position == pytest.approx((60, 20))
    slider.update(DT, jump_held=True)
    assert (slider.jumped, slider.body.vx < 0) == (True, True)
    batch.update(DT)
    assert batch.can_jump.tolist() == [False, True]  # the first has used its air jump


@since_0_2
def test_townspeople(load):
    struck, walking = load("townspeople")
    assert len(walking.waypoints) > 1
    for _ in range(120):
        struck.update(DT)
        walking.update(DT)
    assert struck.body.position == pytest.approx((44, 100))
    assert walking.body.position == pytest.approx((104, 24))


@since_0_2
def test_skirmish(load):
    army, _ = load("skirmish")
    assert (army.pass_after, army.teams.sum(), army.held.nonzero()[0].tolist()) == (0.5, 2, [10])
    for _ in range(900):
        army.update(DT)
    assert army.arrived[:10].all()
    assert army.positions[10].tolist() == [24, 56]
    assert army.positions[9] == pytest.approx((88, 104), abs=3)
    assert sorted(army.near((104, 24), 20)) == [*range(7)]


@since_0_2
def test_traffic(load):
    robots, field = load("traffic")
    assert (robots._store.detours.routes[0] is not None, field.stale) == (True, True)
    for _ in range(7):
        robots.step()
    assert robots.cells[:5].tolist() == [[0, 5], [0, 3], [1, 3], [2, 3], [5, 7]]


@since_0_2
def test_art(load):
    level, sprite = load("art")
    assert level.sprites()[0] == sprite
    assert (sprite.layer, sprite.source[2:]) == ("Ground", (16, 16))


@since_0_3
def test_dungeon(load):
    army, door, sensor, shots, hits, rays = load("dungeon")
    assert (door.source, door.collision_layer, army.collision_layer) == ("door", 0, 4)
    assert (army.on_link.tolist(), sensor.inside.tolist()) == ([False, True, False], [[0, 0]])
    assert (hits.rows_in(army).tolist(), rays.rows_in(army).tolist()) == ([0], [0, -1])
    assert hits.contact(0).collider is rays.contact(0).collider is army
    army.update(3)
    assert army.positions[0] == pytest.approx((24, 36))
    assert [events.tolist() for events in sensor.update()] == [[[1, 1]], [[0, 0]]]
    assert len(shots.update(3).shots) == 0
    assert shots.velocities[1].tolist() == [-20, 0]


@since_0_3
def test_small_moves(load):
    lift, struck, runner = load("small_moves")
    lift.update(1), struck.update(0.25), runner.update(0.25, (1, 0))
    assert (lift.rect[0], struck.tuning.wall_jump_lock) == (46, 0.25)
    assert (struck.body.x, runner.body.x) == pytest.approx((60, 39))


@since_0_3
def test_chase(load):
    pilots, jumps, route = load("chase")
    assert (pilots.jumps, jumps.size, len(jumps.avoid), len(jumps.floors)) == (jumps, (8, 8), 1, 2)
    assert route.points[[0, -1]].tolist() == [[24, 16], [72, 16]]
    assert not pilots.heroes.bodies.on_floor.any()
    for _ in range(120):
        pilots.heroes.update(jumps.dt, **pilots.inputs())
    assert (pilots.arrived.all(), pilots.heroes[0].body.feet) == (True, (72, 16))


def test_a_saved_crowd_has_one_kind_and_no_world(load):
    army, grid = load("crowd")
    assert (army.grids, army.world, army.collision_layer) == ((grid,), None, 1)
    assert not np.any([army.kinds, army.pushable, army.on_link])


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
    assert (ledges, repr(ledges)) == (fm.Select(type="ledge"), "Select(type='ledge')")
    world = level.world(solid="Ground", one_way=ledges)
    assert world.raycast((72, 0), (72, 112)).point == (72, 88)  # a ramp
    assert world.raycast((132, 0), (132, 112)).point == (132, 84)  # a flipped one
    assert world.raycast((88, 0), (88, 70)).point == (88, 32)
    assert world.raycast((88, 70), (88, 0)) is None


@since_0_3
def test_castle(load):
    project, start, water = load("castle")
    assert (list(project), project.rect_of("cave")) == (["keep", "cave"], (0, 64, 256, 112))
    assert (project.find(name="start"), project.level_of(start)) == ([start], "cave")
    world = project.world(solid="Ground", one_way=water)
    assert world.raycast((72, 130), (72, 176)).point == (72, 152)


def test_level_parts(load):
    layers, ground = load("level_parts")
    assert list(layers) == ["Ground", "Things"]
    assert layers["Ground"] is ground
    assert ground.ids[5].tolist() == [0, 0, 0, 0, 2, 1, 1, 1, 2, 0, 0, 0, 4, 0, 0, 1]
    assert (ground.kind, ground.flips.sum(), ground.tiles[3].type) == ("tiles", 4, "ledge")
    assert ground.tiles[2].shapes[0].points == ((0, 16), (16, 0), (16, 16))
    assert layers["Things"].objects[0].rect[:2] == (24, 96)
    with pytest.raises(KeyError, match="no layer is named 'Sky'"):
        layers["Sky"]


def test_records(load):
    error, scenario, hit, pose, event, statuses, shapes, zone = load("records")
    assert (type(error), str(error)) == (fm.LevelError, "cave.tmx has no layer 'Sky'")
    assert (scenario.map_name, scenario.goal, scenario.cost) == ("yard.map", (2, 0), 4.5)
    assert (hit.index, pose.right_leg, event.position) == (4, -0.125, (3, 4))
    assert statuses == {name: fm.Status[name] for name in statuses}
    assert shapes == [fm.SOLID, fm.ONE_WAY, fm.LADDER, fm.Slope(0, 0.5)]
    assert (zone.contains((1, 1)), zone.contains((3, 3))) == (True, False)


def test_empty_results(load):
    path, route = load("empty_results")
    assert (list(path), list(route), route.length) == ([], [], np.inf)
    assert path.status == route.status == fm.Status.UNREACHABLE


def test_removed_handles(load):
    world, row, swarm, *removed = load("removed_handles")
    assert [type(handle) for handle in removed] == [fm.Static, fm.Platform, fm.Body, fm.Bodies]
    world.add_static((0, 0, 4, 4))
    assert all(handle.removed for handle in removed)
    assert (len(world.statics), world.platforms) == (1, [])
    row.shift((1, 0))
    assert swarm.positions.tolist() == [[30, 4], [41, 4]]


def test_added_attributes(load):
    world, grid = load("added_attributes")
    assert (world.hero.lives, world.hero.body.feet) == (3, (8, 16))
    assert world.hero.body.world is world
    assert world.platforms == [world.layer("floor").door]
    assert world.grid().danger == {(1, 0): 2}
    assert world.grid(cell_size=8).owner is world
    assert (grid.army.team, grid.army.positions[0].tolist()) == ("red", [1.5, 1.5])


@pytest.mark.parametrize(
    ("name", "classes"),
    [("subclasses", extras.GAME_CLASSES), ("overriding_subclasses", extras.OVERRIDING_CLASSES)],
)
def test_subclasses(load, folder, name, classes):
    things = {type(thing).__base__: thing for thing in load(name)}
    lacking = NOT_IN_RELEASE.get(folder.name, ())
    classes = [kind for kind in classes if kind.__base__ not in lacking]
    assert [type(thing) for thing in things.values()] == classes
    never_saved = {fm.Formation} if (folder.name, name) == ("0.1.0", "subclasses") else set()
    assert {things[kind].score for kind in things.keys() - never_saved} == {7}
    assert things[fm.World].raycast((8, 0), (8, 32)).point == (8, 16)
    assert things[fm.Grid].find_path((0, 0), (3, 0)).cost == 3
    assert (things[fm.Formation].count, things[fm.FixedStep].dt) == (6, 0.125)
    assert (things[fm.Walker].position, things[fm.Gait].rate) == ((1, 2), 3)


def test_uniform_grid(load):
    [grid] = load("uniform_grid")
    assert grid.prepared
    assert grid.find_path((0, 0), (6, 0)).cost == pytest.approx(6 + 4 * 2**0.5)


def names_in(folder, games):
    names = set()

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            names.add((module, name))
            return super().find_class(module, name)

    for game in games:
        with (folder / f"{game.__name__}.pickle").open("rb") as stream:
            Reader(stream).load()
    return names


def test_saves_name_nothing_that_could_move(folder):
    public = {("fastmove", name) for name in fm.__all__}
    games = [game for game in GAMES if (folder / f"{game.__name__}.pickle").exists()]
    assert names_in(folder, games) - public == {("builtins", "getattr")}  # which fetches handles


def test_saves_name_nothing_of_numpy(tmp_path):
    write(tmp_path)
    assert [name for name in names_in(tmp_path, extras.EXTRAS) if "numpy" in name[0]] == []


def test_the_games_use_every_public_class(tmp_path):
    write(tmp_path)
    games = *GAMES, extras.platformers, extras.ray_hits, extras.fleet
    used = {name for _, name in names_in(tmp_path, games)}
    used |= {type(part).__name__ for game in GAMES for part in game().values()}
    classes = {name for name in fm.__all__ if isinstance(getattr(fm, name), type)}
    used |= {name for _, name in names_in(tmp_path, [extras.records, extras.level_parts])}
    assert classes - used == {"Snapshot"}  # which is never saved


@pytest.mark.parametrize("game", [*GAMES, extras.platformers, extras.fleet])
def test_a_later_format_is_refused(game, monkeypatch):
    # A status and a named tuple have no format of their own.
    parts = [part for part in game().values() if not isinstance(part, fm.Status | tuple)]
    with monkeypatch.context() as later_release:
        later_release.setattr(state, "FORMAT", 99)
        saves = [pickle.dumps(part) for part in parts]
    for save in saves:
        with pytest.raises(ValueError, match="saved in format 99.*needs a later release"):
            pickle.loads(save)
