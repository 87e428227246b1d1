"""The level through a camera that follows the hero."""

import math
from functools import lru_cache
from itertools import compress

import numpy as np
from PIL import Image

from demo.scenes.platformer import art, backdrop, tiles
from demo.scenes.platformer import game as rules
from demo.scenes.platformer.game import EFFECT_SECONDS, TILE, Game, State
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pen import CENTER, FEET, TOP_LEFT, WHITE, Pair, Pen

KEYS = {
    "arrows": "move, climb",
    "space": "jump",
    "down+space": "drop",
    "shift": "run",
    "z": "rewind",
    "x": "fire",
    "down": "crouch",
}
ICON = art.HEAD
ZOOM = 1.5  # the level's height fills the scene
LEGS = {
    "idle": "stand",
    "jump": "leap",
    "fall": "step",
    "skid": "skid",
    "wall_slide": "skid",
    "crouch": "squat",
    "climb": "climb",
}
BURSTS = {"stomp": palette.VIOLET, "hurt": palette.RED, "mushroom": palette.CREAM}
POWER_UPS = {"mushroom": art.MUSHROOM, "flower": art.FLOWER}
HEADROOM = 40  # the camera shows at least this much above the hero's feet
SIGN_REACH = 56  # a sign shows its text while the hero is this near


def zoomed(values: Pair) -> list[float]:
    return [ZOOM * value for value in values]


def put(pen: Pen, image: Image.Image, at: Pair, anchor: Pair = FEET, facing: float = 1) -> None:
    pen.image(image, zoomed(at), anchor=anchor, scale=(ZOOM * facing, ZOOM))


@lru_cache(maxsize=1)
def fixed_tiles(game: Game) -> list[tuple[Image.Image, tuple[int, int]]]:
    return tiles.pieces(game.level, "Scenery", "Ground")


def in_view(pen: Pen) -> tuple[float, float, float, float]:
    """The columns of the level that the camera shows, as a rect."""
    return pen.camera[0] / ZOOM, 0, WIDTH / ZOOM, HEIGHT / ZOOM


def draw(pen: Pen, game: Game, alpha: float) -> None:
    state = game.state
    if game.rewinding:  # interpolation runs forwards, and would make everything shake
        alpha = 1
    x, y = game.hero.body.interpolated(alpha)
    feet = x, y + game.hero.body.size[1] / 2
    camera = _camera(game, feet)
    _draw_backdrop(pen, camera, state.time)
    pen.camera = camera
    _draw_tiles(pen, game)
    _draw_things(pen, game)
    _draw_movers(pen, game, alpha)
    blinking = state.time < state.safe_until and state.time % 0.16 < 0.06
    if state.respawn_at is None and not blinking:
        _draw_hero(pen, game, *feet)
    _draw_effects(pen, state)
    pen.camera = 0, 0
    _draw_status(pen, game)
    pen.camera = camera  # for the overlay


def _camera(game: Game, feet: Pair) -> Pair:
    """It follows sideways, and rises only to keep a high jump in sight."""
    x = min(max(ZOOM * feet[0] - 0.42 * WIDTH, 0), ZOOM * game.level.rect[2] - WIDTH)
    y = min(ZOOM * (feet[1] - HEADROOM), 0)
    # Half pixels are the window's own at its first size, so the tiles do not shimmer.
    return round(2 * x) / 2, round(2 * y) / 2


def _draw_backdrop(pen: Pen, camera: Pair, time: float) -> None:
    scroll, shore = camera[0], HEIGHT - 15 - camera[1]
    for image, top, speed in backdrop.STRIPS:
        left = -(scroll * speed / ZOOM % image.width)
        for x in left, left + image.width:
            put(pen, image, (x, top), TOP_LEFT)
    pen.rect((0, shore - 1, WIDTH, 16), palette.DEEP)
    wave = ZOOM * art.WATER.width
    lefts = np.arange(-((scroll + 12 * time) % wave), WIDTH, wave)
    pen.images(art.WATER, [(x, shore) for x in lefts], anchor=(0, 1), scale=(ZOOM, ZOOM))


def _draw_tiles(pen: Pen, game: Game) -> None:
    left, _, width, _ = in_view(pen)
    for image, at in fixed_tiles(game):
        if left - image.width < at[0] < left + width:
            put(pen, image, at, TOP_LEFT)

    # Coins and prize blocks change, so they are read from the world, and not from the file.
    time = game.state.time
    bumps = {each.at: time - each.time for each in game.state.effects if each.kind == "bump"}
    for _, (column, row), tile in game.world.tiles_in(in_view(pen), layer=game.items):
        if tile != rules.EMPTY and (source := game.level.tile_image(tile)):
            x, y = column * TILE, row * TILE
            hop = 5 * max(math.sin(math.tau * bumps.get((x, y), 0) / EFFECT_SECONDS), 0)
            spin = 0.3 + 0.7 * abs(math.cos(3 * time + column / 2)) if tile == rules.COIN else 1
            put(pen, tiles.cut(*source), (x + TILE / 2, y + TILE / 2 - hop), CENTER, spin)


