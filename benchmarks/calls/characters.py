"""Controllers, input and the clock."""

import numpy as np

import fastmove as fm
from benchmarks.calls.collision import floored
from benchmarks.calls.table import LINE, Call, methods, there_and_back

CREEP = 0.01  # units a second: so slow that no timing reaches the end of a route


def scene(count, side):
    world, floor, size = fm.World(floored(side), bounded=True), (side - 1) * 16, (12, 16)
    start, goal, rows = (24, floor), (side * 16 - 24, floor), np.arange(count)
    far, coin = (goal[0], 40), (goal[0], floor - 16, 8, 8)
    platformer_tuning = fm.PlatformerTuning()
    platformer = fm.Platformer(world.add_body(start, size, anchor="feet"))
    platformers = fm.Platformers(world.add_bodies(np.tile(start, (count, 1)), size, anchor="feet"))
    platformers.update(1 / 60)
    top_down = fm.TopDown(world.add_body((24, 24), 12), CREEP)
    street = fm.World(floored(side), bounded=True)
    rivals = [fm.TopDown(street.add_body((24, y), 12, solid=True), CREEP) for y in (24, 56)]
    grid = world.grid()
    walker = fm.Walker(grid, (24, 24), speed=CREEP)
    pose, gait, walk_event = walker.pose, fm.Gait(), fm.WalkEvent("arrived", None, far)
    perspective, footprint = fm.Perspective(0, 100, 0.5, 1), fm.Footprint((48, 64))
    buttons, fixed_step = fm.Buttons({"fire": ["space", "x"]}), fm.FixedStep()
    jump_map = fm.JumpMap(world, size)
    jump_route, pilots = jump_map.find_route(start, goal), fm.Pilots(jump_map, platformers)
    return locals()


CALLS = [
    Call("Buttons", "fm.Buttons({'fire': ['space', 'x']})"),
    Call("Buttons.press + Buttons.release", "buttons.press('x'); buttons.release('x')"),
    *methods("Buttons", "axis('left', 'right')", "held('fire')", "just_pressed('fire')"),
    *methods("Buttons", "just_released('fire')", "release_all()", "step()"),
    Call("FixedStep", "fm.FixedStep()"),
    Call("FixedStep.steps", "for _ in fixed_step.steps(DT): pass"),
    Call("Footprint", "fm.Footprint((48, 64))"),
    *methods("Footprint", "sprite_topleft((8, 8))"),
    Call("Gait", "fm.Gait()"),
    Call("Perspective", "fm.Perspective(0, 100, 0.5, 1)"),
    *methods("Perspective", "scale_at(50)"),
    Call("PlatformerTuning", "fm.PlatformerTuning()"),
    *methods("PlatformerTuning", "scaled(2)", "with_jump(96, 0.4)"),
    Call("Platformer", "fm.Platformer(body)", "body = platformer.body"),
    *methods("Platformer", "bounce(32)", "dash((200, 0), 0.2)", "knock_back((200, 0), 0.2)"),
    *methods("Platformer", "reset(start)"),
    there_and_back("Platformer.resize", "platformer.resize((12, {}))", 24, 16),
    there_and_back("Platformer.update", "platformer.update(DT, move={})", 1, -1),
    Call("Platformers", "fm.Platformers(bodies)", "bodies = platformers.bodies"),
    Call("Platformers.__getitem__", "platformers[1]"),
    *methods("Platformers", "dash(rows, (200, 0), 0.2)", "knock_back(rows, (200, 0), 0.2)"),
    *methods("Platformers", "reset(rows, start)"),
    there_and_back("Platformers.update", "platformers.update(DT, move={})", 1, -1),
    Call("TopDown", "fm.TopDown(body, 100)", "body = top_down.body"),
    *methods("TopDown", "knock_back((200, 0), 0.2)", "stop()", "update(DT, (1, 0))"),
    *methods("TopDown", "walk_to(far)", scale=LINE),
    Call(
        "TopDown.update, of two solid walkers near each other",
        "for each in rivals: each.update(DT)",
        "for each in rivals: each.walk_to(far)",
        check="all(each.waypoints for each in rivals)",
    ),
    Call("Walker", "fm.Walker(grid, (24, 24))"),
    *methods("Walker", "interpolated(0.5)", "stop()", "teleport((24, 24))"),
    *methods("Walker", "walk_to(far)", scale=LINE),
    *methods("Walker", "update(DT)", setup="walker.walk_to(far)", check="walker.moving"),
    Call("JumpMap, and a first question", "fm.JumpMap(world, size).floors", scale=LINE),
    *methods("JumpMap", "can_reach(start, goal)", "can_touch(start, [coin])", scale=LINE),
    Call("JumpMap.find_route + JumpRoute", "jump_map.find_route(start, goal)", scale=LINE),
    Call("Pilots", "fm.Pilots(jump_map, platformers)"),
    there_and_back("Pilots.go_to", "pilots.go_to(rows, {})", "goal", "(100, floor)"),
    *methods("Pilots", "go_touch(rows, coin)", "stop(rows)"),
    Call(
        "Pilots.inputs, with the heroes' step and new goals",
        "platformers.update(DT, **pilots.inputs())\n"
        "if pilots.arrived[0]: start, goal = goal, start; pilots.go_to(rows, goal)",
        "pilots.go_to(rows, goal)",
    ),
]
