"""Whichever field of a save is damaged, loading it and playing on raises no undocumented error.

Each commit tries its own sample of the damaged saves. FASTMOVE_SEED replays one, and
FASTMOVE_TRIALS sets its size.
"""

import io
import math
import os
import pickle
import re
import subprocess
import warnings
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import pytest

import fastmove as fm
from fastmove._base.state import packed, unpacked
from tests.hardening.arguments import write_files
from tests.hardening.isolation import failures, needs_fork, sample
from tests.hardening.player import DOCUMENTED, UNFINISHED, Player
from tests.saves import extras
from tests.saves.write import GAMES, crates, skirmish, townspeople, traffic

SAVED = (*GAMES, extras.platformers, extras.ray_hits, extras.fleet, extras.level_parts)
WHOLE = 0, -1, 2, 99, 40_000, 2**31 - 1, -(2**31), 2**63 - 1, -(2**63)
REAL = 0.0, -1.0, 1e-300, 1e7, 1e15, 1e300, -1e300, math.inf, math.nan
OTHER_TYPES = None, "text"
# So many seeds sample one set of damages, each played in one way. Commits keep to the first set,
# so that a full run of it vouches for every commit's sample.
SEEDS_PER_SET = 10**6


def chosen_seed():
    """FASTMOVE_SEED, or else a number made from the commit, or 0 where there is none."""
    if "FASTMOVE_SEED" in os.environ:
        return int(os.environ["FASTMOVE_SEED"])
    try:
        commit = subprocess.run(
            ["git", "rev-parse", "HEAD"], cwd=Path(__file__).parent, capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return 0
    return int(commit.stdout, 16) % SEEDS_PER_SET


def is_packed(value):
    return type(value) is tuple and [*map(type, value)] == [str, tuple, bytes]


def damaged_arrays(array, random):
    yield from (array[:0], array[None], array.T, array[..., :1], array[1:])
    yield from (np.roll(array, 1), np.concatenate([array, array]))
    yield from (array.astype(kind) for kind in (">i8", "f4") if array.dtype.kind != "U")
    for value in {"f": REAL, "b": (0, 1)}.get(array.dtype.kind, WHOLE) if array.size else ():
        changed, place = array.copy(), random.choice([np.s_[:], random.randrange(array.size)])
        changed.flat[place] = np.array(value).astype(array.dtype)
        yield changed


def replacements(value, random):
    """What might stand in the place of one value."""
    yield from OTHER_TYPES
    if is_packed(value):
        yield from map(packed, damaged_arrays(unpacked(value), random))
    elif type(value) is bytes:
        yield from (b"", value[1:], value * 2)
        for kind in "u1", "i4", "f8":
            if len(value) % np.dtype(kind).itemsize == 0:
                arrays = damaged_arrays(np.frombuffer(value, kind), random)
                yield from (each.tobytes() for each in arrays)
    elif type(value) is bool:
        yield not value
    elif type(value) is int:
        yield from (*WHOLE, value - 1, value + 1, 0.5, math.nan)
    elif type(value) is float:
        yield from (*REAL, -value)
    elif type(value) in (list, tuple):
        yield from (value[:0], value[1:], value[:-1], value[::-1], value * 2)
    elif type(value) is dict:
        yield from ({key: value[key] for key in value if key != lost} for lost in value)
    elif isinstance(value, fm.Grid):
        yield from (fm.Grid([[True]]), fm.Grid(np.ones((50, 50), bool)))
    elif isinstance(value, fm.Bodies):
        yield from (fm.World().add_bodies(np.zeros((count, 2)), 1) for count in (0, 9))


def places_in(value, path=()):
    """Each value in some plain data, with the keys that lead to it."""
    if type(value) in (dict, list, tuple) and not is_packed(value):
        for key in value if type(value) is dict else range(len(value)):
            yield (*path, key), value[key]
            yield from places_in(value[key], (*path, key))


def replaced(value, path, new):
    if not path:
        return new
    changed = dict(value) if type(value) is dict else list(value)
    changed[path[0]] = replaced(value[path[0]], path[1:], new)
    return type(value)(changed)


class Saver(pickle.Pickler):
    """Notes the recipe of each of fastmove's objects, and may change a value in one of them."""

    def __init__(self, game, number=None, path=(), new=None):
        super().__init__(file := io.BytesIO(), 4)
        self.recipes, self.damage = [], (number, path, new)
        self.dump(game)
        self.save = file.getvalue()

    def reducer_override(self, thing):
        if not type(thing).__module__.startswith("fastmove"):
            return NotImplemented
        recipe, (number, path, new) = thing.__reduce_ex__(4), self.damage
        self.recipes.append((type(thing), recipe))
        return replaced(recipe, path, new) if len(self.recipes) - 1 == number else recipe


class Damage:
    def __init__(self, game, kind, *change):
        self.game, self.kind, self.change = game, kind, change

    def __repr__(self):
        _, path, new = self.change
        shown = unpacked(new).tolist() if is_packed(new) else new
        return f"{self.kind.__name__} in {[*self.game]}, with {path} = {shown!r:.200}"


def damages(set_number):
    """A field that several objects have is damaged in one of them."""
    random, fields = Random(set_number), defaultdict(list)
    for game in (make() for make in SAVED):
        for number, (kind, recipe) in enumerate(Saver(game).recipes):
            for path, value in places_in(recipe):
                if path[0] in (1, 2):  # its arguments and its state
                    names = tuple(key if type(key) is str else 0 for key in path)
                    fields[kind, names, type(value)].append((game, number, path, value))
    for (kind, *_), places in fields.items():
        game, number, path, value = random.choice(places)
        for new in replacements(value, random):
            yield Damage(game, kind, number, path, new)


def loaded_parts(save):
    try:
        return pickle.loads(save).values()
    except AttributeError as error:
        if error.__traceback__.tb_next:
            raise
        return []  # pickle's own error, from outside any of fastmove's code


def play_on(player, set_number, damage):
    player.random.seed(re.sub(r" at 0x\w+", "", f"{set_number} {damage}"))  # addresses vary
    _, path, new = damage.change
    # Given no state at all, pickle leaves an object bare, and calls nothing that could refuse it.
    allowed = UNFINISHED if path == (2,) and new is None else DOCUMENTED
    with warnings.catch_warnings(action="ignore"), suppress(pickle.PickleError, *allowed):
        player.use_fully(loaded_parts(Saver(damage.game, *damage.change).save), allowed)


@needs_fork
def test_no_damage_crashes_hangs_or_raises_an_undocumented_error(tmp_path, capsys):
    seed = chosen_seed()
    with capsys.disabled():
        print(f"\nDamaged saves: FASTMOVE_SEED={seed}")
    write_files(tmp_path)
    set_number = seed // SEEDS_PER_SET
    with np.errstate(all="ignore"):
        trials = list(damages(set_number))
    classes = {each for name in fm.__all__ if isinstance(each := getattr(fm, name), type)}
    assert classes - {each.kind for each in trials} == {fm.Snapshot, fm.LevelError}
    player = Player(set_number, tmp_path, checked=False)
    found = failures(partial(play_on, player, set_number), sample(trials, 300, seed))
    assert found == [], f"FASTMOVE_SEED={seed} repeats this"


def test_the_seed_needs_no_checkout_and_can_be_set(tmp_path, monkeypatch):
    monkeypatch.delenv("FASTMOVE_SEED", raising=False)
    monkeypatch.setenv("GIT_DIR", str(tmp_path))
    assert chosen_seed() == 0
    monkeypatch.setenv("PATH", str(tmp_path))
    assert chosen_seed() == 0
    monkeypatch.setenv("FASTMOVE_SEED", "7")
    assert chosen_seed() == 7


def load_damaged(thing, key, new):
    [(_, recipe), *_] = Saver(thing).recipes
    path = next(path for path, _ in places_in(recipe) if path[-len(key) :] == key)
    return pickle.loads(Saver(thing, 0, path, new).save)


def test_an_area_whose_parents_go_round_in_a_circle_is_refused():
    area = fm.Grid([[True] * 3]).reachable((0, 0), 9)
    parents = packed(np.array([(0, 0), (2, 0), (1, 0)], np.int32))
    with pytest.raises(ValueError, match="damaged"):
        load_damaged(area, ("parents",), parents).path_to((2, 0))


@pytest.mark.parametrize(
    ("key", "new"),
    [
        (("size",), (2,)),
        (("positions",), packed(np.full((12, 2), np.nan))),
        (("obstacles",), np.int32([8, -9]).tobytes()),
        (("stalled_time",), packed(np.full(12, 1e300))),
        (("radii",), packed(np.full(12, 1e-300))),
        (("edits",), packed(np.int32([[99, 0]]))),
    ],
)
def test_a_damaged_crowd_is_refused(key, new):
    with pytest.raises((ValueError, IndexError)):
        load_damaged(skirmish()["army"], key, new)


@pytest.mark.parametrize(
    ("thing", "key", "new"),
    [
        (fm.Grid([[True]]), (1, 0), {"format": 2}),
        (fm.Buttons(), ("_down",), None),
        (fm.FixedStep(), ("attributes",), {}),
        (fm.Zone("pool", center=(0, 0), radius=1), ("attributes",), {}),
        (fm.Gait(), ("ease_in",), -1e300),
    ],
)
def test_a_field_that_is_missing_or_wrong_is_refused_on_loading(thing, key, new):
    with pytest.raises(ValueError, match="damaged|ease_in"):
        load_damaged(thing, key, new)


def test_a_shape_that_reaches_outside_its_tile_is_refused():
    block = load_damaged(fm.Block(0, 0, 1, 1), ("x",), 1e300)
    with pytest.raises(ValueError, match="outside its tile"):
        fm.World().add_static((0, 0, 8, 8), block)


def test_parts_of_a_world_that_share_a_serial_are_refused():
    with pytest.raises(ValueError, match="share a serial"):
        load_damaged(crates()["world"], ("bodies", 0, "serial"), 1)


def test_a_grid_whose_mask_is_out_of_range_is_refused():
    with pytest.raises(ValueError, match="collision mask"):
        load_damaged(crates()["world"], ("grids", 0, 0), -1)


def test_a_level_past_the_limit_on_cells_is_refused():
    with pytest.raises(ValueError, match="damaged: it is 2147483647x"):
        load_damaged(extras.cave(), ("size", 0), 2**31 - 1)


def test_a_layer_whose_tiles_have_no_size_is_refused():
    with pytest.raises(ValueError, match="tiles have no size"):
        load_damaged(extras.cave(), ("attributes", "tile_size", 0), 0.0)


def test_a_detour_that_is_cut_short_is_refused():
    with pytest.raises(ValueError, match="cut short"):
        load_damaged(traffic()["robots"], ("routes", 0), b"1")


def test_a_walk_at_no_possible_speed_is_refused():
    hero = load_damaged(townspeople()["walking"], ("_speed",), math.nan)
    with pytest.raises(ValueError, match="damaged"):
        hero.update(0.1)
