"""The adventure's rules, with no window."""

import pytest

from demo.shell.play import Play


@pytest.fixture
def play():
    return Play("adventure")


def walk(play, point):
    play.controls.tap("click", at=point)
    play.advance(1 / 60)
    while play.game.walker.moving:
        play.advance(1 / 60)
        assert play.clock.time < 60


@pytest.mark.parametrize(
    ("way_in", "way_out"), [((490, 170), (160, 170)), ((638, 300), (2, 300))], ids=["door", "edge"]
)
def test_an_exit_changes_rooms_both_ways(play, way_in, way_out):
    for point, room in (way_in, "hall"), (way_out, "shore"):
        walk(play, point)
        assert play.game.room == room
        assert play.game.walker.grid is play.game.masks[room]


def test_a_click_on_a_wall_stops_short(play):
    walk(play, (570, 150))
    assert play.game.room == "shore"
    assert play.game.walker.position == pytest.approx((570, 224), abs=8)
    assert "as close as" in play.game.remark


def test_the_figure_shrinks_with_distance(play):
    near = play.game.walker.pose.scale
    walk(play, (300, 230))
    assert play.game.walker.pose.scale < 0.7 * near


def test_the_beacon_needs_the_lantern(play):
    walk(play, (130, 225))
    assert not play.game.won
    for point in (490, 170), (500, 225), (160, 170), (130, 225):
        walk(play, point)
    assert play.game.won


@pytest.mark.parametrize("point", [(130, 190), (130, 225), (110, 250), (130, 258), (130, 150)])
def test_the_keeper_stands_beside_the_beacon_and_never_in_it(play, point):
    walk(play, point)
    assert abs(play.game.walker.position[0] - 130) > 36  # half of its picture, and half of hers
    assert play.game.remark == "I need a flame."