def _draw_things(pen: Pen, game: Game) -> None:
    state = game.state
    for x, y in game.lanterns:
        pen.rect(zoomed((x - 0.5, y - 18, 1, 18)), palette.NIGHT)
        put(pen, art.LIT if x <= state.checkpoint[0] else art.UNLIT, (x, y - 18))
    for zone in compress(game.power_ups.zones, game.power_ups.enabled):
        x, y, width, height = zone.source.rect
        at = x + width / 2, y + height - 2 - 2 * math.sin(4 * state.time)
        put(pen, POWER_UPS[zone.source.type], at)
    x, y = game.goal
    pen.rect(zoomed((x - 1, y - 56, 2, 56)), palette.CREAM)
    put(pen, art.FLAG[int(4 * state.time) % 2], (x + 1, y - 55), TOP_LEFT)


def _draw_movers(pen: Pen, game: Game, alpha: float) -> None:
    time = game.state.time
    for ferry in game.ferries:
        left, top, width, _ = ferry.interpolated(alpha)
        for along in range(0, round(width), TILE):
            put(pen, art.RAFT, (left + along, top), TOP_LEFT)
    for crate in game.crates:
        put(pen, art.CRATE, crate.body.interpolated(alpha), CENTER)
    for enemy in game.state.enemies:
        image = art.ENEMIES[enemy.kind][int(6 * time) % 2]
        put(pen, image, enemy.body.interpolated(alpha), CENTER, enemy.facing)
    _draw_wolf(pen, game, alpha)
    for fireball in game.state.fireballs:
        at = zoomed(fireball.body.interpolated(alpha))
        pen.image(art.FIREBALL, at, anchor=CENTER, scale=(ZOOM, ZOOM), angle=20 * time)


def _draw_wolf(pen: Pen, game: Game, alpha: float) -> None:
    wolf, time = game.wolf, game.state.time
    x, y = wolf.body.interpolated(alpha)
    frame = 1 if wolf.character.state == "idle" else int(8 * time) % 2
    put(pen, art.WOLF[frame], (x, y), CENTER, wolf.character.facing)
    if game.wolf_dazed:  # stars circle its head
        turns = 6 * time + np.arange(3) * math.tau / 3
        stars = np.column_stack([x + 7 * np.cos(turns), y - 10 + 2 * np.sin(turns)])
        pen.rects(ZOOM * stars, (3, 3), palette.GOLD)
    elif wolf.sees(game.hero.body):
        pen.text("!", zoomed((x, y - 16)), palette.RED, size=2, align=0.5)


def _draw_hero(pen: Pen, game: Game, x: float, y: float) -> None:
    hero, facing, head = game.hero, game.hero.facing, art.HEAD
    clothes = art.FIERY_CLOTHES if game.state.fiery else art.CLOTHES
    legs = LEGS.get(hero.state) or ("step", "pass")[int(4 * game.state.stride) % 2]
    if hero.state == "climb":  # hand over hand, by mirroring
        head, facing = art.BACK_OF_HEAD, 1 if y % 16 < 8 else -1
    elif hero.state == "wall_slide":  # looking where a jump would go
        facing = -hero.wall_side
    coat = [clothes["coat"]] if hero.body.size == rules.TALL else []
    for part in clothes[legs], *coat, head:
        put(pen, part, (x, y), FEET, facing)
        y -= part.height


def _draw_effects(pen: Pen, state: State) -> None:
    turns = np.arange(8) * math.tau / 8
    ring = np.column_stack([np.cos(turns), np.sin(turns)])
    for kind, (x, y), time in state.effects:
        part = (state.time - time) / EFFECT_SECONDS
        if kind == "coin":
            put(pen, art.COIN, (x, y - 18 * math.sqrt(part)), CENTER, 1 - part)
        elif kind != "bump":
            reach, size = (6 if kind == "spark" else 16) * math.sqrt(part), 5 * (1 - part)
            corners = ZOOM * (ring * reach + (x, y)) - size / 2
            pen.rects(corners, (size, size), BURSTS.get(kind, palette.GOLD))


