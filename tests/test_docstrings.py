"""The examples in docstrings run, and each main class and loader has one.

They are read from the source, since doctest's own search misses stubs and compiled modules. Each
runs by itself, with `fm` and `np` imported.
"""

import ast
import doctest
import inspect
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import fastmove as fm
from docs import build_api

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "fastmove"
DOCSTRING = re.compile(r'r?""".*?"""', re.S)
MAIN_NAMES = [
    *("Grid", "FlowField", "Fleet", "load_level", "load_project", "snapshot"),
    *("World", "TileLayer", "Body", "Sensor", "Projectiles"),
    *("Platformer", "Platformers", "TopDown", "Walker", "JumpMap", "Pilots"),
    *("Crowd", "Formation"),
]


def examples_under(folder):
    """A doctest for each docstring that has any examples."""
    found = []
    for file in sorted(folder.rglob("*")):
        if file.suffix not in (".py", ".pyi", ".pyx", ".pxd"):
            continue
        text = file.read_text(encoding="utf-8")
        for match in DOCSTRING.finditer(text):
            if ">>>" in match[0]:
                line, docstring = text.count("\n", 0, match.start()), ast.literal_eval(match[0])
                name = f"{file.relative_to(folder).as_posix()}:{line + 1}"
                parser, names = doctest.DocTestParser(), {"fm": fm, "np": np}
                found.append(parser.get_doctest(docstring, names, name, str(file), line))
    return found


def failures_of(example):
    """Doctest's report, which is empty if every line gave what the example shows."""
    report = []
    doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    return "".join(report)


EXAMPLES = examples_under(SOURCE)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_an_example_gives_what_it_shows(example, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    assert not (failures := failures_of(example)), failures


@pytest.mark.parametrize("name", MAIN_NAMES)
def test_a_main_name_has_an_example_that_is_run(name):
    lines = doctest.DocTestParser().get_examples(inspect.getdoc(getattr(fm, name)))
    assert any(line.want for line in lines), "it needs an example that shows a result"
    assert [line.source for line in lines] in [
        [line.source for line in example.examples] for example in EXAMPLES
    ]


def test_the_api_reference_shows_each_example_as_code():
    public = build_api.public_objects()
    assert [
        name
        for name in MAIN_NAMES
        if not any(block.startswith("```pycon\n>>> ") for block in build_api.body(public[name]))
    ] == []


@pytest.mark.parametrize("suffix", [".py", ".pyi", ".pyx"])
def test_a_wrong_example_fails(tmp_path, suffix):
    docstring = '"""A sum.\n\nExample:\n    >>> 1 + 1\n    {}\n"""\n'
    (tmp_path / f"module{suffix}").write_text(docstring.format(2) + docstring.format(3))
    right, wrong = map(failures_of, examples_under(tmp_path))
    assert right == ""
    assert f'module{suffix}", line 10' in wrong
