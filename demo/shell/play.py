"""One run of a scene on a fixed step. It needs no window."""

import time
from collections import deque
from importlib import import_module

import fastmove as fm
from demo.shell.controls import Controls


class Play:
    """Given the `controls` of an earlier run, it starts with the keys that are still down."""

    def __init__(
        self, name: str, *, autoplay: bool = False, controls: Controls | None = None
    ) -> None:
        self.name = name
        self.game = import_module(f"demo.scenes.{name}.game").Game()
        self.controls = controls or Controls()
        self.clock = fm.FixedStep(60, buttons=self.controls)
        self.step_seconds: deque[float] = deque(maxlen=30)  # how long the latest steps took
        script = import_module(f"demo.scenes.{name}.script").play
        self._script = script(self.game, self.controls) if autoplay else iter(())

    def advance(self, seconds: float) -> None:
        """Run the steps that a frame of this length makes due.

        A game that has `take_orders(controls)` goes on getting input through it while paused.
        """
        if self.clock.paused and hasattr(self.game, "take_orders"):
            self.controls.step()
            self.game.take_orders(self.controls)
        for dt in self.clock.steps(seconds):
            started = time.perf_counter()
            self.game.step(dt, self.controls)
            self.step_seconds.append(time.perf_counter() - started)
            next(self._script, None)
