import itertools
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from fastmove import Fleet, Grid
from fastmove.cli import main, output
from fastmove.drawing.animation import as_gif
from fastmove.paths.picture import COLORS, GROUND, WALL

# A corridor with one pocket, and below it a corridor with none.
MAP = "type octile\nheight 4\nwidth 5\nmap\n.....\n@@.@@\n@@@@@\n.....\n"
SWAP = (0, 0, 4, 0), (4, 0, 0, 0)


def write(*trips, name="maps/yard.map", size=(5, 4)):
    rows = ["\t".join(map(str, (0, name, *size, *trip, 0))) for trip in trips]
    Path("yard.scen").write_text("\n".join(["version 1", "", *rows]))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("yard.map").write_text(MAP)
    write(*SWAP)


@pytest.fixture
def run(capsys):
    def run(options):
        return main(["plan", "yard.map", "yard.scen", *shlex.split(options)]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("work", ["10000", "1e4", "1E+04", "10_000", "10,000", "2.5e4"])
def test_a_plan(run, work):
    expected = "Plan for 2 agents: 6 turns, cost 11, 1.375 times the lower bound of 8\n"
    assert run(f"--agents 2 --refine {work}") == (0, expected, "")


def test_an_agent_that_starts_on_its_goal(run):
    write((0, 0, 0, 0))
    expected = "Plan for 1 agent: 0 turns, cost 0, 1.000 times the lower bound of 0\n"
    assert run("--agents 1 --draw out.gif") == (0, expected, "")


def test_json_has_four_way_moves(run):
    Path("yard.map").write_text(MAP.replace("@", "."))
    write((0, 0, 3, 3))
    result = json.loads(run("--agents 1 --json")[1])
    cells = np.array(result.pop("cells"))
    numbers = {"agents": 1, "turns": 6, "cost": 6, "lower_bound": 6, "ratio": 1}
    assert result == {"status": "found", "reason": None, **numbers}
    assert cells[[0, -1], 0].tolist() == [[0, 0], [3, 3]]
    assert (np.abs(np.diff(cells, axis=0)).sum(axis=2) == 1).all()


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        ((4, 3, 0, 3), "the agents cannot get past each other"),
        ((0, 0, 1, 3), "walls cut the goal 1,3 off from the start 0,0, on line 4 of the scenario"),
    ],
)
def test_no_plan_says_why(run, second, reason):
    write((0, 3, 4, 3), second)
    assert run("--agents 2 --draw out.gif") == (1, f"No plan: {reason}\n", "")
    with Image.open("out.gif") as picture:
        assert picture.n_frames == 1
    result = json.loads(run("--agents 2 --json")[1])
    assert (result["reason"], result["cost"], result["cells"]) == (reason, None, [])


def refusal(result):
    code, printed, error = result
    assert (code, printed, error.count("\n")) == (2, "", 1)
    return error


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ((0, 0, 1, 0), "line 4: the start 0,0 is also the start on line 3"),
        ((1, 0, 4, 0), "line 4: the goal 4,0 is also the goal on line 3"),
        ((0, 1, 1, 0), "line 4: the start 0,1 is on a wall of yard.map\n"),
        ((1, 0, 0, 1), "line 4: the goal 0,1 is on a wall of yard.map\n"),
    ],
)
def test_a_bad_row_is_refused_only_if_it_is_used(run, second, message):
    write(SWAP[0], second)
    assert f"yard.scen, {message}" in refusal(run("--agents 2"))
    assert run("--agents 1")[0] == 0


def test_a_scenario_for_another_map(run):
    write(*SWAP, size=(9, 9))
    assert "line 3: its map is 9x9, but yard.map is 5x4" in refusal(run("--agents 1"))
    write(SWAP[0], (0, 1, 1, 0), name="maze.map")
    assert "the row is for the map 'maze.map'" in refusal(run("--agents 1"))
    write(*SWAP, name="renamed.map")
    assert run("--agents 2")[0] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--agents 3", "--agents 3 is too many: yard.scen has 2 rows"),
        ("--agents 0", "from 1 to"),
        *(
            (f"--agents 2 --refine {work}", f"not '{work}'")
            for work in ("-1", "1.000", "1,5", "1.25e1", "1e99", "nan", "lots")
        ),
        ("--agents 2 --draw out.png", "must end in .gif"),
        ("--agents 2 --draw nowhere/out.gif", "there is no folder nowhere"),
    ],
)
def test_bad_options(run, options, message):
    assert message in refusal(run(options))


@pytest.mark.parametrize(("file", "role"), [("yard.map", "map"), ("yard.scen", "scenario")])
def test_an_input_is_never_overwritten(run, file, role):
    os.link(file, "out.gif")
    assert f"would overwrite the {role}" in refusal(run("--agents 2 --draw out.gif"))


@pytest.mark.parametrize(("is_terminal", "tick"), [(True, 1), (True, 0), (False, 1)])
def test_progress_shows_only_in_a_long_run_on_a_terminal(run, monkeypatch, is_terminal, tick):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(output.time, "monotonic", itertools.count(step=tick).__next__)
    error = run("--agents 2 --draw out.gif")[2]
    if is_terminal and tick:
        assert "\rsearch 0%" in error
        assert "\rdraw 0%" in error
        assert error.split("\r")[-2].isspace()
    else:
        assert error == ""


def test_a_reader_that_stops_early_gets_no_traceback():
    Path("yard.map").write_text("height 1\nwidth 9000\nmap\n" + "." * 9000)
    write((0, 0, 8999, 0), size=(9000, 1))
    command = [sys.executable, "-m", "fastmove", "plan", "yard.map", "yard.scen", "--agents=1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "--json"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("file", ["yard.map", "yard.scen"])
def test_an_empty_file(run, file):
    Path(file).write_text("\n")
    assert f"{file} is empty" in refusal(run("--agents 1"))


def test_files_in_the_wrong_order(capsys):
    code = main(["plan", "yard.scen", "yard.map", "--agents=1"])
    assert "name the map first" in refusal((code, *capsys.readouterr()))


def test_ctrl_c(run, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Fleet, "plan", interrupt)
    assert run("--agents 2 --draw out.gif") == (130, "", "fastmove: interrupted\n")
    assert not Path("out.gif").exists()


def test_the_animation_shows_every_turn_of_a_short_plan(run):
    cells = json.loads(run("--agents 2 --json --draw out.gif")[1])["cells"]
    with Image.open("out.gif") as picture:
        assert picture.n_frames == 4 * (len(cells) - 1) + 1
        for turn, agents in enumerate(cells):
            picture.seek(4 * turn)
            centers = np.array(picture.convert("RGB"))[16::32, 16::32]
            is_agent = (centers != GROUND).any(axis=2) & (centers != WALL).any(axis=2)
            assert sorted(np.argwhere(is_agent.T).tolist()) == sorted(agents)
            at_full_color = [tuple(centers[y, x]) in COLORS for x, y in agents]
            assert at_full_color == [agents[0] != [4, 0], agents[1] != [0, 0]]


@pytest.mark.parametrize("width", [900, 3000])
def test_a_long_animation_skips_turns_and_keeps_the_last(width):
    cells = np.array([[(x, 0)] for x in range(width)])
    Path("out.gif").write_bytes(as_gif(Grid(np.ones((1, width), bool)), cells, cells[-1], float))
    with Image.open("out.gif") as picture:
        assert 200 < picture.n_frames <= 400
        picture.seek(picture.n_frames - 1)
        changed = (np.array(picture.convert("RGB"))[0] != GROUND).any(axis=1)
        assert np.flatnonzero(changed).tolist() == [picture.width - 2, picture.width - 1]
