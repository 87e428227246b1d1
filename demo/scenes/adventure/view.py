"""A backdrop, then the keeper and the props from the farthest to the nearest."""

import math
from functools import partial

import numpy as np

from demo.scenes.adventure import art
from demo.scenes.adventure.game import BOX, EXITS, Game
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pen import CENTER, FEET, WHITE, Pair, Pen
from demo.shell.pixels import glyph

KEYS = {"click": "walk there, or to a door, an edge or a thing"}
ICON = art.BODY
ZOOM = 3.4  # of the keeper, at her nearest
HINTS = {  # the words for each exit, and where they go
    ("shore", "door"): ("Go in", (490, 130)),
    ("shore", "edge"): ("Hall", (616, 280)),
    ("hall", "door"): ("Go out", (160, 130)),
    ("hall", "edge"): ("Shore", (24, 280)),
}


def draw(pen: Pen, game: Game, alpha: float) -> None:
    feet = game.walker.interpolated(alpha)
    pen.image(art.BACKDROPS[game.room], (0, 0), scale=(2, 2))
    if route := game.walker.waypoints:
        marker = ellipse(route[-1], 10 + 2 * math.sin(10 * game.time), 4)
        pen.line(marker, palette.INK, 3)
        pen.line(marker, palette.GOLD, 1.5)
    _draw_props(pen, game, -math.inf, feet[1])
    _draw_shadow(pen, game, feet)
    _draw_keeper(pen, game, feet, WHITE)
    _draw_props(pen, game, feet[1], math.inf)
    _draw_keeper(pen, game, feet, palette.faded(WHITE, 0.45))  # so that she shows through props
    _draw_words(pen, game, feet)
    darkness = max(0, 1 - 3 * (game.time - game.entered_at))
    pen.rect((0, 0, WIDTH, HEIGHT), palette.faded(palette.INK, darkness))


def ellipse(center: Pair, across: float, down: float) -> list[Pair]:
    angles = np.linspace(0, math.tau, 25)
    return [
        (center[0] + across * math.cos(angle), center[1] + down * math.sin(angle))
        for angle in angles
    ]


def _draw_props(pen: Pen, game: Game, far: float, near: float) -> None:
    for image, (x, y), zoom in art.PROPS[game.room]:
        if far <= y < near:
            if image is art.BEACON and game.won:
                flicker = 3 if int(8 * game.time) % 2 else -3
                pen.image(art.FLAME, (x, y - 42), anchor=FEET, scale=(flicker, 3.5))
            pen.image(image, (x, y), anchor=FEET, scale=(zoom, zoom))
            if image is art.TABLE and not game.has_lantern:
                pen.image(art.LANTERN, (x, y - 24), anchor=FEET, scale=(zoom, zoom))


def _draw_shadow(pen: Pen, game: Game, feet: Pair) -> None:
    scale = ZOOM * game.walker.pose.scale_x, ZOOM * game.walker.pose.scale
    pen.image(art.SHADOW, feet, anchor=CENTER, scale=scale, tint=palette.faded(palette.INK, 0.4))


def _draw_keeper(pen: Pen, game: Game, feet: Pair, tint: palette.Color) -> None:
    pose = game.walker.pose
    facing = -1 if pose.flip else 1
    across, down = scale = ZOOM * pose.scale_x * facing, ZOOM * pose.scale
    x, hips = feet[0], feet[1] - art.LEG.height * down + pose.bob * pose.scale
    draw_part = partial(pen.image, scale=scale, tint=tint)
    for side, angle in (-2, pose.left_leg), (2.5, pose.right_leg):
        draw_part(art.LEG, (x + side * across, hips), anchor=(0.4, 0), angle=angle)
    draw_part(art.BODY, (x, hips + 2 * down), anchor=FEET, angle=pose.sway)
    if game.has_lantern:
        hand = x + 7 * across, hips - 4 * down
        draw_part(art.LANTERN, hand, anchor=(0.5, 0), angle=-4 * pose.sway)


def _draw_label(pen: Pen, words: str, at: Pair, color: palette.Color) -> None:
    width = 8 + 1.5 * sum(glyph(character).width + 1 for character in words)
    pen.rect((at[0] - width / 2, at[1] - 3, width, 14), palette.faded(palette.INK, 0.7))
    pen.text(words, at, color, align=0.5)


def _draw_words(pen: Pen, game: Game, feet: Pair) -> None:
    for zone in game.walker.zones:
        if (game.room, zone.name) in EXITS:
            words, at = HINTS[game.room, zone.name]
            color = palette.GOLD if zone.contains(game.pointer) else palette.CREAM
            _draw_label(pen, words, at, color)
    if game.remark:
        top = feet[1] - 30 * ZOOM * game.walker.pose.scale - 28
        _draw_label(pen, game.remark, (min(max(feet[0], 110), WIDTH - 110), top), palette.CREAM)
    if game.won:
        pen.rect((0, 36, WIDTH, 44), palette.faded(palette.INK, 0.7))
        pen.text("The beacon is lit!", (WIDTH / 2, 48), palette.GOLD, size=4, align=0.5)
    else:
        goal = (
            "Light the beacon on the shore" if game.has_lantern else "Find a flame for the beacon"
        )
        pen.text(goal, (8, 8), size=2)


def overlay(pen: Pen, game: Game) -> None:
    """The mask's walls, the zones, the route and the box."""
    walker, mask = game.walker, game.masks[game.room]
    cell = WIDTH / mask.width
    pen.rects(np.argwhere(~mask.to_array().T) * cell, (cell, cell), palette.faded(palette.RED, 0.4))
    for zone in walker.zones:
        if zone.rect:
            pen.frame([zone.rect[index] for index in range(4)], palette.SKY)
        elif zone.center and zone.radius:
            center = zone.center[0], zone.center[1]
            pen.line(ellipse(center, zone.radius, zone.radius), palette.SKY)
    x, y = walker.position
    pen.line([(x, y), *walker.waypoints], palette.CREAM)
    pen.frame((x - BOX[0] / 2, y - BOX[1] / 2, *BOX), palette.LIME)
