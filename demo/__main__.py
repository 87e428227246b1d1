"""`python -m demo [SCENE]`."""

import argparse
import contextlib
import sys
from importlib.util import find_spec
from pathlib import Path

from demo.scenes import BLURBS

_DRAWN_FRAMES = 90  # of a fixed run, the last ones: enough for the readout


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m demo", description="Play fastmove's demo.")
    parser.add_argument("scene", nargs="?", choices=list(BLURBS), help="skip the menu")
    parser.add_argument("--autoplay", action="store_true", help="let a script play")
    parser.add_argument("--frames", metavar="N", type=int, help="run N frames of 1/60 s, and quit")
    parser.add_argument("--screenshot", metavar="FILE", type=Path, help="save frame N")
    arguments = parser.parse_args()
    if arguments.frames is not None and arguments.frames < 1:
        parser.error("--frames must be at least 1")
    if arguments.screenshot and arguments.frames is None:
        parser.error("--screenshot needs --frames, to say which frame")
    if arguments.autoplay and arguments.scene is None:
        parser.error("--autoplay needs a scene")
    for package in "fastmove", "pyglet":
        if not find_spec(package):
            sys.exit(f'The demo needs {package}: run pip install ".[demo]" in the clone')

    import pyglet

    pyglet.options.debug_gl = False
    pyglet.options.dpi_scaling = "stretch"  # sizes and the mouse then share one unit everywhere
    try:
        import pyglet.window

        pyglet.window.Window(visible=False).close()
    except Exception as error:  # each platform has errors of its own
        sys.exit(f"The demo needs a display with OpenGL 3.3: {' '.join(str(error).split())}")

    from demo.shell.app import App

    app = App(arguments.scene, autoplay=arguments.autoplay)
    if arguments.frames is None:
        pyglet.clock.schedule_interval(app.advance, 1 / 120)
        with contextlib.suppress(KeyboardInterrupt):
            pyglet.app.run(1 / 120)
        return
    for left in reversed(range(arguments.frames)):
        app.advance(1 / 60)
        if left < _DRAWN_FRAMES:
            app.window.flip()
            app.window.dispatch_events()
            app.on_draw()
    try:
        if arguments.screenshot:
            app.screen.capture().save(arguments.screenshot)
    except (OSError, ValueError) as error:
        sys.exit(f"{arguments.screenshot} cannot be written: {error}")


if __name__ == "__main__":
    main()
