"""The horde's rules, with no window."""

import math

import numpy as np
import pytest

from demo.scenes.horde import art
from demo.scenes.horde.game import GHOST, HEARTS, ROOMS, ZOMBIE, center_of, far_end
from demo.shell.play import Play
from tests.demo.playing import advance


def put_hero(play, **wanted):
    play.game.hero.body.teleport(center_of(ROOMS.find(**wanted)[0]))
    advance(play, 0.05)


def with_only(*kinds_and_places):
    """A game with a monster of each of these kinds, awake at these places, and their ids."""
    play = Play("horde")
    monsters, ids = play.game.monsters, []
    for kind, place in kinds_and_places:
        ids.append(np.setdiff1d(np.flatnonzero(monsters.kinds == kind), ids)[0])
        monsters.teleport(ids[-1], place)
    monsters.remove(np.setdiff1d(np.arange(monsters.capacity), ids))
    play.game.awake[:] = True
    return play, ids


def test_of_a_thousand_monsters_only_those_of_the_first_room_wake():
    play = Play("horde")
    monsters = play.game.monsters
    advance(play, 0.2)
    assert len(monsters) == 1000
    assert set(monsters.kinds) == {ZOMBIE, GHOST}
    assert {ROOMS.level_at(place) for place in monsters.positions[play.game.awake]} == {"yard"}


def test_only_ghosts_cross_water():
    play, ids = with_only((ZOMBIE, (780, 120)), (GHOST, (780, 136)))
    play.game.hero.body.teleport((620, 128))
    water, wet = play.game.world.layer("Water"), np.zeros(2, bool)
    for _ in range(120):
        play.advance(1 / 60)
        wet |= water.tiles_at(play.game.monsters.positions[ids]) > 0
    assert wet.tolist() == [False, True]


def test_stairs_take_the_hero_once_and_a_zombie_follows():
    [stairs] = ROOMS.find(name="east top")
    play, [zombie] = with_only((ZOMBIE, np.add(center_of(stairs), (-24, 0))))
    put_hero(play, name="east top")
    advance(play, 0.3)
    assert play.game.hero.body.position == center_of(far_end(stairs))
    play.controls.hold("down")
    advance(play, 2.5)
    assert ROOMS.level_at(play.game.monsters.positions[zombie]) == play.game.room == "crypt"
    put_hero(play, name="east foot")
    assert play.game.room == "marsh"


def test_the_door_needs_the_key():
    play, _ = with_only()
    for has_key, room in (False, "yard"), (True, "chapel"):
        if has_key:
            put_hero(play, type="key")
        put_hero(play, type="lock")
        play.controls.hold("down")
        advance(play, 0.5)
        assert play.game.room == room


def test_a_heart_waits_until_it_is_needed_and_a_gem_is_taken_once():
    play, _ = with_only()
    game, fan = play.game, play.game.fan
    for hearts, after in (HEARTS, HEARTS), (1, HEARTS), (1, 1):
        game.hearts = hearts
        put_hero(play, type="heart")
        assert game.hearts == after
        put_hero(play, type="gem")
        assert game.fan == fan + 2


def test_a_click_shoots_at_the_pointer_wherever_the_camera_is():
    play, ids = with_only((GHOST, (800, 420)), (GHOST, (700, 400)))
    play.game.hero.body.teleport((800, 370))
    advance(play, 0.05)
    play.controls.tap("click", at=tuple(play.game.monsters.positions[ids[0]] - play.game.camera()))
    advance(play, 0.3)
    assert play.game.monsters.active[ids].tolist() == [False, True]


@pytest.mark.parametrize(
    ("buttons", "gap", "hearts"), [((), 10, HEARTS - 1), (["space"], 20, HEARTS)]
)
def test_a_bite_or_a_blast_throws_the_two_apart(buttons, gap, hearts):
    play, [zombie] = with_only((ZOMBIE, (200 + gap, 136)))
    play.game.hero.body.teleport((200, 136))
    play.controls.hold(*buttons)
    advance(play, 0.3)
    assert play.game.hearts == hearts
    assert math.dist(play.game.monsters.positions[zombie], play.game.hero.body.position) > 40


def test_a_hero_who_does_nothing_loses():
    play = Play("horde")
    advance(play, 20)
    assert (play.game.hearts, play.game.won) == (0, False)


def test_the_tiles_move_and_repeat_when_the_view_expects():
    assert art.room("marsh", 0.1) != art.room("marsh", 0.3)
    assert art.room("marsh", 1.1) == ROOMS["marsh"].picture(time=1.1)
