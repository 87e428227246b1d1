"""The hero's floor: lit where it is seen, blue where it is remembered, and dark elsewhere."""

import math
from itertools import takewhile
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from demo.scenes.dungeon import art, level
from demo.scenes.dungeon.game import HEARTS, SIGHT, STEP_SECONDS, Game, Monster
from demo.scenes.dungeon.level import COLUMNS, ORIGIN, TILE, Cell, Edge
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pen import CENTER, FEET, WHITE, Pen

Point: TypeAlias = tuple[float, float]

KEYS = {
    "arrows/wasd": "step, open, strike",
    "click": "walk there",
    "space": "wait",
    "x/right click": "shut door",
}
ICON = art.GOBLIN
ZOOM = TILE / art.SIDE, TILE / art.SIDE
NEAR, FAR, REMEMBERED = np.array([(255, 244, 220), (184, 160, 152), (88, 98, 146)])  # tints
BLOW_SECONDS = 0.16
MESSAGE_TURNS = 4

FENCES, GATES = level.edges(level.FENCES), level.edges(level.GATE)
GRAVES, COINS = level.cells(level.GRAVE), len(level.cells(level.COIN))
TORCHES = [
    (x, y)
    for x, y in level.cells(level.WALL)
    if x % 4 == 1 and y + 1 < level.ROWS and level.mark_at((x, y + 1)) != level.WALL
]


def middle(game: Game, edge: Edge) -> Point:
    (x, y), (other_x, other_y) = map(game.grid.center_of, edge)
    return (x + other_x) / 2, (y + other_y) / 2


def place(game: Game, start: Cell, end: Cell, since: float) -> Point:
    """Where a figure is, part of the way through its step or its blow."""
    x, y = game.grid.center_of(end)
    if start[0] // COLUMNS == end[0] // COLUMNS:
        left = max(1 - since / STEP_SECONDS, 0)
        x, y = x + TILE * left * (start[0] - end[0]), y + TILE * left * (start[1] - end[1])
        y -= 3 * math.sin(math.pi * left) * (start != end)
    for attacker, target in game.blows:
        if attacker == end and math.dist(attacker, target) == 1:
            lunge = 9 * math.sin(math.pi * blow_progress(game, attacker, since))
            x, y = x + lunge * (target[0] - end[0]), y + lunge * (target[1] - end[1])
    return x, y


def blow_progress(game: Game, attacker: Cell, since: float) -> float:
    """From 0 to 1. The monsters' blows are shown after the hero's."""
    return min(max(since / BLOW_SECONDS - 0.7 * (attacker != game.hero), 0), 1)


def lighting(game: Game, hero: Point, time: float) -> NDArray[np.int_]:
    """The tint of each cell, by [y, x]."""
    rows, columns = np.indices(game.visible.shape)
    x, y = (np.subtract(hero, ORIGIN) / TILE) - 0.5
    reach = SIGHT + 0.25 * math.sin(7 * time) * math.sin(3 * time)
    dimming = np.minimum(np.hypot(columns - x, rows - y) / reach, 1)[..., None] ** 1.5
    lit = NEAR + dimming * (FAR - NEAR)
    return np.array(np.where(game.visible[..., None], lit, REMEMBERED), dtype=int)


def draw(pen: Pen, game: Game, alpha: float) -> None:
    time = game.time + alpha / 60
    since = time - game.acted_at
    hero = place(game, game.came_from, game.hero, since)
    pen.image(art.darkness(), (0, 0), scale=ZOOM)
    pen.camera = game.floor * COLUMNS * TILE, 0
    draw_map(pen, game, lighting(game, hero, time), time)
    if not game.over:
        draw_path(pen, game)
    for monster in sorted(game.monsters.values(), key=lambda monster: monster.cell[1]):
        if game.sees(monster.cell):
            draw_monster(pen, game, monster, since, time)
    draw_hero(pen, game, hero)
    for attacker, target in game.blows:
        if 0.3 < (progress := blow_progress(game, attacker, since)) < 1:
            tint = palette.RED if target == game.hero else WHITE
            scale = 2 * progress, 2 * progress
            pen.image(art.SPARK, game.grid.center_of(target), anchor=CENTER, scale=scale, tint=tint)
    pen.camera = 0, 0
    if game.came_from[0] // COLUMNS != game.floor and since < 0.4:
        pen.rect((0, 0, WIDTH, HEIGHT), palette.faded(art.DARK, 1 - since / 0.4))
    if any(target == game.hero for _, target in game.blows) and since < 0.4:
        pen.rect((0, 0, WIDTH, HEIGHT), palette.faded(palette.RED, 0.4 * (0.4 - since)))
    draw_status(pen, game)


