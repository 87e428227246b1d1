"""The march: cases with known answers, then random games against the plain model."""

import copy
import math
import pickle
import pickletools

import numpy as np
import pytest

import fastmove as fm
from tests.formation.march_model import MarchModel, summary
from tests.saves import write
from tests.signals import interrupted, needs_timer

FOREVER = 10**30  # ticks
both_marches = pytest.mark.parametrize("ripple", [True, False], ids=["ripple", "lockstep"])


def after(ticks, **settings):
    wave = fm.Formation(**settings)
    wave.advance(ticks)
    return wave


def test_members_count_from_the_bottom_left():
    corners = fm.Formation().positions[[0, 7, 32, 39]]
    assert corners.tolist() == [[64, 392], [400, 392], [64, 200], [400, 200]]


def test_the_first_drop_starts_after_tick_160():
    start, wave = fm.Formation().positions, after(160)
    assert (wave.positions - start == (-16, 0)).all()
    wave.advance(1)
    assert wave.positions[:2].tolist() == [[48, 416], [96, 392]]
    wave.advance(79)
    assert (wave.positions - start == (-12, 24)).all()
    assert wave.passes == 6


@pytest.mark.parametrize(
    ("level", "tick"), [(0, 6641), (1, 5201), (2, 3761), (3, 2321), (4, 881), (9, 881)]
)
def test_invasion_stops_the_march(level, tick):
    assert not after(tick - 1, level=level).invaded
    wave = fm.Formation(level=level)
    assert wave.advance(FOREVER) == wave.ticks == tick
    assert wave.invaded
    assert wave.advance(1) == wave.update(1) == 0
    assert summary(wave) == summary(after(tick, level=level))


def test_in_lockstep_a_tick_is_a_pass():
    wave = after(5, ripple=False)
    assert (wave.ticks, wave.passes) == (5, 5)
    assert np.array_equal(wave.positions, after(200).positions)


@both_marches
def test_a_formation_that_starts_on_the_floor_invades_with_its_first_move(ripple):
    wave = fm.Formation(floor=392, ripple=ripple)
    assert not wave.invaded
    assert wave.advance(FOREVER) == 1


def test_the_dead_cost_no_tick_and_stay_where_they_died():
    wave = after(3)
    wave.kill(range(38))
    wave.advance(20)
    assert (wave.count, wave.passes) == (2, 10)
    assert wave.positions[[2, 3, 39]].tolist() == [[156, 392], [208, 392], [360, 200]]


def test_killing_the_rest_of_a_pass_finishes_it():
    wave = after(39)
    wave.kill(39)
    assert (wave.ticks, wave.passes) == (39, 1)


def test_a_member_that_reached_the_edge_turns_the_march_even_if_it_dies():
    wave = after(1, rows=1, left=60)
    wave.kill(0)
    wave.advance(14)
    assert wave.positions[1].tolist() == [108, 224]


@both_marches
def test_with_nobody_alive_no_tick_runs(ripple):
    wave = after(7, ripple=ripple)
    wave.kill(wave.alive)
    assert wave.advance(FOREVER) == 0
    assert (wave.count, wave.ticks, wave.shooters().size) == (0, 7, 0)
    assert wave.hit((0, 0, 1000, 1000)) is None


@pytest.mark.parametrize("indices", [[3, 3, 9], {9, 3}, np.isin(np.arange(40), [3, 9])])
def test_kill_takes_indices_or_booleans(indices):
    wave = fm.Formation()
    wave.kill(indices)
    wave.kill(3)
    wave.kill([])
    assert (wave.count, np.flatnonzero(~wave.alive).tolist()) == (38, [3, 9])


def test_hit_prefers_the_lowest_index_and_kills_nobody():
    wave, beam = fm.Formation(), (110, 0, 60, 360)
    hit = wave.hit(beam)
    assert (hit, wave.count) == (fm.Hit(index=9, row=1, column=1), 40)
    wave.kill(hit)
    assert (wave.hit(beam).index, wave.count) == (10, 39)


@pytest.mark.parametrize(
    "rect", [(80, 380, 16, 4), (60, 408, 4, 4), (60, 360, 4, 16), (64, 392, 0, 4), (64, 392, 4, 0)]
)
def test_a_rect_that_only_touches_or_is_empty_misses(rect):
    assert fm.Formation().hit(rect) is None


def test_shooters_are_the_lowest_of_each_column():
    wave = fm.Formation(3, 2)
    wave.kill([0, 1, 4])
    assert wave.shooters().tolist() == [3, 2]


