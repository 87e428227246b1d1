"""Upgrades what earlier releases saved of characters and their input."""

import math

import numpy as np

from fastmove._base.state import State, packed


def buttons_from_1(buttons: object, saved: State) -> None:
    attributes = saved["attributes"]
    for name in "_down", "_changed":  # these were sets
        attributes[name] = dict.fromkeys(attributes[name])
    attributes["_pressed"], attributes["_buttons_of"] = attributes["_down"], {}
    attributes["_down"] = dict.fromkeys(attributes["_down"], 1)


def platformer_from_1(hero: object, saved: State) -> None:
    """All that is now in its row of a `HeroStore` was in attributes."""
    attributes = saved["attributes"]
    on_floor, velocity = attributes.pop("_left_as")
    private = "standing_size since_floor since_press crouching climbing bouncing jump_was_held"
    progress = {
        **{name: attributes.pop(f"_{name}") for name in private.split()},
        **{name: bool(attributes.pop(name)) for name in ("jumped", "landed")},
        "facing": np.sign(attributes.pop("facing")),
        "left_on_floor": on_floor,
        "left_velocity": velocity,
        "since_wall": math.inf,
    }
    saved["own_states"] = {0: attributes.pop("state")}  # which shows while the row has none
    saved["body"], saved["tunings"] = attributes.pop("_body"), [attributes.pop("_tuning")]
    saved["progress"] = {name: packed(np.array(value)) for name, value in progress.items()}


def top_down_from_1(hero: object, saved: State) -> None:
    saved["attributes"].update(
        _has_detoured=False, _search_wait=0.0, _knock_velocity=(0.0, 0.0), _knock_seconds=0.0
    )


def top_down_from_2(hero: object, saved: State) -> None:
    saved["attributes"].update(_turn={}, _occupants=(), _occupants_still=0.0, _target_wait=0.0)
    saved["attributes"].update(_acceleration=None, _steering=(0.0, 0.0))
