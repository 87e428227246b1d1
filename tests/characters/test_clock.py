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


def test_the_default_cap_keeps_full_speed_at_a_high_step_rate():
    clock = fm.FixedStep(240)
    for _ in range(300):
        list(clock.steps(1 / 30))
    assert clock.time == 10


@pytest.mark.parametrize(
    ("hz", "max_steps", "most"), [(1, None, 5), (100, None, 9), (240, None, 20), (240, 2, 2)]
)
def test_the_cap_on_a_frame(hz, max_steps, most):
    assert len(list(fm.FixedStep(hz, max_steps=max_steps).steps(60))) == most


def test_an_action_is_held_while_any_of_its_keys_is():
    buttons = fm.Buttons({"a": [79, 7]})
    clock = fm.FixedStep(buttons=buttons)
    buttons.press(79)
    buttons.press(7)
    buttons.release(7)
    assert watch(clock, buttons, 3 / 60) == [(True, True, False), *[(False, True, False)] * 2]
    clock, buttons = pickle.loads(pickle.dumps((clock, buttons)))
    buttons.press(7)
    buttons.release(79)
    assert watch(clock, buttons, 1 / 60) == [(False, True, False)]
    buttons.release_all()
    assert watch(clock, buttons, 1 / 60) == [(False, False, True)]
    buttons.press(7)
    assert watch(clock, buttons, 1 / 60) == [(True, True, False)]


@pytest.mark.parametrize("keys", ["space", ["space"], ("w", "space", "space"), {"space"}])
@pytest.mark.parametrize(
    ("pressed", "held"),
    [
        ("space", {"space", "jump", "confirm"}),
        ("jump", {"jump"}),
        ("unbound", {"unbound"}),
        ("up", {"confirm"}),  # a key, though an action has its name
        (8, {"up"}),
    ],
)
def test_what_a_press_holds(keys, pressed, held):
    buttons = fm.Buttons({"jump": keys, "confirm": ["space", "up"], "up": 8})
    names = "space", "jump", "confirm", "up", "unbound", "s"
    buttons.press(pressed)
    assert set(filter(buttons.held, names)) == held
    buttons.release(pressed)
    assert not any(map(buttons.held, names))


@pytest.mark.parametrize("bindings", [["jump"], {"jump": [[1, 2]]}])
def test_bad_bindings_are_refused(bindings):
    with pytest.raises(TypeError, match="bindings"):
        fm.Buttons(bindings)
