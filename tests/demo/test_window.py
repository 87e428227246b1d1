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
def shared_app():
    """One window serves every test, at half of the usual size: software OpenGL is slow."""
    if not shutil.which("xdotool"):
        skip_except_in_ci("xdotool, which sends the events, is not installed")
    try:
        import pyglet

        pyglet.options.debug_gl = False
        pyglet.window.Window(visible=False).close()
    except Exception as error:  # each platform has errors of its own
        skip_except_in_ci(f"the demo needs pyglet and a display: {error}")
    from demo.shell.app import App

    app = App()
    resize(app, 640, 384)
    send(app, "windowfocus", "--sync", app.window._window)
    yield app
    app.window.close()


@pytest.fixture
def app(shared_app):
    shared_app.open(None)
    shared_app.overlay = False
    return shared_app


def send(app, *command):
    subprocess.run(["xdotool", *map(str, command)], check=True, timeout=30)
    time.sleep(0.005)
    app.window.get_location()  # the X server sends any earlier events before its answer
    app.window.dispatch_events()


def resize(app, width, height):
    send(app, "windowsize", "--sync", app.window._window, width, height)
    app.window.flip()  # which gives the framebuffer its new size


def point_at(app, x, y):
    send(app, "mousemove", "--window", app.window._window, x, y)


def frame(app, steps=0):
    for _ in range(steps):
        app.advance(1 / 60)
    app.on_draw()
    return np.array(app.screen.capture())[:360]  # without the readout


def use(app, name):
    """Something that a player of the scene would do."""
    if name in ("adventure", "army"):
        point_at(app, 330, 310)
        send(app, "key", "space", "click", 1 if name == "adventure" else 3)
    else:
        send(app, "keydown", "Right")
    shown = frame(app, 20)
    send(app, "keyup", "Right")
    return shown


@pytest.mark.parametrize(("number", "name"), list(enumerate(BLURBS, 1)))
def test_a_scene_takes_keys_and_clicks_and_draws(app, number, name):
    send(app, "key", number)
    assert app.play.name == name
    left_alone = frame(app, 20)
    assert len(np.unique(left_alone.reshape(-1, 3)[::97], axis=0)) > 5

    send(app, "key", "r")
    assert app.play.clock.time == 0
    played = use(app, name)
    assert (played != left_alone).any()

    send(app, "key", "F1")
    assert (frame(app) != played).any()
    send(app, "key", "Escape")
    assert app.play is None


def test_a_pause_stills_the_picture_until_it_ends(app):
    app.open("invaders")
    send(app, "key", "p")
    paused = frame(app)
    assert (frame(app, 10) == paused).all()
    send(app, "key", "p")
    app.advance(1 / 60)
    assert app.play.clock.time > 0


def test_a_held_key_outlasts_a_tap_of_its_twin_and_a_restart(app):
    app.open("overworld")
    send(app, "keydown", "Right")
    speeds = []
    for key in "d", "r":
        send(app, "key", key)
        app.advance(4 / 60)
        speeds.append(app.play.game.hero.body.vx)
    send(app, "keyup", "Right")
    app.advance(4 / 60)
    assert min(speeds) > 0 == app.play.game.hero.body.vx


def test_a_click_selects_a_unit_of_the_paused_army(app):
    app.open("army")
    point_at(app, 256, 142)
    send(app, "key", "p", "click", 1)
    point_at(app, 100, 50)  # moving on before the next frame does not make it a drag
    app.advance(1 / 60)
    assert app.play.clock.paused
    assert len(app.play.game.selected) == 1


def test_the_horde_is_shot_at_where_the_held_mouse_points(app):
    point_at(app, 320, 334)  # the menu's last card
    send(app, "click", 1)
    assert app.play.name == "horde"
    send(app, "mousedown", 1)
    point_at(app, 56, 300)  # straight below the hero
    app.advance(1 / 60)
    send(app, "mouseup", 1)
    shots = app.play.game.shots
    across, down = shots.velocities[shots.active].mean(axis=0)
    assert abs(across) < 5 < down


@pytest.mark.parametrize(
    ("name", "room", "behind", "away"),
    [
        ("adventure", "shore", (372, 262), (240, 262)),
        ("adventure", "hall", (320, 250), (220, 250)),
        ("overworld", None, (232, 285), (264, 230)),
    ],
    ids=["pine", "pillar", "tree"],
)
def test_the_hero_shows_through_what_stands_in_front(app, name, room, behind, away):
    app.open(name)
    game, (x, y), patches = app.play.game, behind, []
    for place in behind, away:
        if room:
            game.room = room
            game.walker.teleport(place, grid=game.masks[room])
        else:
            game.hero.body.teleport(place)
        height = 26 if room else 6  # of the middle of the figure
        patches.append(frame(app)[y - height - 3 : y - height + 3, x - 3 : x + 3].astype(int))
    assert abs(patches[0] - patches[1]).mean() > 10


def test_clicks_stay_right_in_a_resized_window(app, request):
    request.addfinalizer(lambda: resize(app, 640, 384))
    resize(app, 1040, 384)  # bars of 200 at each side
    point_at(app, 200 + 320, 100)
    send(app, "click", 1)
    assert app.play.name == "adventure"
    point_at(app, 200 + 100, 50)
    send(app, "click", 1)
    assert app.play.controls.pressed_at == pytest.approx((100, 50), abs=1.1)
    picture = frame(app, 1)
    assert not picture[:, :200].any()
    assert picture[:, 200].any(axis=1).all()


def test_autoplay_saves_a_screenshot(shared_app, tmp_path):
    result = demo("invaders", "--autoplay", "--frames", 1, "--screenshot", tmp_path / "shot.png")
    assert result.returncode == 0, result.stderr
    assert Image.open(tmp_path / "shot.png").size == (1280, 768)


@pytest.mark.skipif(sys.platform != "linux", reason="only there can the display be taken away")
def test_no_display_is_one_line():
    result = demo("army", DISPLAY="")
    assert result.returncode == 1
    assert [line[:14] for line in result.stderr.splitlines()] == ["The demo needs"]
