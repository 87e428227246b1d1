"""The dungeon's rules, with no window."""

import pickle
from random import Random

import pytest

from demo.scenes.dungeon import level
from demo.scenes.dungeon.game import DIRECTIONS, HEALING_TURNS, HEARTS, POTION_HEARTS
from demo.shell.play import Play
from tests.demo.playing import advance

DOOR, GATE = ((5, 3), (6, 3)), ((17, 9), (18, 9))
DOWN, UP = (23, 6), (48, 1)
GOBLIN, IMP, RAT = (23, 9), (15, 9), (13, 2)


def start(hero=None, *, keep=()):
    """A game with the hero moved, and only the monsters of these cells."""
    play = Play("dungeon")
    game = play.game
    for agent, monster in list(game.monsters.items()):
        if monster.cell not in keep:
            game.fleet.remove(agent)
            del game.monsters[agent]
    game.hero = hero or game.hero
    return play, game


def press(play, keys, at=None):
    for key in keys.split():
        play.controls.tap(key, at)
        advance(play, 2 / 60)


def test_nothing_moves_until_the_hero_does_and_a_wall_takes_no_turn():
    play, game = start((10, 1), keep=[RAT])
    press(play, "space")
    advance(play, 1)
    press(play, "up left")
    assert (game.turn, game.hero, game.monster_at(RAT) is None) == (1, (10, 1), False)


def test_a_door_hides_a_passage_and_the_hero_remembers_it():
    play, game = start(DOOR[0])
    press(play, "space")
    assert not game.explored[3, 8]
    press(play, "right")
    assert game.hero == DOOR[0]
    assert game.sees((8, 3))
    press(play, "x")
    assert not game.sees((8, 3))
    assert game.explored[3, 8]


def test_a_fence_stops_feet_but_not_eyes():
    play, game = start((4, 4))
    press(play, "space right")
    assert game.hero == (4, 4)
    assert game.sees((5, 4))


@pytest.mark.parametrize("shut", [False, True])
def test_a_chaser_kills_an_idle_hero_unless_the_door_is_shut(shut):
    play, game = start(DOOR[0], keep=[RAT])
    game.monsters[game.monster_at(RAT)].awake = True
    press(play, "right x" if shut else "right")
    press(play, "space " * 30)
    assert (game.hearts, game.over, game.won) == (HEARTS * shut, not shut, False)


def test_mud_takes_two_turns():
    play, game = start((9, 9))
    press(play, "right")
    assert (game.hero, game.turn) == ((10, 9), 2)


@pytest.mark.parametrize("is_saved", [False, True])
def test_the_gate_needs_the_key_of_the_imp(is_saved):
    play, game = start(GATE[0], keep=[IMP])
    if is_saved:
        game = play.game = pickle.loads(pickle.dumps(game))
    press(play, "right")
    assert not game.doors[GATE]
    game.hero = 16, 9
    press(play, "left right right right")
    assert (game.has_key, game.hero) == (True, GATE[1])


def test_a_wounded_goblin_flees_and_comes_back_healed():
    play, game = start((22, 9), keep=[GOBLIN])
    (goblin,) = game.monsters.values()
    press(play, "right right" + " space" * 8)
    assert goblin.fleeing
    assert game.chase.distance_at(goblin.cell) > 5
    hearts = game.hearts
    press(play, "space " * (HEALING_TURNS + 20))
    assert not goblin.fleeing
    assert game.hearts < hearts


def test_a_monster_follows_down_the_stairs():
    play, game = start((23, 7), keep=[GOBLIN])
    (goblin,) = game.monsters.values()
    press(play, "space up")
    assert (game.hero, game.floor) == (UP, 1)
    press(play, "down down space space space")
    assert goblin.cell == (48, 2)


def test_a_potion_is_kept_until_it_is_needed():
    play, game = start((23, 4))
    press(play, "right left")
    game.hearts = 1
    press(play, "right")
    assert game.hearts == 1 + POTION_HEARTS


def test_the_crown_raises_the_dead_and_opens_the_exit():
    play, game = start()
    press(play, "up up")
    assert not game.won
    game.hero = 29, 5
    press(play, "up")
    assert len(game.monsters) == len(level.cells(level.GRAVE))
    game.hero = 3, 2
    press(play, "up")
    assert game.won


def test_a_click_on_a_door_walks_through_it_and_no_click_walks_into_the_unknown():
    play, game = start()
    press(play, "click", at=game.grid.center_of((13, 3)))
    advance(play, 2)
    assert game.hero == DOOR[0]
    x, y = game.grid.center_of(DOOR[0])
    press(play, "click", at=(x + 8, y))
    advance(play, 1)
    assert game.hero == DOOR[1]


def test_a_held_key_repeats_until_a_monster_comes_into_view():
    play, game = start(keep=[RAT])
    play.controls.hold("right")
    advance(play, 4)
    assert 6 < game.hero[0] < 13
    assert game.sees(RAT)
    assert game.hearts == HEARTS


@pytest.mark.parametrize("seed", range(3))
def test_random_play_never_puts_two_on_a_cell(seed):
    play, random = Play("dungeon"), Random(seed)
    game = play.game
    game.hero, game.hearts, game.has_key = (DOWN, (29, 5), (13, 7))[seed], 1000, True
    for _ in range(500):
        key = random.choice([*DIRECTIONS, "space", "x", "click"])
        press(play, key, at=(random.uniform(-20, 660), random.uniform(-20, 380)))
        cells = [game.hero, *(monster.cell for monster in game.monsters.values())]
        assert len(set(cells)) == len(cells)
        assert all(map(game.grid.is_walkable, cells))
