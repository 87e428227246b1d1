"""Each scene's own script reaches its goal, with no window."""

import ast
import re
from itertools import cycle
from pathlib import Path

import pytest

import fastmove as fm
from demo.scenes import BLURBS
from demo.shell.play import Play

DEMO = Path(__file__).parents[2] / "demo"


@pytest.mark.parametrize("name", BLURBS)
def test_the_script_wins(name):
    play = Play(name, autoplay=True)
    frames = cycle([1 / 144, 1 / 60, 1 / 15])  # of no step, of one, and of several
    assert not play.game.won
    while not play.game.won and play.clock.time < 150:
        play.advance(next(frames))
    assert play.game.won
    assert min(play.step_seconds) > 0


def test_no_scene_reads_a_clock():
    for file in (DEMO / "scenes").rglob("*.py"):
        text = file.read_text(encoding="utf-8")
        assert not re.search(r"^(import|from) time\b|stopwatch", text, re.MULTILINE), file


def test_the_demo_uses_only_the_public_api_and_its_rules_draw_nothing():
    for file in DEMO.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert not node.module.startswith("fastmove")
                assert file.name != "game.py" or not node.module.endswith(("pen", "view", "pixels"))
            if isinstance(node, ast.Attribute):
                owner = getattr(node.value, "id", None)
                assert owner != "fm" or node.attr in fm.__all__
                assert owner == "self" or not node.attr.startswith("_") or node.attr == "__init__"