def _draw_status(pen: Pen, game: Game) -> None:
    state = game.state
    for life in range(state.lives):
        pen.image(art.HEART, (8 + 16 * life, 8), scale=(2, 2))
    pen.image(art.COIN, (96, 7), scale=(ZOOM, ZOOM))
    pen.text(str(state.tally["coin"]), (115, 10), size=2)
    for image, x, held in (art.FLOWER, 146, state.fiery), (art.MUSHROOM, 166, state.tall):
        tint = WHITE if held else palette.faded(palette.INK, 0.25)
        pen.image(image, (x, 7), scale=(ZOOM, ZOOM), tint=tint)
    pen.text("Reach the flag", (WIDTH - 6, 10), align=1)
    if game.rewinding:
        pen.frame((2, 2, WIDTH - 4, HEIGHT - 4), palette.VIOLET, 4)
    if state.won or not state.lives:
        title = "You made it!" if state.won else "Out of lives"
        advice = f"{state.tally['coin']} coins" if state.won else "Z rewinds"
        pen.rect((0, 190, WIDTH, 72), palette.faded(palette.INK, 0.75))
        pen.text(title, (WIDTH / 2, 202), palette.GOLD, size=5, align=0.5)
        pen.text(f"{advice}   R plays again", (WIDTH / 2, 240), size=2, align=0.5)
    elif caption := _caption(game):
        pen.rect((0, HEIGHT - 28, WIDTH, 20), palette.faded(palette.INK, 0.75))
        pen.text(caption, (WIDTH / 2, HEIGHT - 23), size=2, align=0.5)


def _caption(game: Game) -> str | None:
    if game.rewinding:
        return "Rewinding. Shift goes faster" if game.history else "Time goes back no further"
    for sign in game.level.find(type="sign"):
        if math.dist(sign.rect[:2], game.hero.body.feet) < SIGN_REACH:
            return str(sign.properties["text"])
    return None


def _draw_jump_map(pen: Pen, game: Game) -> None:
    """Where the wolf can stand, its moves from near there, and its route to the hero."""
    wolf, hero = game.wolf, game.hero.body
    moves = wolf.jumps.moves
    for move in moves[np.hypot(*(moves[:, 0] - wolf.body.feet).T) < TILE]:
        pen.line(ZOOM * move, palette.faded(palette.CREAM, 0.7))
    pen.rects(ZOOM * np.vstack(wolf.jumps.floors) - 1.5, (3, 3), palette.DEEP)
    setting_out = wolf.sees(hero) and wolf.body.on_floor
    if setting_out and (route := wolf.jumps.find_route(wolf.body.feet, hero.feet)):
        pen.line(ZOOM * route.points, palette.ORANGE, 2)


def overlay(pen: Pen, game: Game) -> None:
    """Tiles' shapes, the jump map, platforms' lines, every box, and the hero's contacts."""
    body = game.hero.body
    for layer, cell, tile in game.world.tiles_in(in_view(pen)):
        if tile in (rules.EMPTY, rules.COIN) or layer.name == "Scenery":
            continue
        x, y, size, _ = rect = zoomed(layer.rect_of(cell))
        if tile in (rules.UPHILL, rules.DOWNHILL):
            peak = x + size * (tile == rules.UPHILL), y
            pen.line([peak, (x, y + size), (x + size, y + size), peak], palette.CREAM)
        elif tile == rules.LEDGE:
            pen.line([(x, y), (x + size, y)], palette.VIOLET, 2)
        else:
            pen.frame(
                rect, palette.GOLD if tile == rules.LADDER else palette.faded(palette.CREAM, 0.5)
            )
    _draw_jump_map(pen, game)
    for line in game.level.find(type="platform"):
        pen.line(map(zoomed, line.points), palette.DEEP)
    for ferry in game.ferries:
        pen.frame(zoomed(ferry.rect), palette.VIOLET)
    for crate in game.crates:
        pen.frame(zoomed(crate.body.rect), palette.VIOLET)
    pen.frame(zoomed(game.wolf.body.rect), palette.RED)
    for enemy in game.state.enemies:
        pen.frame(zoomed(enemy.body.rect), palette.RED)
    for fireball in game.state.fireballs:
        pen.frame(zoomed(fireball.body.rect), palette.RED)
    pen.frame(zoomed(body.rect), palette.RED if body.embedded else palette.INK)
    for contact in body.contacts:
        if contact.cell:
            pen.frame(zoomed(game.items.rect_of(contact.cell)), palette.RED, 2)
        touch = np.subtract(body.position, np.sign(contact.normal) * body.size / 2)
        pen.line(ZOOM * (touch + np.outer((0, 12), contact.normal)), palette.RED, 2)
    label = "squeezed" if body.embedded else game.hero.state
    pen.text(label, zoomed((body.x, body.rect[1] - 10)), align=0.5)
