"""The rules of the invaders scene."""

import pytest

from demo.scenes.invaders.game import BUNKERS_AT, CANNON_Y, SHOT_SPEED, UFO_Y, Game
from demo.shell.controls import Controls, wait


def run(game, seconds):
    for _ in wait(seconds):
        game.step(1 / 60, Controls())


def test_clearing_the_wave_starts_the_next_level_lower():
    game = Game()
    start = game.wave.positions.copy()
    whole = game.bunkers.to_array().sum()
    game.bunkers.set_tile((10, 6), 0)
    game.wave.kill(game.wave.alive.copy())
    run(game, 0.1)
    assert game.won
    assert game.wave.alive.all()
    assert game.bunkers.to_array().sum() == whole
    assert (game.wave.positions[:, 1] > start[:, 1]).all()


@pytest.mark.parametrize(("kind", "y", "vy"), [("shots", 320, -SHOT_SPEED), ("bombs", 250, 130)])
def test_a_bunker_stops_fire_and_erodes(kind, y, vy):
    game = Game()
    whole = game.bunkers.to_array().sum()
    getattr(game, kind).fire((BUNKERS_AT[0] + 17, y), (0, vy))
    run(game, 0.3)
    assert not getattr(game, kind)
    assert whole - 50 < game.bunkers.to_array().sum() < whole


def test_the_ufo_scores():
    game = Game()
    game.ufo.teleport((40, UFO_Y))
    game.shots.fire((40, 100), (0, -SHOT_SPEED))
    run(game, 0.3)
    assert game.ufo.x < 0
    assert game.score >= 100


def test_losing_every_life_is_game_over_and_a_volley_takes_only_one():
    game = Game()
    for lives in 2, 1, 0:
        assert not game.over
        game.shielded_until = 0
        game.bombs.fire([(game.cannon.x, CANNON_Y - 12)] * 2, (0, 130))
        run(game, 0.2)
        assert game.lives == lives
    assert game.over


def test_an_invasion_is_game_over():
    game = Game()
    game.wave.advance(1_000_000)
    run(game, 2)
    assert game.over
    assert not game.won
