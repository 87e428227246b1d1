"""A level's wall lines close steps, and leave the floor beside them open."""

import numpy as np
import pytest
from PIL import Image

import fastmove as fm
from fastmove.cli import main

BRIDGE = """<map orientation="orthogonal" width="3" height="3" tilewidth="16" tileheight="16">
 <objectgroup name="Collisions">
  <object id="1" x="0" y="16"><polyline points="0,0 48,0"/></object>
  <object id="2" x="0" y="32"><polyline points="0,0 48,0"/></object>
 </objectgroup>
</map>"""


@pytest.fixture
def bridge(tmp_path):
    (file := tmp_path / "bridge.tmx").write_text(BRIDGE)
    return file


def test_a_bridge_between_two_lines(bridge):
    level = fm.load_level(bridge)
    for grid in level.grid(), level.world().grid():
        assert grid.to_array().sum() == 9
        assert grid.find_path((0, 1), (2, 1)).cost == 2
        assert not grid.find_path((0, 0), (0, 1))


def test_a_levels_grid_can_be_edited_moved_and_divided(bridge):
    level = fm.load_level(bridge)
    grid = level.grid(origin=(5, 5))
    grid.set_step((2, 0), (2, 1), True)
    assert grid.find_path((0, 0), (0, 1)).cost == 5
    assert len(level.grid(cell_size=8).closed_steps()) == 24
    with pytest.raises(ValueError, match="takes no hex"):
        level.grid(hex="odd-r")


def test_the_command_line_keeps_and_draws_thin_walls(bridge, capsys):
    command, picture = ["path", str(bridge), "--from", "0,1", "--to"], bridge.with_suffix(".png")
    assert main([*command, "2,1"]) == 0
    assert main([*command, "0,0", "--smooth"]) == 1
    assert main([*command, "0,0", "--draw", str(picture)]) == 1
    with Image.open(picture) as drawn:
        assert drawn.tobytes() == fm.draw(fm.load_level(bridge).grid()).tobytes()
        assert sum(drawn.getpixel((48, 32))) < sum(drawn.getpixel((48, 16)))
    assert main(["info", str(bridge), "--solid", "Collisions"]) == 0
    assert "0 of 9 cells, and 6 thin between cells" in capsys.readouterr().out


def real_worlds(folder):
    """A world for each layer of each Tiled map, with that layer as its walls."""
    for file in sorted(folder.rglob("*")):
        if file.suffix in (".tmx", ".tmj", ".json"):
            try:
                level = fm.load_level(file)
            except fm.LevelError:
                continue
            for name in level.layers:
                try:
                    yield level.world(solid=name)
                except fm.LevelError:
                    continue


def test_real_maps_lose_no_floor_to_a_line(public_data):
    with_thin_walls = 0
    for world in real_worlds(public_data / "levels"):
        grid = world.grid(cell_size=world.tile_size)
        if not len(steps := grid.closed_steps()):
            continue
        with_thin_walls += 1
        probe = world.add_body((0, 0), np.subtract(grid.cell_size, 2**-14))
        for y, x in np.argwhere(~grid.to_array()):
            probe.teleport(grid.center_of((x, y)))
            assert probe.embedded, (world, x, y)
        assert not any(grid.is_valid(step) for step in steps)
    assert with_thin_walls