def draw_map(pen: Pen, game: Game, light: NDArray[np.int_], time: float) -> None:
    for image, cells in art.ground(game.floor):
        known = cells[game.explored[cells[:, 1], cells[:, 0]]]
        pen.images(image, known * TILE + ORIGIN, scale=ZOOM, tints=light[known[:, 1], known[:, 0]])

    def put(image: Image.Image, at: Point, *cells: Cell) -> None:
        """Draw it in the light of the brightest of its cells, if any is explored."""
        if tints := [tuple(light[y, x].tolist()) for x, y in cells if game.explored[y, x]]:
            pen.image(image, at, anchor=CENTER, scale=ZOOM, tint=max(tints))

    for cell in TORCHES:
        put(art.TORCH[int(6 * time + cell[0] / 4) % 2], game.grid.center_of(cell), cell)
    for cell in [] if game.has_crown else GRAVES:
        put(art.BONES, game.grid.center_of(cell), cell)
    for cell, item in game.items.items():
        x, y = game.grid.center_of(cell)
        put(art.ITEMS[item], (x, y + game.sees(cell) * math.sin(3 * time + x)), cell)
    kinds = dict.fromkeys(FENCES, "fence")
    for door, is_open in game.doors.items():
        kinds[door] = "open" if is_open else "gate" if door in GATES else "door"
    for edge, kind in kinds.items():
        put(art.thin_wall(kind, edge[0][1] == edge[1][1]), middle(game, edge), *edge)


def draw_path(pen: Pen, game: Game) -> None:
    """The walk under way, or the one that a click would start."""
    path = game.path or (game.path_to(game.pointer) if game.pointer else [])
    color = palette.faded(palette.GOLD, 0.9 if game.path else 0.55)
    for x, y in map(game.grid.center_of, path[:-1]):
        pen.rect((x - 1.5, y - 1.5, 3, 3), color)
    for x, y in map(game.grid.center_of, path[-1:]):
        pen.frame((x - 10, y - 10, 20, 20), color)


def draw_figure(pen: Pen, image: Image.Image, at: Point, facing: float) -> None:
    x, y = at
    pen.image(art.SHADOW, (x, y + 8), anchor=CENTER, scale=ZOOM, tint=palette.faded(WHITE, 0.35))
    pen.image(image, (x, y + 9), anchor=FEET, scale=(math.copysign(ZOOM[0], facing), ZOOM[1]))


def draw_hero(pen: Pen, game: Game, at: Point) -> None:
    if game.hearts == 0:
        pen.image(art.HERO, at, anchor=CENTER, scale=ZOOM, angle=-math.pi / 2, tint=palette.PINK)
        return
    draw_figure(pen, art.HERO, at, game.facing)
    if game.has_crown:
        pen.image(art.CROWN, (at[0] - game.facing, at[1] - 13), anchor=CENTER)


def draw_monster(pen: Pen, game: Game, monster: Monster, since: float, time: float) -> None:
    x, y = place(game, monster.came_from, monster.cell, since)
    facing = (game.hero[0] - monster.cell[0] + 0.5) * (-1 if monster.fleeing else 1)
    bob = 0.5 * (int(3 * time + monster.cell[0]) % 2)
    draw_figure(pen, art.MONSTERS[monster.species.name], (x, y - bob), facing)
    if (health := monster.species.health) > 1:
        left = x - 2.5 * health
        pen.rect((left - 0.5, y + 9, 5 * health + 1, 4), palette.INK)
        for index in range(monster.health):
            pen.rect((left + 5 * index + 0.5, y + 10, 4, 2), palette.RED)
    behind = x - math.copysign(11, facing), y - 16
    if not monster.acts_in(game.turn + 1):
        pen.text("z", behind, align=0.5)
    elif monster.fleeing:
        pen.text("!", behind, palette.SKY, align=0.5)


