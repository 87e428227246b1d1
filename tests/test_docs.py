"""Every Python example in the manual runs: a page's blocks in order, in one namespace."""

import itertools
import re
import runpy
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.M | re.S)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def run(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)

    def run(page, *, games):
        text, namespace = text_of(page), {"__name__": "__main__"}
        for example in EXAMPLE.finditer(text):
            if example[1].startswith("import pygame") == games:
                padding = "\n" * text.count("\n", 0, example.start(1))  # for true line numbers
                exec(compile(padding + example[1], page, "exec"), namespace)
        return namespace

    return run


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda page: page.name
)
def test_examples(run, page):
    assert "fm" in run(page, games=False)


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
    game = run(ROOT / "docs" / "characters.md", games=True)
    assert (game["coins"], game["hero"].body.feet) == (3, (629, 224))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", EXAMPLE.sub("", text_of(page)))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_reference_is_current():
    builder = runpy.run_path(str(ROOT / "docs" / "build_api.py"))
    assert builder["page"]() == text_of(builder["PAGE"]), "run docs/build_api.py"
