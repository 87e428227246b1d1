"""Upgrades what earlier releases saved of levels and their parts."""

from typing import Any

from fastmove._base.state import State


def numbered(saved: Any) -> State:
    """A state with a format number. 0.1.0 saved layers and errors in Python's default way."""
    if isinstance(saved, dict) and type(saved.get("format")) is int:
        return saved
    attributes, slots = saved if isinstance(saved, tuple) else (saved, {})
    return {"format": 1, "attributes": {**(attributes or {}), **slots}}


def layer_from_1(layer: Any, saved: State) -> None:
    """Format 1 kept no art."""
    if "ids" in saved:
        saved.update(placed=(), sheets=())


def layer_from_2(layer: Any, saved: State) -> None:
    """Format 2 had no image layers, transparent colours, tints, parallax or animation."""
    if "ids" in saved:
        from_top = bool(saved["placed"])  # only LDtk's layers have these
        saved.update(image=None, sheets=[(*sheet, None, from_top) for sheet in saved["sheets"]])
    if "attributes" in saved:
        added: State = {"tint": None, "parallax": (1.0, 1.0), "animations": {}}
        saved["attributes"] = added | saved["attributes"]


def level_from_1(level: Any, saved: State) -> None:
    """Format 1 held each layer as one dict of its fields. Now each is a layer's own saved state."""
    own = "ids", "flips", "tiles"
    saved["layers"] = [
        {"format": 1, "attributes": {key: layer[key] for key in layer if key not in own}}
        | {key: layer[key] for key in own}
        for layer in saved["layers"]
    ]
    saved["has_art"] = False
