"""Each scene's own script reaches its goal, with no window."""

import ast
from pathlib import Path

import pytest

import fastmove as fm
from demo.scenes import BLURBS
from demo.shell.play import Play


@pytest.mark.parametrize("name", BLURBS)
@pytest.mark.parametrize("fps", [60, 144])
def test_the_script_wins(name, fps):
    play = Play(name, autoplay=True)
    assert not play.game.won
    while not play.game.won and play.clock.time < 150:
        play.advance(1 / fps)
    assert play.game.won


def test_the_demo_uses_only_the_public_api_and_its_rules_draw_nothing():
    for file in (Path(__file__).parents[2] / "demo").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert not node.module.startswith("fastmove")
                assert file.name != "game.py" or not node.module.endswith(("pen", "view", "pixels"))
            if isinstance(node, ast.Attribute):
                owner = getattr(node.value, "id", None)
                assert owner != "fm" or node.attr in fm.__all__
                assert owner == "self" or not node.attr.startswith("_") or node.attr == "__init__"
