"""One run of a scene on a fixed step. It needs no window."""

from importlib import import_module

import fastmove as fm
from demo.shell.controls import Controls


class Play:
    def __init__(self, name: str, *, autoplay: bool = False) -> None:
        self.name = name
        self.game = import_module(f"demo.scenes.{name}.game").Game()
        self.controls = Controls()
        self.clock = fm.FixedStep(60, buttons=self.controls)
        script = import_module(f"demo.scenes.{name}.script").play
        self._script = script(self.game, self.controls) if autoplay else iter(())

    def advance(self, seconds: float) -> None:
        """Run the steps that a frame of this length makes due."""
        for dt in self.clock.steps(seconds):
            self.game.step(dt, self.controls)
            next(self._script, None)
