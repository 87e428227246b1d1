"""The army's rules, with no window."""

import numpy as np
import pytest

from demo.scenes.army.game import BRIDGE, ENEMY, GUARD, KNIGHT, PIKE, PLAYER, SIGHT
from demo.scenes.army.layouts import layout_for
from demo.shell.play import Play
from tests.demo.playing import advance


@pytest.fixture
def play():
    return Play("army")


def tap(play, name, at=None):
    play.controls.tap(name, at)
    advance(play, 2 / 60)


def drag(play, start, end):
    play.controls.press_at("click", start)
    advance(play, 1 / 60)
    play.controls.drag_to(end)
    play.controls.release("click")
    advance(play, 1 / 60)


def keep_only(game, ids):
    game.crowd.remove(np.setdiff1d(np.flatnonzero(game.crowd.active), ids))


@pytest.mark.parametrize("kind", [PIKE, KNIGHT])
def test_a_click_selects_one_unit_and_on_bare_ground_none(play, kind):
    unit = np.flatnonzero(play.game.kinds == kind)[25]
    x, y = play.game.crowd.positions[unit]
    drag(play, (x + 1, y), (x + 2, y + 1))  # a hand is never quite still
    assert play.game.selected.tolist() == [unit]
    tap(play, "click", (350, 40))
    assert len(play.game.selected) == 0


def test_guards_cannot_be_selected(play):
    drag(play, (0, 0), (640, 360))
    assert sorted(play.game.selected) == play.game.units(PLAYER).tolist()
    tap(play, "click", tuple(play.game.posts[-1]))
    assert len(play.game.selected) == 0


@pytest.mark.parametrize(
    ("key", "size", "hollow"),
    [("1", (200, 200), False), ("3", (280, 280), True), ("4", (140, 280), False)],
    ids=["box", "ring", "line"],
)
def test_the_whole_army_takes_the_shape_of_its_layout(play, key, size, hollow):
    game = play.game
    keep_only(game, game.units(PLAYER))
    tap(play, "space")
    tap(play, key)
    tap(play, "right_click", (170, game.crowd.positions[game.selected, 1].mean()))
    for _ in range(70):
        game.crowd.update(0.1)
    places = game.crowd.positions[game.selected]
    assert game.crowd.arrived[game.selected].mean() > 0.95
    assert np.ptp(places, axis=0) == pytest.approx(size, abs=30)
    assert game.crowd.arrived[game.crowd.near(game.flag, 30)].any() != hollow


@pytest.mark.parametrize("name", ["line", "column", "ring"])
@pytest.mark.parametrize("count", [71, 400, 2400])
def test_a_deep_layout_has_room_for_each_unit_and_fits_the_map(name, count):
    offsets = layout_for(name, count, spacing=4)
    assert len(np.unique(np.floor(offsets / 0.65), axis=0)) == count
    assert 4 * np.ptp(offsets, axis=0).max() < 300


def test_a_paused_army_takes_orders_and_carries_them_out_afterwards(play):
    game = play.game
    play.clock.paused = True
    drag(play, (250, 130), (310, 250))
    assert game.kinds[game.selected].tolist() == [KNIGHT] * 60
    tap(play, "right_click", (330, 70))
    play.controls.hold("lshift")
    drag(play, (340, 300), (370, 300))
    assert not game.grid.to_array()[37, 42:47].any()
    assert (game.crowd.positions == game.posts).all()
    play.clock.paused = False
    advance(play, 1)
    assert (game.crowd.positions[game.selected, 1] < game.posts[game.selected, 1]).all()


def test_the_bridge_is_the_only_way_over_the_river(play):
    grid, banks = play.game.grid, ((350, 40), (480, 40))
    assert grid.find_route(*banks)
    grid.set_walkable(grid.cells_in(BRIDGE), False)
    assert not grid.find_route(*banks)


def test_guards_cut_down_an_intruder_and_return_to_their_posts(play):
    game, pike = play.game, np.flatnonzero(play.game.kinds == PIKE)[0]
    guards = np.flatnonzero(game.kinds == GUARD)[150:154]
    keep_only(game, [pike, *guards])
    game.crowd.teleport(pike, game.posts[guards[0]] - (SIGHT - 10, 0))
    game.selected = np.array([pike])
    advance(play, 5)
    assert len(game.units(PLAYER)) == len(game.selected) == 0
    assert game.units(ENEMY).tolist() == guards.tolist()
    assert game.crowd.positions[guards] == pytest.approx(game.posts[guards], abs=4)
