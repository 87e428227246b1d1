"""Each scene in a real window, with key and mouse events from the X server."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from demo.scenes import BLURBS

ROOT = Path(__file__).parents[2]


def skip_except_in_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def demo(*arguments, **environment):
    command = [sys.executable, "-m", "demo", *map(str, arguments)]
    return subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def opengl():
    if (result := demo("--frames", 1)).returncode:
        skip_except_in_ci(result.stderr.strip())


@pytest.fixture
def app(opengl):
    from demo.shell.app import App

    if not shutil.which("xdotool"):
        skip_except_in_ci("xdotool, which sends the events, is not installed")
    app = App()
    send(app, "windowfocus", "--sync", app.window._window)
    yield app
    app.window.close()


def send(app, *command):
    subprocess.run(["xdotool", *map(str, command)], check=True, timeout=30)
    for _ in range(3):
        time.sleep(0.02)
        app.window.dispatch_events()


def point_at(app, x, y):
    send(app, "mousemove", "--window", app.window._window, x, y)


def frame(app, steps=0):
    for _ in range(steps):
        app.advance(1 / 60)
    app.on_draw()
    return np.array(app.screen.capture())[:720]  # without the readout


def use(app, name):
    """Something that a player of the scene would do."""
    if name in ("adventure", "army"):
        point_at(app, 800, 620)
        send(app, "key", "space")
        frame(app, 2)
        send(app, "click", 1 if name == "adventure" else 3)
    else:
        send(app, "keydown", "Right")
    shown = frame(app, 30)
    send(app, "keyup", "Right")
    return shown


@pytest.mark.parametrize(("number", "name"), list(enumerate(BLURBS, 1)))
def test_a_scene_takes_keys_and_clicks_and_draws(app, number, name):
    send(app, "key", number)
    assert app.play.name == name
    left_alone = frame(app, 32 if name in ("adventure", "army") else 30)
    assert len(np.unique(left_alone.reshape(-1, 3)[::97], axis=0)) > 5

    send(app, "key", "r")
    assert app.play.clock.time == 0
    played = use(app, name)
    assert (played != left_alone).any()

    send(app, "key", "F1")
    assert (frame(app) != played).any()
    send(app, "key", "p")
    assert (frame(app) == frame(app, 10)).all()
    send(app, "key", "Escape")
    assert app.play is None


def test_clicks_stay_right_in_a_resized_window(app):
    send(app, "windowsize", "--sync", app.window._window, 1040, 384)  # bars of 200 at each side
    point_at(app, 200 + 320, 320)
    send(app, "click", 1)
    assert app.play.name == "army"
    point_at(app, 200 + 100, 50)
    send(app, "click", 1)
    assert app.play.controls.pressed_at == pytest.approx((100, 50), abs=1.1)
    picture = frame(app, 1)
    assert not picture[:, :200].any()
    assert picture[:, 200].any(axis=1).all()


def test_autoplay_saves_a_screenshot(opengl, tmp_path):
    result = demo("invaders", "--autoplay", "--frames", 20, "--screenshot", tmp_path / "shot.png")
    assert result.returncode == 0, result.stderr
    assert Image.open(tmp_path / "shot.png").size == (1280, 768)


@pytest.mark.skipif(sys.platform != "linux", reason="only there can the display be taken away")
def test_no_display_is_one_line():
    result = demo("army", DISPLAY="")
    assert result.returncode == 1
    assert [line[:14] for line in result.stderr.splitlines()] == ["The demo needs"]
