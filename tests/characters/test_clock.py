import math
import pickle

import pytest

import fastmove as fm


def watch(clock, buttons, seconds):
    """What each step of a frame sees of one button."""
    return [
        (buttons.just_pressed("a"), buttons.held("a"), buttons.just_released("a"))
        for _ in clock.steps(seconds)
    ]


@pytest.fixture
def buttons():
    return fm.Buttons()


@pytest.fixture
def clock(buttons):
    return fm.FixedStep(buttons=buttons)


@pytest.mark.parametrize("fps", [30, 60, 144, 240])
def test_a_press_is_seen_by_exactly_one_step(clock, buttons, fps):
    seen = []
    for frame in range(fps):
        if frame > 2:
            buttons.press("a")  # as key repeat does
        seen += watch(clock, buttons, 1 / fps)
        assert 0 <= clock.alpha < 1
        assert not buttons.just_pressed("a")
    assert (len(seen), clock.time) == (60, 1)
    assert sum(pressed for pressed, _, _ in seen) == 1


def test_each_tap_between_steps_is_held_for_one(clock, buttons):
    for _ in range(2):
        buttons.press("a")
        buttons.release("a")
    clock, buttons = pickle.loads(pickle.dumps((clock, buttons)))
    tap = [(True, True, False), (False, False, True)]
    assert watch(clock, buttons, 5 / 60) == [*tap, *tap, (False, False, False)]


def test_axis_and_release_all(buttons):
    buttons.press("left")
    assert buttons.axis("left", "right") == -1
    buttons.press("right")
    assert buttons.axis("left", "right") == 0
    buttons.release_all()
    assert not buttons.held("left")


def test_a_stall_is_not_caught_up(clock):
    assert list(clock.steps(10 + 0.25 / 60)) == [1 / 60] * 5
    assert clock.alpha == pytest.approx(0.25)
    assert list(clock.steps(0)) == []


def test_a_pause_keeps_no_time_and_no_taps(clock, buttons):
    clock.paused = True
    buttons.press("a")
    buttons.release("a")
    assert watch(clock, buttons, 1) == []
    clock.paused = False
    assert watch(clock, buttons, 1 / 60) == [(False, False, False)]


@pytest.mark.parametrize("seconds", [-1, math.nan, None])
def test_a_bad_frame_time_raises_at_once(clock, seconds):
    with pytest.raises((TypeError, ValueError), match="frame_seconds"):
        clock.steps(seconds)
