"""The overworld's rules, with no window."""

import pytest

import fastmove as fm
from demo.scenes.overworld.game import FOOTPRINTS, HEARTS, START, TILE, Thing
from demo.shell.play import Play
from tests.demo.playing import advance

KEY, LOCK, BELOW_LOCK = (32, 7), (8, 8), (8, 9)


@pytest.fixture
def play():
    return Play("overworld")


def run(play, seconds, *held, start=None):
    if start:
        play.game.hero.body.teleport([(each + 0.5) * TILE for each in start])
    play.controls.hold(*held)
    advance(play, seconds)


@pytest.mark.parametrize(
    ("start", "layer"),
    [((27, 15), "terrain"), ((6, 12), "objects"), ((17, 14), "objects"), ((7, 14), "objects")],
    ids=["water", "tree", "stone", "barrel"],
)
def test_water_and_objects_block(play, start, layer):
    run(play, 1, "up", start=start)
    body = play.game.hero.body
    assert body.rect[1] == start[1] * TILE
    assert body.contacts[0].collider is getattr(play.game, layer)


@pytest.mark.parametrize("switches", range(3))
def test_every_footprint_passes_a_door_and_takes_the_key(play, switches):
    for _ in range(switches):
        play.controls.tap("space")
        run(play, 0.1)
    run(play, 1, "up", start=(32, 10))
    assert play.game.key_from == KEY


def test_the_locked_door_opens_only_with_the_key(play):
    run(play, 1, "up", start=BELOW_LOCK)
    assert play.game.objects.tile(LOCK) == Thing.LOCKED
    assert play.game.hero.body.rect[1] == BELOW_LOCK[1] * TILE
    run(play, 0.1, start=KEY)
    run(play, 1, "up", start=BELOW_LOCK)
    assert play.game.objects.tile(LOCK) == Thing.DOOR
    assert play.game.won


def test_footprints_switch_under_a_figure_that_stays_put(play):
    body = play.game.hero.body
    corner = FOOTPRINTS["feet"].sprite_topleft(body.position)
    for name in "box", "center", "feet":
        play.controls.tap("space")
        run(play, 0.1)
        assert body.size == FOOTPRINTS[name].size
        assert FOOTPRINTS[name].sprite_topleft(body.position) == corner


@pytest.mark.parametrize(("start", "direction"), [(BELOW_LOCK, "up"), ((8, 3), "down")])
def test_switching_against_a_wall_is_no_way_into_the_vault(play, start, direction):
    run(play, 0.3, direction, start=start)
    for _ in range(7):
        play.controls.tap("space")
        run(play, 0.3, direction)
        assert play.game.hero.body.y // TILE == start[1]


def test_the_chaser_finds_its_way_round_and_takes_back_the_key(play):
    run(play, 0.1, start=KEY)
    while play.game.hearts == HEARTS and play.clock.time < 20:
        run(play, 0.1)
    assert play.game.hearts == HEARTS - 1
    assert play.game.objects.tile(KEY) == Thing.KEY
    assert play.game.hero.body.position == START


def test_a_hero_who_stands_still_across_the_river_loses(play):
    play.game.hearts = 1
    while not play.game.over and play.clock.time < 60:
        play.advance(5 / 60)
    assert play.game.hearts == 0
    assert not play.game.won


def test_a_townsperson_stops_a_hero_who_walks_into_them(play):
    run(play, 1, "up", start=(8, 14))
    person = play.game.townspeople[0].character.body
    assert play.game.hero.body.rect[1] == pytest.approx(person.rect[1] + person.size[1])
    assert person.position == (8.5 * TILE, 12.5 * TILE)


@pytest.mark.parametrize("button_held", [False, True])
def test_a_click_leads_round_a_townsperson(play, button_held):
    hero, person = play.game.hero.body, play.game.townspeople[0].character.body
    goal = 8.5 * TILE, 10.5 * TILE
    play.controls.tap("click", at=goal)
    for _ in range(120):
        run(play, 1 / 60, *["click"] * button_held)
        assert not fm.push_out(hero.rect, person.rect)
    assert hero.position == pytest.approx(goal)


@pytest.mark.parametrize(("held", "tapped"), [("right", "d"), ("d", "right")])
def test_tapping_one_key_does_not_release_another_for_the_same_action(play, held, tapped):
    run(play, 0.1, held)
    play.controls.tap(tapped)
    run(play, 0.1, held)
    assert play.game.hero.body.vx > 0
