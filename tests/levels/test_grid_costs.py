"""A level's grid takes the options about costs."""

import json

import fastmove as fm


def test_costs_rule_and_step_size_reach_the_grid(tmp_path):
    size = {"width": 3, "height": 1}
    layer = {"type": "tilelayer", "name": "walls", "data": [0, 0, 0], **size}
    document = {"orientation": "orthogonal", "tilewidth": 16, "tileheight": 16, **size}
    (path := tmp_path / "level.tmj").write_text(json.dumps(document | {"layers": [layer]}))
    options = {"cost": [[0, 0, 1e12]], "cost_rule": "mean", "step_size": (3, 2)}
    grid = fm.load_level(path).grid(solid="walls", **options)
    assert grid.find_path((0, 0), (1, 0)).cost == 0
    assert grid.find_path((0, 0), (2, 0)).cost == 1.5e12
