"""The window: it passes input to a scene, and draws that scene with its keys and a readout."""

import time
from importlib import import_module
from statistics import fmean

import pyglet
from pyglet.window import key, mouse

from demo.shell import menu, palette
from demo.shell.controls import BINDINGS, HEIGHT, WIDTH, Controls
from demo.shell.pen import Pen
from demo.shell.play import Play
from demo.shell.screen import Screen

BAR = 24  # the height of the strip under the scene
_COMMON_KEYS = {"esc": "menu", "p": "pause", "r": "restart", "f1": "overlay"}
_MOUSE = {mouse.LEFT: "click", mouse.RIGHT: "right_click"}


class App:
    def __init__(self, scene: str | None = None, *, autoplay: bool = False) -> None:
        size = WIDTH, HEIGHT + BAR
        self.window = pyglet.window.Window(2 * size[0], 2 * size[1], "fastmove", resizable=True)
        self.screen = Screen(self.window, size)
        self.play: Play | None = None
        self.overlay = False
        self._pen = Pen(self.screen.region_of)
        self._autoplay, self._chosen = autoplay, 0
        self._readout, self._frames, self._since = "", 0, time.perf_counter()
        self.window.push_handlers(self)
        self.open(scene)

    def open(self, scene: str | None, controls: Controls | None = None) -> None:
        """Start a scene afresh or, with None, show the menu."""
        self.screen.forget_images()
        self.play = Play(scene, autoplay=self._autoplay, controls=controls) if scene else None

    def advance(self, seconds: float) -> None:
        if self.play:
            self.play.advance(seconds)

    def on_draw(self) -> None:
        pen, play, keys = self._pen, self.play, menu.KEYS
        if play is None:
            menu.draw(pen, self._chosen)
        else:
            view = import_module(f"demo.scenes.{play.name}.view")
            view.draw(pen, play.game, play.clock.alpha)
            if self.overlay:
                view.overlay(pen, play.game)
            pen.camera, keys = (0, 0), view.KEYS
            if play.clock.paused:
                pen.rect((WIDTH / 2 - 54, 24, 108, 27), palette.faded(palette.INK, 0.8))
                pen.text("Paused", (WIDTH / 2, 30), size=3, align=0.5)
        pen.rect((0, HEIGHT, WIDTH, BAR), palette.INK)
        self._draw_keys(keys, HEIGHT + 3)
        self._draw_keys(_COMMON_KEYS if play else {"esc": "quit"}, HEIGHT + 14)
        pen.text(self._measure(), (WIDTH - 4, HEIGHT + 14), palette.SKY, align=1)
        self.screen.show(pen.take_quads())

    def _draw_keys(self, keys: dict[str, str], y: float) -> None:
        x = 5.0
        for name, action in keys.items():
            x = self._pen.text(name, (x, y), palette.GOLD) + 4
            x = self._pen.text(action, (x, y), palette.MIST) + 12

    def _measure(self) -> str:
        self._frames += 1
        elapsed = time.perf_counter() - self._since
        if elapsed > 0.5:
            self._readout = f"{self._frames / elapsed:.0f} fps"
            if self.play and self.play.step_seconds:
                self._readout += f"   {1000 * fmean(self.play.step_seconds):.3f} ms a step"
            self._frames, self._since = 0, time.perf_counter()
        return self._readout

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        name = _name_of(symbol)
        if self.play is None:
            self._menu_key(name)
        elif name == "escape":
            self.open(None)
        elif name == "r":  # the player's keys stay down, but a script starts afresh
            self.open(self.play.name, None if self._autoplay else self.play.controls)
        elif name == "p":
            self.play.clock.paused = not self.play.clock.paused
        elif name == "f1":
            self.overlay = not self.overlay
        else:
            self.play.controls.press(name)
        return True  # or pyglet would close the window on Esc

    def _menu_key(self, name: str) -> None:
        if name == "escape":
            self.window.close()
        elif name in BINDINGS["up"] + BINDINGS["down"]:
            step = 1 if name in BINDINGS["down"] else -1
            self._chosen = (self._chosen + step) % len(menu.NAMES)
        elif name in ("enter", "return", "space"):
            self.open(menu.NAMES[self._chosen])
        elif name.isdigit() and 1 <= int(name) <= len(menu.NAMES):
            self.open(menu.NAMES[int(name) - 1])

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        if self.play:
            self.play.controls.release(_name_of(symbol))

    def on_mouse_motion(self, x: int, y: int, *_: int) -> None:
        point = self.screen.to_picture(x, y)
        if self.play:
            self.play.controls.pointer = point
        elif (card := menu.card_at(point)) is not None:
            self._chosen = card

    def on_mouse_drag(self, x: int, y: int, *_: int) -> None:
        if self.play:
            self.play.controls.drag_to(self.screen.to_picture(x, y))

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        point = self.screen.to_picture(x, y)
        if self.play and point[1] < HEIGHT:
            self.play.controls.press_at(_MOUSE.get(button), point)
        elif not self.play and (card := menu.card_at(point)) is not None:
            self.open(menu.NAMES[card])

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        if self.play:
            self.play.controls.drag_to(self.screen.to_picture(x, y))
            self.play.controls.release(_MOUSE.get(button))

    def on_deactivate(self) -> None:
        if self.play and not self._autoplay:
            self.play.controls.release_all()


def _name_of(symbol: int) -> str:
    return key.symbol_string(symbol).lower().lstrip("_")