@pytest.mark.parametrize("frames", [1, 7, 60, 360, 1000])
def test_update_keeps_time_at_any_frame_rate(frames):
    wave = fm.Formation()
    assert sum(wave.update(0.58 / frames) + wave.update(0) for _ in range(frames)) == 29
    assert summary(wave) == summary(after(29))


def test_the_longest_dt_runs_to_the_invasion():
    assert fm.Formation().update(1e308) == 6641


def test_the_count_of_ticks_cannot_overflow():
    wave = fm.Formation(step=1e-30)
    assert [wave.advance(FOREVER), wave.advance(FOREVER)] == [2**62, 0]


def test_views_are_read_only_and_follow_the_march():
    wave = fm.Formation()
    positions, alive = wave.positions, wave.alive
    wave.advance(1)
    wave.kill(0)
    assert (positions[0].tolist(), alive[0]) == ([60, 392], False)
    for view in positions, alive:
        with pytest.raises(ValueError, match="WRITEABLE"):
            view.flags.writeable = True


def test_a_million_members():
    wave = fm.Formation(1000, 1000, pitch=2, origin=(0, 0), member_size=1, step=1, left=-500,
                        right=2498, floor=2008)  # fmt: skip
    assert wave.advance(FOREVER) == (500 + 9 * 1001) * 10**6 + 1
    assert wave.positions[:2].tolist() == [[500, 2008], [502, 2007]]
    assert wave.hit((2498, 9, 0.1, 0.1)) == (999_999, 999, 999)


@needs_timer
def test_an_interrupted_advance_changes_nothing():
    wave = after(17, drop=0)
    before = summary(wave)
    with interrupted(0.05):
        wave.advance(FOREVER)
    assert summary(wave) == before


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("columns", 0, ValueError),
        ("columns", 8.0, TypeError),
        ("rows", 2**40, ValueError),
        ("pitch", (48, 0), ValueError),
        ("origin", (math.nan, 0), ValueError),
        ("origin", None, TypeError),
        ("member_size", -1, ValueError),
        ("step", 0, ValueError),
        ("drop", -1, ValueError),
        ("direction", 0, ValueError),
        ("left", 452, ValueError),
        ("right", "452", TypeError),
        ("floor", math.inf, ValueError),
        ("level", -1, ValueError),
        ("max_level", 1.5, TypeError),
        ("interval", 0, ValueError),
        ("ripple", 1, TypeError),
    ],
)
def test_bad_settings_are_named(name, value, error):
    with pytest.raises(error, match=name):
        fm.Formation(**{name: value})


def test_formations_past_the_limits_are_refused():
    with pytest.raises(ValueError, match=r"columns \* rows .* 16,777,216"):
        fm.Formation(2**16, 2**16)
    with pytest.raises(ValueError, match="bottom-right member"):
        fm.Formation(pitch=2**23)


@pytest.mark.parametrize(
    ("method", "argument", "error"),
    [
        ("advance", -1, ValueError),
        ("advance", 1.0, TypeError),
        ("update", -0.1, ValueError),
        ("update", math.nan, ValueError),
        ("kill", [0, 40], IndexError),
        ("kill", -1, IndexError),
        ("kill", [0.0], TypeError),
        ("kill", [True], TypeError),
        ("kill", None, TypeError),
        ("hit", (0, 0, -1, 1), ValueError),
        ("hit", (0, 0), ValueError),
        ("hit", None, TypeError),
    ],
)
def test_a_call_that_raises_changes_nothing(method, argument, error):
    wave = after(17)
    before = pickle.dumps(wave)
    with pytest.raises(error):
        getattr(wave, method)(argument)
    assert pickle.dumps(wave) == before


def test_a_bare_formation_raises():
    with pytest.raises(AttributeError):
        fm.Formation.__new__(fm.Formation).advance(1)


def test_a_pickle_is_plain_data_and_keeps_the_part_of_a_tick():
    wave = fm.Formation()
    wave.kill(5)
    wave.update(0.03)
    saved = pickle.dumps((wave, wave.hit((60, 390, 1, 1))), protocol=3)
    names = {name for code, name, _ in pickletools.genops(saved) if code.name == "GLOBAL"}
    assert names == {"fastmove Formation", "fastmove Hit", "builtins getattr"}
    assert pickle.loads(saved)[0].update(0.01) == 1


@pytest.mark.parametrize(
    "damage",
    [
        {"cursor": 5},
        {"cursor": 40},
        {"cursor": -1},
        {"direction": 0},
        {"ticks": -1},
        {"passes": 99},
    ],
    ids=str,
)
def test_a_damaged_save_is_refused(damage):
    wave, other = after(17), fm.Formation()
    wave.kill(5)
    saved = wave.__getstate__()
    saved["progress"].update(damage)
    with pytest.raises(ValueError, match="impossible progress"):
        other.__setstate__(saved)
    assert summary(other) == summary(fm.Formation())


