"""Upgrades what earlier releases saved of characters and their input."""

from fastmove._base.state import State


def buttons_from_1(buttons: object, saved: State) -> None:
    attributes = saved["attributes"]
    for name in "_down", "_changed":  # these were sets
        attributes[name] = dict.fromkeys(attributes[name])
