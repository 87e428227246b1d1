import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from fastmove import draw, load_mask, parse_tiles
from fastmove.cli import main
from tests.levels import test_ldtk as ldtk
from tests.levels import test_tiled as tiled

ROWS = "...@.\n.@.@.\n...@.\n"


@pytest.fixture(autouse=True)
def maps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("yard.map").write_text("type octile\nheight 3\nwidth 5\nmap\n" + ROWS)
    Image.fromarray(parse_tiles(ROWS, {".": True, "@": False})).save("yard.png")


@pytest.fixture
def run(capsys):
    def run(arguments):
        return main(["path", *shlex.split(arguments)]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("file", ["yard.png", "yard.map"])
@pytest.mark.parametrize("goal", ["2,2", "'2, 2'", "'(2, 2)'", "'2 2'"])
def test_a_path(run, file, goal):
    expected = "Path from 0,0 to 2,2: 4 steps, cost 4.00\n"
    assert run(f"{file} --from 0,0 --to {goal}") == (0, expected, "")


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ("--from 1,1 --to 0,0", "the start 1,1 is on a wall"),
        ("--from 1,1 --to 0,0 --nearest", "the start 1,1 is on a wall"),
        ("--from 0,0 --to 1,1", "the goal 1,1 is on a wall"),
        ("--from 0,0 --to 4,0", "walls cut the goal 4,0 off from the start 0,0"),
    ],
)
def test_no_path_says_why(run, cells, reason):
    assert run(f"yard.png {cells}") == (1, f"No path: {reason}\n", "")


def test_nearest(run):
    expected = "Nearest path from 1,0 to 2,0: 1 step, cost 1.00 (the goal 3,0 is on a wall)\n"
    assert run("yard.png --from 1,0 --to 3,0 --nearest") == (0, expected, "")


@pytest.mark.parametrize(
    ("options", "code", "status", "cost", "cells"),
    [
        ("--to 1,0", 0, "found", 1, [[0, 0], [1, 0]]),
        ("--to 4,0 --nearest", 0, "nearest", 2, [[0, 0], [1, 0], [2, 0]]),
        ("--to 4,0", 1, "unreachable", None, []),
    ],
)
def test_json(run, options, code, status, cost, cells):
    returned, output, _ = run(f"yard.png --from 0,0 {options} --json")
    result = json.loads(output)
    assert returned == code
    assert (result["status"], result["cost"], result["cells"]) == (status, cost, cells)
    assert (result["reason"] is None) == (status == "found")


@pytest.mark.parametrize(
    "rule", ["dark", "DARK", "black", "'#000000'", "0,0,0", "dark --threshold 0"]
)
def test_walkable(run, rule):
    assert run(f"yard.png --from 3,0 --to 3,2 --walkable {rule}")[0] == 0


@pytest.mark.parametrize("goal", [(2, 2), (4, 0)])
def test_draw_saves_the_picture_with_or_without_a_path(run, goal):
    Path("out.png").write_text("an earlier picture")
    run(f"yard.png --from 0,0 --to {goal[0]},{goal[1]} --draw out.png")
    grid = load_mask("yard.png")
    with Image.open("out.png") as picture:
        assert picture.tobytes() == draw(grid, grid.find_path((0, 0), goal)).tobytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("yard.png --from 0,0", "required: --to"),
        ("yard.png --from 0.5,0 --to 0,0", "--from: expected whole numbers"),
        (
            "yard.png --from 0,0 --to 2,4",
            "--to 2,4 is outside yard.png, whose cells run from 0,0 to 4,2",
        ),
        ("yard.png --from -1,0 --to 0,0", "--from -1,0 is outside"),
        ("absent.png {cells} --draw yard.png", "absent.png cannot be read"),
        (". {cells}", "not a regular file"),
        ("yard.png {cells} --walkable lite", "not 'lite'"),
        ("yard.png {cells} --walkable 0,0,300", "not 300"),
        ("yard.map {cells} --walkable dark", "are for images"),
        ("yard.png {cells} --draw yard.map", "must end in .png"),
        ("yard.png {cells} --draw absent/out.png", "absent/out.png cannot be written"),
        ("yard.png {cells} --draw ./yard.png", "would overwrite the map"),
        ("yard.png {cells} --draw link.png", "would overwrite the map"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(run, arguments, message):
    os.link("yard.png", "link.png")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    code, output, errors = run(arguments.format(cells="--from 0,0 --to 2,2"))
    assert (code, output, errors.count("\n")) == (2, "", 1)
    assert message in errors.replace(os.sep, "/")
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_as_a_module():
    command = [sys.executable, "-m", "fastmove", "path", "yard.map", "--from=0,0", "--to=4,0"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout.startswith("No path")


def test_short_output_to_a_closed_pipe_ends_quietly(monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert main(["info", "yard.map"]) == 141


def test_a_name_that_the_output_cannot_encode_is_escaped(monkeypatch):
    layer = {"type": "tilelayer", "name": "壁", "width": 1, "height": 1, "data": [0]}
    sizes = {"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8}
    level = {**sizes, "orientation": "orthogonal", "layers": [layer], "tilesets": []}
    Path("level.tmj").write_text(json.dumps(level))
    with open("out.txt", "w", encoding="cp1252") as output:
        monkeypatch.setattr(sys, "stdout", output)
        assert main(["info", "level.tmj"]) == 0
    assert r"Layer '\u58c1'" in Path("out.txt").read_text()


@pytest.mark.parametrize("code", ["\x1b[2J", "\n  ", "\r", "\x9b", "\u2028", "\u202e"])
@pytest.mark.parametrize(
    "command",
    [
        ["info", "level.tmj"],
        ["info", "lacking.tmj", "--solid", "1"],
        ["info", "level.tmj", "--solid", "99"],
        ["info", "wall{}s.png"],
        ["info", "level.tmj", "wall{}s"],
        ["path", "level.tmj", "--from", "0,0", "--to", "0,0"],
        ["path", "yard.map", "--from", "0,0", "--to", "0,0", "--draw", "wall{}s"],
    ],
    ids=" ".join,
)
def test_control_codes_and_line_breaks_are_shown_escaped(capsys, command, code):
    name = f"wall{code}s"
    layer = tiled.tiles([1, 0, 0, 0, 0, 0], name=f"stone wall {name}")
    Path("level.tmj").write_text(json.dumps(tiled.json_map(layer)))
    lacking = tiled.json_map(tiled.tiles(), tilesets=[{"firstgid": 1, "source": name}])
    Path("lacking.tmj").write_text(json.dumps(lacking))
    main([word.format(code) for word in command])
    printed = "".join(capsys.readouterr())
    assert repr(name)[1:-1] in printed
    assert printed.replace("\n", "").isprintable()
    assert name not in printed


def test_smooth(run):
    expected = "Route from 0.5,0.5 to 2.5,2.5: 2 segments, length 3.16\n"
    assert run("yard.png --from 0,0 --to 2,2 --smooth --draw out.png") == (0, expected, "")
    code, output, _ = run("yard.png --from 0,0 --to 4,0 --smooth --nearest --json")
    result = json.loads(output)
    assert (code, result["status"]) == (0, "nearest")
    assert result["points"][-1] == pytest.approx([3, 0.5], abs=1e-3)
    assert run("yard.png --from 1,1 --to 0,0 --smooth --nearest")[0] == 1


def run_on_text(tmp_path, text, *options):
    file = tmp_path / "art.txt"
    file.write_text(text)
    return main(["path", str(file), "--from", "0,0", "--to", "3,2", *options])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("  ##\n    \n##  \n", []),
        ("  ..##  \n\n  ....\n  ##..\n", []),
        ("S...\n....\n...G\n", ["--solid", ""]),
    ],
)
def test_spaces_in_a_text_are_floor_or_margin(tmp_path, capsys, text, options):
    assert run_on_text(tmp_path, text, *options) == 0
    assert "3 steps" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "art.txt is 0x0"),
        (". . # #\n. . . .\n# # . .\n", "' ' between its cells"),
        (".,.,#,#\n.,.,.,.\n#,#,.,.\n", "',' between its cells"),
        ("..\t#\n....\n##..\n", "line 1: unknown character"),
        ("..XX\n....\nXX..\n", "has no '#', only '.X'"),
        ("\n\n..##\n...\n##..\n", "art.txt, line 4"),
        ("  ##\n##\n", "line 2: the row is 2 wide"),
    ],
)
def test_a_text_that_could_be_misread_is_refused(tmp_path, capsys, text, cause):
    assert run_on_text(tmp_path, text) == 2
    assert cause in capsys.readouterr().err


