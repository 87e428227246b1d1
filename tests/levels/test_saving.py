"""Levels and their parts lose nothing when they are pickled or copied."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import fastmove as fm
from fastmove._base.state import FORMAT
from fastmove.levels import Level, LevelError, LevelLayer, LevelObject, Scenario, Select

CAVE = Path(__file__).parents[2] / "docs/examples/cave.tmx"
QUERY = 3, "a.map", (8, 9), (1, 2), (3, 4), 2.5
COPIERS = pytest.mark.parametrize(
    "copier",
    [copy.copy, copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))],
    ids=["copy", "deepcopy", "pickle"],
)


class SlottedLevel(Level):
    __slots__ = ("score",)


class SlottedLayer(LevelLayer):
    __slots__ = ("score",)


class SlottedObject(LevelObject):
    __slots__ = ("score",)


class SlottedSelect(Select):
    __slots__ = ("score",)


class SlottedError(LevelError):
    __slots__ = ("score",)


class TaggedScenario(Scenario):
    pass


def contents(layer):
    return {
        key: value.tolist() if isinstance(value, np.ndarray) else value
        for key, value in vars(layer).items()
    }


@COPIERS
@pytest.mark.parametrize(
    "make",
    [
        lambda: SlottedLevel(fm.load_level(CAVE)._data),
        lambda: SlottedLayer(name="a", own_name="a", kind="tiles", flips=np.ones((1, 2), "u1")),
        lambda: SlottedObject(id=1, rect=(1, 2, 3, 4)),
        lambda: SlottedSelect(ids=range(3)),
        lambda: SlottedError("a cause"),
        lambda: TaggedScenario(*QUERY),
    ],
)
def test_attributes_and_slots_are_kept(make, copier):
    thing = make()
    object.__setattr__(thing, "score", 5)
    object.__setattr__(thing, "tag", [7])
    twin = copier(thing)
    assert (type(twin), repr(twin), twin.score, twin.tag) == (type(thing), repr(thing), 5, [7])


@COPIERS
def test_a_level_keeps_what_was_added_to_its_layers(copier):
    level = fm.load_level(CAVE)
    vars(level.layers["Ground"])["tag"] = 7
    assert copier(level).layers["Ground"].tag == 7


@COPIERS
def test_layers_come_back_whole(copier):
    layers = fm.load_level(CAVE).layers
    twins = copier(layers)
    assert list(twins) == list(layers)
    assert list(map(contents, twins.values())) == list(map(contents, layers.values()))
    with pytest.raises(KeyError, match="the names are"):
        twins["Sky"]


def test_saves_are_plain_data_under_a_format_number(monkeypatch):
    layers = fm.load_level(CAVE).layers
    things = layers, layers["Ground"], Scenario(*QUERY), LevelError("a cause")
    with monkeypatch.context() as patch:
        patch.setattr("fastmove._base.state.FORMAT", FORMAT + 1)
        saves = [pickle.dumps(thing) for thing in things]
    for saved in saves:
        assert b"numpy" not in saved
        assert b"TileInfo" not in saved
        with pytest.raises(ValueError, match=f"saved in format {FORMAT + 1}"):
            pickle.loads(saved)