def test_a_later_format_is_refused():
    wave = fm.Formation()
    with pytest.raises(ValueError, match="format 99"):
        wave.__setstate__(wave.__getstate__() | {"format": 99})


def random_settings(random):
    """Whole numbers land exactly on the edges, and tenths a rounding error to either side."""
    unit = random.choice([1, 0.1, random.random()])

    def length(low, high):
        return random.randint(low, high) * unit

    return {
        "columns": random.randint(1, 7),
        "rows": random.randint(1, 5),
        "pitch": (length(1, 6), length(1, 6)),
        "origin": (length(-10, 10), length(-10, 10)),
        "member_size": (length(1, 8), length(1, 8)),
        "step": length(1, random.choice([2, 20])),
        "drop": random.choice([None, length(0, 4)]),
        "direction": random.choice([-1, 1]),
        "left": length(-30, 0),
        "right": length(1, 60),
        "floor": length(20, 150),
        "level": random.randint(0, 5),
        "max_level": random.randint(0, 3),
    }


def random_victims(random, model):
    members = range(len(model.alive))
    column = random.choice([0, model.columns - 1])
    choices = {
        "the next to move": (6, members[model.cursor :][:1]),
        "the last to move": (3, members[: model.cursor][-1:]),
        "anyone": (6, random.choices(members, k=2)),
        "an outer column": (2, members[column :: model.columns]),
        "the rest of the pass": (1, members[model.cursor :]),
        "all who have moved": (1, members[: model.cursor]),
    }
    weights, victims = zip(*choices.values(), strict=True)
    return list(random.choices(victims, weights)[0])


def random_rect(random, model):
    """Near a member, and often exactly against its side."""
    x, y = random.choice(model.positions)
    width, height = model.member_size
    left, top = x + width * random.randint(-4, 2) / 2, y + height * random.randint(-4, 2) / 2
    return left, top, width * random.randint(0, 6) / 2, height * random.randint(0, 6) / 2


@both_marches
@pytest.mark.parametrize("seed", range(8))
def test_random_games_agree_with_the_model(random, seed, ripple):
    for _ in range(40):
        settings = random_settings(random) | {"ripple": ripple}
        wave, model = fm.Formation(**settings), MarchModel(**settings)
        for _ in range(30):
            ticks = random.randint(0, random.choice([1, 10, 10, 300 if ripple else 30]))
            assert wave.advance(ticks) == model.advance(ticks)
            if random.random() < 0.3:
                victims = random_victims(random, model)
                wave.kill(victims)
                model.kill(victims)
            if random.random() < 0.1:
                wave = pickle.loads(pickle.dumps(wave))
            assert summary(wave) == summary(model), settings
            rect = random_rect(random, model)
            assert wave.hit(rect) == model.hit(rect), settings


@both_marches
def test_one_advance_equals_single_ticks_bit_for_bit(random, ripple):
    for _ in range(100):
        wave = after(random.randint(0, 50), ripple=ripple, **random_settings(random))
        wave.kill([random.random() < 0.3 for _ in wave.alive])
        twin, ticks = copy.deepcopy(wave), random.randint(0, 2000)
        assert wave.advance(ticks) == sum(twin.advance(1) for _ in range(ticks))
        assert wave.positions.tobytes() == twin.positions.tobytes()
        assert wave.__getstate__() == twin.__getstate__()


class Wave(fm.Formation):
    __slots__ = ("__dict__", "colour")


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda wave: pickle.loads(pickle.dumps(wave))]
)
def test_a_copy_of_a_subclass_keeps_its_additions_and_plays_alone(duplicate):
    wave = Wave()
    wave.colour, wave.bonus = "green", 7
    wave.update(0.35)
    before, twin = pickle.dumps(wave), duplicate(wave)
    assert (type(twin), twin.colour, twin.bonus) == (Wave, "green", 7)
    twin.kill(3)
    twin.update(5.01)
    assert pickle.dumps(wave) == before
    wave.kill(3)
    wave.update(5.01)
    assert summary(wave) == summary(twin)


def test_a_format_1_save_equals_the_same_game_begun_today():
    old, _ = pickle.loads((write.HERE / "0.1.0" / "formation.pickle").read_bytes()).values()
    new, _ = write.formation().values()
    assert old.__getstate__() == new.__getstate__()
