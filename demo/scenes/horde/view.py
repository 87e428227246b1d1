"""The rooms, with the monsters and shots drawn straight from their arrays."""

import math

import numpy as np
from numpy.typing import ArrayLike

from demo.scenes.horde import art
from demo.scenes.horde.game import (
    BLAST_REACH,
    BLAST_SECONDS,
    GHOST,
    HEARTS,
    KNOCK_SECONDS,
    PEAL_SPEED,
    ROOMS,
    ZOMBIE,
    Game,
    center_of,
)
from demo.shell import palette
from demo.shell.controls import HEIGHT, WIDTH
from demo.shell.pen import CENTER, WHITE, Pen

KEYS = {"arrows/wasd": "walk", "hold click": "shoot at the pointer", "space": "blast"}
ICON = art.ZOMBIE[0]
HIPS = 0.5, 0.7  # the point of a figure that is drawn at its position
FLASH_SECONDS = 0.2
ASLEEP = 165, 170, 195  # a tint


def circle(center: ArrayLike, radius: float) -> list[list[float]]:
    angles = np.linspace(0, math.tau, 49)
    return list((np.column_stack([np.cos(angles), np.sin(angles)]) * radius + center).tolist())


def draw(pen: Pen, game: Game, alpha: float) -> None:
    time = game.time + (alpha - 1) / 60
    pen.camera = game.camera(alpha)
    for name in ROOMS:
        pen.image(art.room(name, time), ROOMS.rect_of(name)[:2])
    if game.door.collision_layer:
        x, y, width, height = game.door.rect
        pen.image(art.door(round(width), round(height)), (x, y))
    draw_monsters(pen, game, alpha, time)
    for zone, enabled in zip(game.sensor.zones, game.sensor.enabled, strict=True):
        if enabled and (image := art.PICKUPS.get(zone.source.type)):
            (x, y), zoom = center_of(zone.source), 2.5 if image is art.BELL else 1.5
            pen.image(image, (x, y + 1.5 * math.sin(4 * time)), anchor=CENTER, scale=(zoom, zoom))
    draw_hero(pen, game, alpha, time)
    shots = game.shots
    for lag, size in (1, 0.5), (0.5, 0.7), (0, 1):  # in steps: two for the tail, and the head
        places = shots.positions + shots.velocities * (alpha - 1 - lag) / 60
        pen.images(art.SPARK, places[shots.active], anchor=CENTER, scale=(size, size))
    pen.camera = 0, 0
    draw_status(pen, game)


def draw_monsters(pen: Pen, game: Game, alpha: float, time: float) -> None:
    monsters, since_hit = game.monsters, game.time - game.hit_at
    places = monsters.interpolated(alpha)
    places[:, 1] += game.awake * np.sin(9 * time + np.arange(len(places)))
    tints = np.where(game.awake[:, None], WHITE, ASLEEP)
    tints[since_hit < FLASH_SECONDS] = palette.ORANGE
    back_to_front = np.argsort(monsters.positions[:, 1])
    for kind, frames in enumerate(art.MONSTERS):
        shown = monsters.active & ~monsters.on_link & (monsters.kinds == kind)
        ids = back_to_front[shown[back_to_front]]
        pen.images(frames[int(time * 5) % 2], places[ids], tints=tints[ids], anchor=HIPS)
    fallen = ~monsters.active & (since_hit < FLASH_SECONDS)
    for spray in (-40, -40), (40, -40), (-40, 40), (40, 40):
        pen.rects(
            monsters.positions[fallen] + since_hit[fallen, None] * spray, (2, 2), palette.LIME
        )


