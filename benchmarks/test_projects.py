"""Whole projects: loading against parsing the file, and moving in all levels against in one."""

import json
import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import fastmove as fm
from benchmarks.report import Table, Target, duration, ratio

SAMPLES = "levels/ldtk/app/extraFiles/samples"
PROJECTS = ["WorldMap_Free_layout", "Typical_2D_platformer_example", "Typical_TopDown_example"]
LOADING = "load_project", "json.loads"
STEPPING = "all levels", "one level"
BODIES, STEPS, DT = 200, 30, 1 / 60


def path_of(subject):
    if not os.environ.get("FASTMOVE_DATA"):
        pytest.skip("FASTMOVE_DATA is not set")
    return Path(os.environ["FASTMOVE_DATA"], SAMPLES, f"{subject}.ldtk")


@pytest.mark.parametrize("subject", PROJECTS)
def test_parsing(measure, subject):
    parsed = measure(subject, "json.loads", partial(json.loads, path_of(subject).read_bytes()))
    assert len(parsed["levels"]) > 1


@pytest.mark.parametrize("subject", PROJECTS)
def test_loading(measure, figures, subject):
    path = path_of(subject)
    project = measure(subject, "load_project", partial(fm.load_project, path))
    assert list(project) == [each["identifier"] for each in json.loads(path.read_bytes())["levels"]]
    for name in project:
        assert project[name].sprites() == fm.load_level(path, name=name).sprites()
    figures[subject, "levels"] = len(project)


def add_bodies(world, starts, velocities):
    bodies = [world.add_body(start, 6, floating=True) for start in starts.tolist()]
    for body, velocity in zip(bodies, velocities.tolist(), strict=True):
        body.velocity = velocity
    return bodies


def play(bodies):
    for _ in range(STEPS):
        for body in bodies:
            body.move_and_slide(DT)
    return bodies


@pytest.mark.parametrize("scope", STEPPING)
@pytest.mark.parametrize("subject", PROJECTS)
def test_stepping(measure, subject, scope):
    project, solid = fm.load_project(path_of(subject)), fm.Select(layer="Collisions", ids=1)
    ground = [name for name in project if project.depth_of(name) == 0]
    name = max(ground, key=lambda name: np.prod(project[name].size))
    level, corner = project[name], np.array(project.rect_of(name)[:2])
    # Bodies start too far from the level's edges to leave it, so both worlds give one answer.
    grid, random = level.grid(solid=solid), np.random.default_rng(0)
    cells = random.choice(np.argwhere(grid.to_array().T[3:-3, 3:-3]) + 3, BODIES)
    starts, velocities = (cells + 0.5) * grid.cell_size, random.uniform(-80, 80, (BODIES, 2))
    source, shift = (project, corner) if scope == "all levels" else (level, 0)
    bodies = measure(
        subject,
        scope,
        play,
        setup=lambda: add_bodies(source.world(solid=solid), starts + shift, velocities),
        count=BODIES * STEPS,
    )
    expected = play(add_bodies(level.world(solid=solid), starts, velocities))
    ends = np.array([body.rect[:2] for body in bodies]) - shift
    np.testing.assert_allclose(ends, [body.rect[:2] for body in expected], atol=1e-4)


def report(figures):
    def over(subject, names):
        return figures[subject, names[0]] / figures[subject, names[1]]

    def row(subject):
        cells = [f"{subject} ({figures[subject, 'levels']})"]
        for names in LOADING, STEPPING:
            cells += duration(figures[subject, names[0]]), ratio(over(subject, names))
        return cells

    yield Table(
        "Whole projects",
        [
            "LDtk sample (levels)",
            "`load_project`",
            "Over `json.loads`",
            "A step",
            "Over one level's",
        ],
        [*map(row, figures.subjects("load_project"))],
        "A step is one body's `move_and_slide` in the largest level, in the whole project's world.",
    )
    for title, names, most in (
        ("Loading every level, over one `json.loads`", LOADING, 3),
        ("A body's step in a project's world, over that in one level", STEPPING, 1.2),
    ):
        yield Target(title, [over(subject, names) for subject in PROJECTS], at_most=most)
