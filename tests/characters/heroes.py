"""A level with something for every move, and random play in it."""

import fastmove as fm
from tests.collision.scenes import world_of

EVERY_MOVE = fm.PlatformerTuning(
    air_jumps=1, air_control=0.7, wall_slide_speed=60, wall_jump=(250, 500), inherit_speed=True
)
ART = """
    #..............#
    #..............#
    #..--H--...#...#
    #....H.....#...#
    #....H.....#...#
    #.##.H..u......#
    #....H.......v.#
    #./L.H..ab#cd..#
    ################
"""


def playground():
    """A world, and the platform in it."""
    world = world_of(ART, 32, bounded=True)
    return world, world.add_platform((200, 130, 90, 8))


def random_spot(random):
    return random.uniform(48, 464), random.uniform(32, 220)


def random_input(random):
    return {
        "move": random.choice([-1, -1, 0, 0.4, 1, 1]),
        "climb": random.choice([-1, 0, 0, 0.2, 1]),
        "jump_held": random.random() < 0.4,
        "run": random.random() < 0.4,
        "crouch": random.random() < 0.2,
    }


def seen(hero):
    """All that a game can read of a hero."""
    body = hero.body
    return (
        (hero.state, hero.facing, hero.jumped, hero.landed, hero.can_jump, hero.wall_side),
        (body.rect, body.velocity, body.previous_position),
        (body.on_floor, body.on_wall, body.on_ceiling, body.on_ladder, body.embedded),
    )