def draw_hero(pen: Pen, game: Game, alpha: float, time: float) -> None:
    here = game.hero.body.interpolated(alpha)
    stride = int(time * 10) % 2 if any(game.hero.body.velocity) else 0
    blinking = game.time < game.safe_until and int(time * 12) % 2
    tint, angle = palette.faded(WHITE, 0.5 if blinking else 1), 0 if game.hearts else math.pi / 2
    pen.image(art.HERO[stride], here, anchor=HIPS, tint=tint, angle=angle, scale=(1.25, 1.25))
    if (spread := (game.time - game.blasted_at) / KNOCK_SECONDS) < 1:
        pen.line(circle(here, BLAST_REACH * spread**0.5), palette.faded(palette.SKY, 1 - spread), 4)
    if game.won:
        pen.line(circle(here, PEAL_SPEED * (game.time - game.rung_at)), palette.GOLD, 4)


def draw_status(pen: Pen, game: Game) -> None:
    if (fading := 1 - (game.time - game.bitten_at) / KNOCK_SECONDS) > 0:
        pen.rect((0, 0, WIDTH, HEIGHT), palette.faded(palette.RED, 0.3 * fading))
    pen.rect((0, 0, WIDTH, 18), palette.faded(palette.INK, 0.8))
    for index in range(HEARTS):
        tint = WHITE if index < game.hearts else palette.SLATE
        pen.image(art.HEART, (5 + 15 * index, 2), scale=(1.5, 1.5), tint=tint)
    charge = min((game.time - game.blasted_at) / BLAST_SECONDS, 1)
    pen.rect((88, 4, 44, 10), palette.NIGHT)
    pen.rect((88, 4, 44 * charge, 10), palette.BLUE if charge == 1 else palette.SLATE)
    pen.text("blast", (111, 5), align=0.5)
    pen.text(f"{game.room}   {len(game.monsters):,} left", (WIDTH - 6, 5), palette.SKY, align=1)
    if game.over:
        title = "The dead are at rest!" if game.won else "The horde has you"
        pen.rect((0, 60, WIDTH, 56), palette.faded(palette.INK, 0.8))
        pen.text(title, (WIDTH / 2, 69), palette.GOLD, size=4, align=0.5)
        pen.text("R to play again", (WIDTH / 2, 99), align=0.5)
        return
    goal = "Take the marsh stairs to the key"
    if game.has_key:
        goal = "Unlock the door in the yard" if game.door.collision_layer else "Ring the bell"
    elif game.room == "crypt":
        goal = "Find the key"
    pen.text(goal, (WIDTH / 2, 4), palette.GOLD, size=2, align=0.5)


def overlay(pen: Pen, game: Game) -> None:
    """Each kind's walls, the links, zones and rooms, velocities, and who is stuck."""
    pen.camera = game.camera()
    monsters, shots, sensor = game.monsters, game.shots, game.sensor
    zombies, ghosts = monsters.grids[ZOMBIE], monsters.grids[GHOST]
    size = np.array(zombies.cell_size)
    water = ghosts.to_array() & ~zombies.to_array()
    for cells, color in (~ghosts.to_array(), palette.RED), (water, palette.SKY):
        pen.rects(np.argwhere(cells.T) * size, (size - 1).tolist(), palette.faded(color, 0.35))
    for name in ROOMS:
        pen.frame(ROOMS.rect_of(name), palette.MIST)
    for start, end in zombies.links():
        pen.line([zombies.center_of(start), zombies.center_of(end)], palette.PINK)
    for zone, enabled in zip(sensor.zones, sensor.enabled, strict=True):
        pen.frame(zone.source.rect, palette.GOLD if enabled else palette.STONE)
    ahead = monsters.positions + monsters.velocities / 5
    pen.rects(ahead[monsters.active & game.awake] - 0.75, (1.5, 1.5), palette.GOLD)
    pen.rects(monsters.positions[monsters.active & monsters.stuck] - 2, (4, 4), palette.RED)
    for row in np.flatnonzero(shots.active):
        tip = shots.positions[row] + shots.velocities[row] / 20
        pen.line([shots.positions[row].tolist(), tip.tolist()], palette.CREAM)
    pen.frame(game.hero.body.rect, palette.CREAM)