def draw_status(pen: Pen, game: Game) -> None:
    pen.rect((0, 0, WIDTH, ORIGIN[1]), palette.INK)
    for index in range(HEARTS):
        tint = WHITE if index < game.hearts else palette.SLATE
        pen.image(art.HEART, (4 + 15 * index, 4), scale=ZOOM, tint=tint)
    pen.image(art.COIN, (100, 3), scale=ZOOM)
    x = pen.text(f"{game.coins}/{COINS}", (118, 8))
    if game.has_key and game.locked:
        pen.image(art.KEY, (x + 6, 4), scale=ZOOM)
    pen.text(f"{level.FLOORS[game.floor]}   turn {game.turn}", (WIDTH - 6, 8), palette.SKY, align=1)
    if not game.over:
        pen.text(goal(game), (WIDTH / 2, 7), palette.GOLD, size=2, align=0.5)
        if game.turn < game.said_in + MESSAGE_TURNS:
            pen.text(game.message, (WIDTH / 2, HEIGHT - 12), align=0.5)
        return
    title = "The crown is yours!" if game.won else "The dungeon keeps you"
    score = f"{game.coins} of {COINS} coins in {game.turn} turns   R to play again"
    top = 240 if game.hero[1] < level.ROWS / 2 else 80  # clear of the hero
    pen.rect((0, top, WIDTH, 62), palette.faded(palette.INK, 0.85))
    pen.text(title, (WIDTH / 2, top + 11), palette.GOLD, size=4, align=0.5)
    pen.text(score, (WIDTH / 2, top + 43), align=0.5)


def goal(game: Game) -> str:
    if game.has_crown:
        return "Escape to the daylight!"
    if not game.has_key:
        return "Catch the imp for its key"
    if game.locked:
        return "Unlock the gate"
    return "Find the crown" if game.floor else "Take the stairs down"


def overlay(pen: Pen, game: Game) -> None:
    """The view, the chase field, the closed steps, the link, and every monster with its way."""
    pen.camera = game.floor * COLUMNS * TILE, 0
    center = game.grid.center_of

    def on_floor(cell: Cell) -> bool:
        return cell[0] // COLUMNS == game.floor

    unknown = np.argwhere((game.grid.to_array() & ~game.explored).T) * TILE + ORIGIN
    pen.rects(unknown, (TILE - 1, TILE - 1), palette.NIGHT)
    seen = np.argwhere(game.visible.T) * TILE + ORIGIN
    pen.rects(seen, (TILE - 1, TILE - 1), palette.faded(palette.GOLD, 0.12))
    reached = [(x, y) for y, x in np.argwhere(np.isfinite(game.chase.distance)).tolist()]
    for cell in filter(on_floor, reached):
        x, y = center(cell)
        pen.text(f"{game.chase.distance_at(cell):.0f}", (x - 10, y - 10), palette.MIST, size=1)
    for start, end in game.grid.closed_steps().tolist():
        if start < end and on_floor(start):
            x, y = middle(game, (start, end))
            across, down = (2, TILE) if start[1] == end[1] else (TILE, 2)
            pen.rect((x - across / 2, y - down / 2, across, down), palette.RED)
    for x, y in map(center, filter(on_floor, game.stairs)):
        pen.frame((x - 11, y - 11, 22, 22), palette.LIME)
    for monster in game.monsters.values():
        if on_floor(monster.cell):
            field, color = (
                (game.flee, palette.SKY) if monster.fleeing else (game.chase, palette.ORANGE)
            )
            if monster.awake:
                pen.line(map(center, takewhile(on_floor, field.path_from(monster.cell))), color)
            x, y = center(monster.cell)
            pen.frame((x - 9, y - 9, 18, 18), color if monster.awake else palette.STONE)
