"""Imports point one way."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src" / "fastmove"
LAYERS = {
    "_base": 0,
    "paths": 1,
    "collision": 2,
    "characters": 3,
    "crowd": 3,
    "fleet": 3,
    "formation": 3,
    "levels": 3,
    "drawing": 4,
    "cli": 5,
    "__init__": 6,
    "__main__": 6,
}
IMPORT = re.compile(
    r"^\s*(?:from (fastmove[\w.]*) c?import (\([^)]*|.*)|c?import (fastmove.*))", re.M
)


def import_graph():
    texts = {}
    for file in SOURCE.rglob("*.p[yx]*"):
        if file.suffix in (".py", ".pyx", ".pxd"):
            module = ".".join(file.relative_to(SOURCE).with_suffix("").parts)
            texts[module] = texts.get(module, "") + file.read_text(encoding="utf-8")

    def resolve(package, name):
        stem = package.removeprefix("fastmove").strip(".")
        guesses = (f"{stem}.{name}", stem, f"{stem}.__init__")
        return next(guess.strip(".") for guess in guesses if guess.strip(".") in texts)

    return {
        module: {
            resolve(package or whole, name)
            for package, names, whole in IMPORT.findall(text)
            for name in re.findall(r"\w+", names) or [""]
        }
        for module, text in texts.items()
    }


def test_a_package_imports_only_from_lower_layers():
    pairs = {
        (module.split(".")[0], target.split(".")[0])
        for module, targets in import_graph().items()
        for target in targets
    }
    assert ("levels", "paths") in pairs
    assert [
        pair for pair in pairs if pair[0] != pair[1] and LAYERS[pair[0]] <= LAYERS[pair[1]]
    ] == []


def test_paths_has_layers_of_its_own():
    layers = ["map", "search", "hierarchy", "_navmap", "fields", "routes", "grid"]
    pairs = {
        (layers.index(source[1]), layers.index(target[1]))
        for module, targets in import_graph().items()
        for source in [module.split(".")]
        for target in (name.split(".") for name in targets)
        if source[0] == target[0] == "paths" and {source[1], target[1]} <= set(layers)
    }
    assert (1, 0) in pairs
    assert [pair for pair in pairs if pair[0] < pair[1]] == []


def test_a_crowds_planning_knows_nothing_of_its_steering():
    graph = import_graph()
    planning = [module for module in graph if module.startswith("crowd.planning.")]
    assert planning
    assert [name for module in planning for name in graph[module] if ".steering." in name] == []


def test_heroes_know_nothing_of_their_navigation():
    users = {
        module
        for module, targets in import_graph().items()
        if any(name.startswith("characters.navigation.") for name in targets)
    }
    assert (
        {name for name in users if name.split(".")[0] == "characters"}
        == {name for name in users if name.startswith("characters.navigation.")}
        != set()
    )


def test_only_modules_that_python_imports_have_stubs():
    texts = [file.read_text(encoding="utf-8") for file in SOURCE.rglob("*.py")]
    texts += [file.read_text(encoding="utf-8") for file in SOURCE.rglob("*.pyi")]
    imports = " ".join(" ".join(match) for text in texts for match in IMPORT.findall(text))
    stubs = [stub.stem for stub in SOURCE.rglob("*.pyi")]
    assert "_navmap" in stubs
    assert [stub for stub in stubs if not re.search(rf"\b{stub}\b", imports)] == []


def test_no_module_imports_itself_through_others():
    order = list(TopologicalSorter(import_graph()).static_order())
    assert order.index("paths.map._bitgrid") < order.index("paths.grid")
