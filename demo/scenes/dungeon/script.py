"""Plays by keys, as one who knows the map: it strikes first, and shuts doors on the dead."""

from collections.abc import Iterator

from demo.scenes.dungeon import level
from demo.scenes.dungeon.game import DIRECTIONS, HEARTS, Game
from demo.scenes.dungeon.level import Cell
from demo.shell.controls import Controls, wait

_KEYS = {offset: key for key, offset in DIRECTIONS.items()}
_HALL_DOORS = [(33, 4), (37, 6)]  # the dead gather in the hall, so the way back is round it
_DETOUR = 12  # the most turns that a potion is worth


def choose_goal(game: Game) -> Cell:
    if game.hearts <= HEARTS - 2:
        for cell, item in game.items.items():
            if item == level.POTION and game.chase.distance_at(cell) <= _DETOUR:
                return cell
    if not game.has_key:
        return next(each.cell for each in game.monsters.values() if each.species.name == "imp")
    return level.cells(level.EXIT if game.has_crown else level.CROWN)[0]


def choose_key(game: Game) -> str:
    x, y = game.hero
    passed = min(game.came_from, game.hero), max(game.came_from, game.hero)
    if game.has_crown and game.doors.get(passed):
        return "x"
    chasers = [each for each in game.monsters.values() if each.awake and not each.fleeing]
    ways = [list(game.chase.path_from(each.cell)) for each in chasers]
    nearest = min(filter(None, ways), key=len, default=[])
    if len(nearest) == 2:
        return _KEYS.get((nearest[0][0] - x, nearest[0][1] - y), "space")
    if len(nearest) == 3 and game.hero not in game.stairs:
        return "space"  # let it come, and strike first
    goal, avoided = choose_goal(game), _HALL_DOORS if game.has_crown else []
    seen = [each.cell for each in game.monsters.values() if game.sees(each.cell)]
    path = game.routes.find_path(game.hero, goal, blocked=avoided + seen)
    next_x, next_y = (path or game.routes.find_path(game.hero, goal, blocked=avoided))[1]
    return _KEYS.get((next_x - x, next_y - y), "space")


def play(game: Game, controls: Controls) -> Iterator[None]:
    while not game.over:
        yield from wait(0.2)
        if not game.over:
            controls.tap(choose_key(game))
