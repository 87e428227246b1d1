"""The manual's examples run, and the API reference is current and complete.

A page's examples run in order, in one namespace. A whole program runs alone, in a test of its own.
"""

import copy
import inspect
import itertools
import re
import shutil
from collections import Counter
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import fastmove as fm
from docs import build_api

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.M | re.S)
PROGRAM = re.compile(r"import pygame|from dask")
CODE_BLOCK = re.compile(r"^```.*?^```", re.M | re.S)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def run(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)

    def run(page, *, program=False):
        text, namespace = text_of(page), {"__name__": "__main__"}
        for example in EXAMPLE.finditer(text):
            if bool(PROGRAM.match(example[1])) == program:
                padding = "\n" * text.count("\n", 0, example.start(1))  # for true line numbers
                exec(compile(padding + example[1], page, "exec"), namespace)
        return namespace

    return run


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda page: page.name
)
def test_examples(run, page):
    assert "fm" in run(page)


def test_the_gymnasium_environment_can_be_won(run):
    page = run(ROOT / "docs" / "learning.md")
    runners = page["gym"].wrappers.vector.RecordEpisodeStatistics(page["Runners"](50))
    seen, _ = runners.reset(seed=0)
    random, returns = np.random.default_rng(0), []
    for step in range(1000):
        if step % 15 == 0:
            actions = np.column_stack([np.full(50, 2), random.integers(2, size=50)])
        seen, _, terminated, _, info = runners.step(actions)
        assert seen in runners.observation_space
        returns += info["episode"]["r"][terminated].tolist() if terminated.any() else []
    to_finish = (page["FINISH"] - page["START"][0]) / 32
    assert min(returns) < to_finish / 2, "some fall into the first pit"
    assert max(returns) == pytest.approx(to_finish, abs=0.2)


def test_rollback_ends_as_if_no_input_had_been_late(run):
    page, random = run(ROOT / "docs" / "rewind.md"), np.random.default_rng(0)
    keys = [{"move": move, "jump_held": jump} for move in (-1, 0, 1) for jump in (False, True)]
    inputs = random.choice(keys, (40, 2)).repeat(5, axis=0)
    heroes = page["hero"], page["rival"]
    twins, game = copy.deepcopy(heroes), page["Rollback"](*heroes)
    for step in range(len(inputs) + 8):
        if step < len(inputs):
            game.advance(inputs[step, 0])
            for twin, pressed in zip(twins, inputs[step], strict=True):
                twin.update(1 / 60, **pressed)
        if step >= 8:
            game.receive(step - 8, inputs[step - 8, 1])
    assert [hero.body.position for hero in heroes] == [twin.body.position for twin in twins]
    assert game.history == {}

    checksum = page["checksum"]
    assert checksum(heroes) == checksum(twins)
    assert checksum(heroes, [0, 1]) != checksum(twins, [1, 0])
    twins[1].body.vx += 2**-20
    assert checksum(heroes) != checksum(twins)


def test_a_dask_cluster_gives_the_distances_of_one_call(run):
    page = run(ROOT / "docs" / "saving.md", program=True)
    assert np.array_equal(page["table"], page["grid"].distances(page["towns"]))


def test_the_pygame_game_can_be_played(run, monkeypatch):
    pygame = pytest.importorskip("pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    frames = itertools.count()

    class Player:
        """In place of the frame clock: holds right for six seconds, then closes the window."""

        def tick(self, _):
            if (frame := next(frames)) in (0, 300):
                kind = pygame.QUIT if frame else pygame.KEYDOWN
                pygame.event.post(pygame.event.Event(kind, key=pygame.K_RIGHT))
            return 20

    monkeypatch.setattr(pygame.time, "Clock", Player)
    game = run(ROOT / "docs" / "characters.md", program=True)
    assert (game["coins"], game["hero"].body.feet) == (3, (629, 224))


def prose_of(page):
    return CODE_BLOCK.sub("", text_of(page))


def anchors_of(page):
    """The anchors that GitHub gives to a page's headings. It numbers those that repeat."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    titles = [re.sub(r"\]\(.*?\)", "", heading).lower() for heading in headings]
    counts = Counter(re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles)
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)", prose_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_a_link_to_a_missing_file_or_heading_is_broken(tmp_path):
    page = tmp_path / "page.md"
    good = ["page.md", "#top-down-fmdraw", "page.md#maps", "#maps-1"]
    bad = ["gone.md", "page.md#gone", "#maps-2", "#comment"]
    headings = "# Top-down: `fm.draw`\n## [Maps](page.md)\n## Maps\n```sh\n# comment\n```\n"
    page.write_text(headings + " ".join(f"[text]({link})" for link in good + bad))
    assert broken_links(page) == bad


def test_the_api_reference_is_current():
    is_current = build_api.page() == text_of(build_api.PAGE)
    assert is_current, "run docs/build_api.py"


PUBLIC = build_api.public_objects()
CLASSES = {name: thing for name, thing in PUBLIC.items() if thing.is_class}
MEMBERS = {
    f"{name}.{member.name}": member
    for name, cls in CLASSES.items()
    for member in build_api.members(cls).values()
}
CALLS = {name: thing for name, thing in (PUBLIC | MEMBERS).items() if not thing.is_attribute}


def documented(thing, *kinds):
    return [each.name.lstrip("*") for each in build_api.entries(thing, *kinds) if each.description]


def test_the_api_reference_shows_the_public_tile():
    assert "### `Tile(layer, cell, tile)`" in build_api.page()


@pytest.mark.parametrize("name", CALLS)
def test_a_call_documents_its_parameters_and_result(name):
    call = CALLS[name]
    assert call.docstring
    is_record = call.is_class and build_api.is_record(call)
    described = documented(call, "attributes" if is_record else "parameters")
    assert described == [each.name for each in build_api.parameters(call)]
    has_result = call.is_function and str(call.returns) not in ("None", "NoReturn")
    assert len(documented(call, "returns", "yields")) == has_result


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_documents_its_attributes(name):
    cls = CLASSES[name]
    described = documented(cls, "attributes", "parameters")
    assert [
        member.name
        for member in build_api.members(cls).values()
        if member.is_attribute
        and not member.docstring
        and ("property" in member.labels or member.name not in described)
    ] == []


@pytest.mark.parametrize(
    "name", [name for name, cls in CLASSES.items() if cls.filepath.suffix == ".pyi"]
)
def test_a_stub_has_the_docstrings_of_its_compiled_class(name):
    stub, compiled = CLASSES[name], attrgetter(name)(fm)
    members = build_api.members(stub)
    assert {each for each in vars(compiled) if not each.startswith("_")} <= set(members)
    pairs = {name: (stub, compiled)}
    pairs |= {key: (member, getattr(compiled, key)) for key, member in members.items()}
    in_stub = {key: each.docstring and each.docstring.value for key, (each, _) in pairs.items()}
    at_run_time = {key: inspect.getdoc(each) for key, (_, each) in pairs.items()}
    assert in_stub == {key: text and text.rstrip() for key, text in at_run_time.items()}
