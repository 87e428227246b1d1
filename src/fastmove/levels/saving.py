"""A level as plain data, and back."""

from typing import Any

from fastmove._base import state
from fastmove.levels.model import LevelData, LevelLayer, TileInfo


def save(level: LevelData) -> state.State:
    shared: dict[int, Any] = {}  # layers often have the level's own dict of tiles

    def tiles(infos: dict[int, TileInfo]) -> Any:
        if id(infos) not in shared:
            shared[id(infos)] = {tile: vars(info) for tile, info in infos.items()}
        return shared[id(infos)]

    layers = [
        vars(layer)
        | {
            "ids": state.packed(layer.ids),
            "flips": None if layer.flips is None else state.packed(layer.flips),
            "tiles": tiles(layer.tiles),
        }
        for layer in level.layers
    ]
    return vars(level) | {"layers": layers, "tiles": tiles(level.tiles)}


def load(saved: state.State) -> LevelData:
    def tiles(infos: Any) -> dict[int, TileInfo]:
        return {tile: TileInfo(**info) for tile, info in infos.items()}

    layers = [
        layer
        | {
            "ids": state.unpacked(layer["ids"]),
            "flips": layer["flips"] and state.unpacked(layer["flips"]),
            "tiles": tiles(layer["tiles"]),
        }
        for layer in saved["layers"]
    ]
    parts: state.State = {
        "layers": [LevelLayer(**layer) for layer in layers],
        "tiles": tiles(saved["tiles"]),
    }
    return LevelData(**saved | parts)
