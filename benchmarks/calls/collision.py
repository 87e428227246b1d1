"""Worlds, bodies, rays, sensors and snapshots."""

import numpy as np

import fastmove as fm
from benchmarks.calls.table import LINE, Call, methods, spread, there_and_back


def floored(side):
    """A square of empty tiles, 16 units wide each, above one row of solid ones."""
    tiles = np.zeros((side, side), int)
    tiles[-1] = 1
    return fm.TileLayer(tiles, 16, {1: fm.SOLID}, name="ground")


def scene(count, side):
    tile_layer, floor = floored(side), (side - 1) * 16
    world, tiles = fm.World(tile_layer, bounded=True), tile_layer.to_array()
    points, rows = spread(count, side) * 16.0, np.arange(count)
    rects, ends = np.hstack([points, np.full((count, 2), 40.0)]), points + np.array([40, 8])
    bodies, body = world.add_bodies(points, 8), world.add_body((40, floor), 12, anchor="feet")
    body.vy = 20
    body.move_and_slide(1 / 60)
    static = world.add_static((200, 8, 16, 16))
    platform = world.add_platform((160, floor - 40, 32, 4))
    contact, tile = body.contacts[0], world.tiles_in((0, floor, 8, 8))[0]
    ray_hit, ray_hits = (
        world.raycast((8, 8), (8, floor + 8)),
        world.raycasts(points, (8, floor + 8)),
    )
    projectiles = fm.Projectiles(world, count)
    projectiles.fire(points, (0, 1e6))
    projectile_hits = projectiles.update(1)
    zones = [fm.Zone("coin", center=point, radius=8) for point in points[:: 1 + count // 64]]
    zone, sensor = zones[0], fm.Sensor(zones, bodies)
    block, slope, ladder = fm.SOLID, fm.Slope(0, 1), fm.LADDER
    return locals()


CALLS = [
    *[Call(name, f"fm.{name}") for name in ("ALL", "LADDER", "ONE_WAY", "SOLID")],
    Call("Block", "fm.Block(0, 0, 1, 0.5)"),
    Call("Slope", "fm.Slope(0, 1)"),
    Call("Ladder", "fm.Ladder()"),
    *[call for shape in ("Block", "Slope", "Ladder") for call in methods(shape, "outline()")],
    Call("overlapping_pairs", "fm.overlapping_pairs(rects)"),
    Call("push_out", "fm.push_out((8, 4, 4, 4), (0, 0, 10, 10))"),
    Call("flip_y", "fm.flip_y(rects, 100)"),
    Call("TileLayer", "fm.TileLayer(tiles, 16, {1: fm.SOLID})"),
    *methods("TileLayer", "cell_at((40, 40))", "rect_of((2, 2))", "tile((2, 2))"),
    *methods("TileLayer", "tiles_at(points)", "to_array()"),
    there_and_back("TileLayer.set_tile", "tile_layer.set_tile((1, 1), {})", 1, 0),
    *[
        there_and_back(
            f"TileLayer.set_tile, {remark}",
            "edited.set_tile((1, 1), {})",
            1,
            0,
            setup="edited = fm.TileLayer(tiles * 0, 16, {1: fm.SOLID}); "
            f"own = fm.World(edited); {setup}",
        )
        for remark, setup in {
            "with a grid of an empty world": "own.grid()",
            "with three grids": "[own.grid(collision_mask=mask) for mask in (1, 3, 5)]",
            "with a grid and a thin wall": "own.add_static((64, 0, 0, 16)); own.grid()",
        }.items()
    ],
    there_and_back(
        "TileLayer.set_tiles",
        "tile_layer.set_tiles((0, 0), {})",
        "full",
        "empty",
        setup="empty = np.zeros((side // 8, side // 8), int); full = empty + 1",
    ),
    Call("World", "fm.World(tile_layer)"),
    Call("World + World.grid", "fm.World(tile_layer).grid()"),
    Call("World.grid, again", "world.grid()"),
    *methods("World", "layer('ground')", "tiles_in((0, floor, side * 4, 8))", scale=LINE),
    *methods("World", "raycast((8, 8), (8, floor + 8))", scale=LINE),
    *methods("World", "raycasts(points, ends)"),
    Call("World.raycast, with targets", "world.raycast((8, 8), (48, 48), targets=bodies)"),
    Call("World.raycasts, with targets", "world.raycasts(points, ends, targets=bodies)"),
    Call("World.add_body + Body + Body.remove", "world.add_body((40, 40), 8).remove()"),
    Call("World.add_bodies + Bodies + Bodies.remove", "world.add_bodies(points, 8).remove()"),
    Call("World.add_static + Static + Static.remove", "world.add_static((8, 8, 8, 8)).remove()"),
    Call(
        "World.add_platform + Platform + Platform.remove",
        "world.add_platform((8, 8, 8, 8)).remove()",
    ),
    *methods("Body", "drop_through()", "fits((12, 20))", "interpolated(0.5)", "teleport((40, 8))"),
    *methods("Body", "way_round((0, 4), 8)", "would_collide((0, 4))"),
    Call("Body.move_and_slide", "body.vy = 20; body.move_and_slide(DT)", check="body.on_floor"),
    there_and_back("Body.resize", "body.resize((12, {}))", 20, 12),
    there_and_back("Body.shift", "body.shift(({}, 0))", 2, -2),
    there_and_back("Body.velocity, set", "body.velocity = {}, 0", 2, -2),
    Call("Bodies.__getitem__", "bodies[1]"),
    *methods("Bodies", "interpolated(0.5)", "rects()", "teleport(rows, points)"),
    *methods("Bodies", "touched_by(bodies)"),
    *methods(
        "Bodies",
        "move_and_slide(DT, gravity=1200)",
        setup="bodies.move_and_slide(10, gravity=1200)",
        check="bodies.on_floor.all()",
    ),
    there_and_back("Platform.move", "platform.move(({}, 0))", 1, -1),
    *methods("Platform", "follow([(176, 200), (200, 200)], speed=50)", "interpolated(0.5)"),
    *methods("Platform", "update(DT)", setup="platform.follow([(176, 200), (200, 200)], speed=50)"),
    *methods("RayHits", "contact(0)", "rows_in(bodies)"),
    *methods("ProjectileHits", "contact(0)", "rows_in(bodies)"),
    Call("Projectiles", "fm.Projectiles(world, count)"),
    Call(
        "Projectiles.fire, and put out",
        "projectiles.fire(points, (1, 0)); projectiles.active = False",
    ),
    *methods(
        "Projectiles",
        "update(DT)",
        setup="projectiles.fire(points, (0.01, 0))",
        check="len(projectiles) == count",
    ),
    Call("Zone", "fm.Zone('coin', center=(8, 8), radius=8)"),
    *methods("Zone", "contains((8, 8))"),
    Call("Sensor", "fm.Sensor(zones, bodies)"),
    *methods("Sensor", "update()"),
    Call("snapshot + Snapshot", "fm.snapshot(world)"),
    *methods("Snapshot", "restore()", setup="snapshot = fm.snapshot(world)"),
]