CASTLE = str(Path(__file__).parents[1] / "docs/examples/castle.world")


def test_a_path_across_a_world(run):
    Path("a.tmj").write_text(json.dumps(tiled.json_map(tiled.tiles([0] * 5 + [1], name="walls"))))
    Path("b.tmj").write_text(Path("a.tmj").read_text())
    maps = [{"fileName": "a.tmj"}, {"fileName": "b.tmj", "x": 48}]
    Path("game.WORLD").write_text(json.dumps({"maps": maps}))
    assert run("game.WORLD --from 0,0 --to 5,0")[1] == "Path from 0,0 to 5,0: 5 steps, cost 5.00\n"
    assert "is on a wall" in run("game.WORLD --from 0,0 --to 5,1 --solid walls:1")[1]
    assert "is outside level 'b' of" in run("game.WORLD --level b --from 0,0 --to 5,0")[2]
    assert "has no level 'c'" in run("game.WORLD --level c --from 0,0 --to 5,0")[2]


def test_info_lists_the_maps_of_a_world(capsys):
    def info(*options):
        assert main(["info", CASTLE, *options]) == 0
        return capsys.readouterr().out.splitlines()

    listing = ["Levels: 2", "  'keep' at 0,0, 128x64 pixels", "  'cave' at 0,64, 256x112 pixels"]
    lines = info()
    assert (lines[:3], lines[3][:17], lines[4][:8]) == (listing, "Walls: not plain.", "  layer ")
    assert lines[-1].startswith("Choose them")
    assert "--solid Ground" in lines[-1]
    assert "--solid Walls" in lines[-1]
    assert info("--solid", "Walls") == [*listing, "Walls: 53 of 176 cells"]
    assert info("--level", "cave")[:5] == [*listing, "Level: 'cave'", "Size: 16x7 tiles of 16x16"]


def test_info_lists_the_levels_of_an_ldtk_project(capsys):
    project = ldtk.sample_project()
    project["levels"][1]["worldDepth"] = -1
    Path("game.ldtk").write_text(json.dumps(project))
    assert main(["info", "game.ldtk"]) == 0
    assert "'Empty' at 96,-32, 48x32 pixels, depth -1\nLevel: 'Cave'\n" in capsys.readouterr().out
    del project["levels"][1]["pxWid"]
    Path("game.ldtk").write_text(json.dumps(project))
    assert main(["info", "game.ldtk"]) == 0
    assert "level 'Empty': pxWid is missing\nLevel: 'Cave'\n" in capsys.readouterr().out


def test_a_cell_outside_an_ldtk_level_names_the_level(run):
    Path("game.ldtk").write_text(json.dumps(ldtk.sample_project()))
    errors = run("game.ldtk --solid Ground --from 0,0 --to 9,0")[2]
    assert "--to 9,0 is outside level 'Cave' of game.ldtk" in errors
    assert "--level NAME" in errors
