"""Writes api.md from the public signatures and docstrings."""

import ast
import inspect
import re
from pathlib import Path

import fastmove as fm

PAGE = Path(__file__).with_name("api.md")
SOURCE = Path(__file__).parents[1] / "src" / "fastmove"
TOPICS = {
    "paths": "[Pathfinding](pathfinding.md)",
    "collision": "[Collision](collision.md)",
    "characters": "[Characters](characters.md)",
    "groups": "[Groups](groups.md)",
    "levels": "[Maps](maps.md) and [levels](levels.md)",
    "draw": "[Drawing](maps.md#drawing)",
}
MADE_BY_THE_LIBRARY = {"Area", "Bodies", "Body", "FlowField", "Level", "Route"}
DEFAULTS = {"NO_BOX": "(0, 0)", "_DEFAULT_GAIT": "Gait()", "_DEFAULT_TUNING": "PlatformerTuning()"}
HEADER = """# API reference

Everything that `import fastmove as fm` gives. The linked pages explain and show it. This page is
written by `build_api.py`.
"""


def definitions():
    """(topic, name, syntax tree) of each public name."""
    wanted = dict.fromkeys(fm.__all__)
    for file in sorted([*SOURCE.rglob("*.py"), *SOURCE.rglob("*.pyi")]):
        topic = file.relative_to(SOURCE).with_suffix("").parts[0]
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            name = node.targets[0].id if is_constant(node) else getattr(node, "name", None)
            if name in wanted and topic in TOPICS:
                wanted[name] = topic, name, node
    return wanted.values()


def is_constant(node):
    return isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)


def parameters(function):
    arguments = function.args
    for argument in (
        arguments.args + arguments.kwonlyargs + [arguments.vararg] * bool(arguments.vararg)
    ):
        argument.annotation = None
    arguments.args = [each for each in arguments.args if each.arg not in ("self", "cls")]
    text = ast.unparse(arguments)
    return re.sub(r"\w+", lambda word: DEFAULTS.get(word[0], word[0]), text)


def summary(thing):
    return " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())


def members(node, runtime):
    """The names that are read, and (call, summary) for the methods."""
    attributes, methods = [], {}
    for member in node.body:
        if isinstance(member, ast.AnnAssign) or is_constant(member):
            attributes.append(
                member.target.id if hasattr(member, "target") else member.targets[0].id
            )
        elif isinstance(member, ast.FunctionDef) and not member.name.startswith("_"):
            if member.decorator_list:
                attributes.append(member.name)
            else:
                methods[f"{member.name}({parameters(member)})"] = summary(
                    getattr(runtime, member.name)
                )
    return [name for name in dict.fromkeys(attributes) if not name.startswith("_")], methods


def describe(name, node):
    runtime = getattr(fm, name)
    if is_constant(node):
        return f"`{name}` is `{runtime!r}`.\n"
    if isinstance(node, ast.FunctionDef):
        return f"### `{name}({parameters(node)})`\n\n{summary(runtime)}\n"
    makers = [each for each in node.body if getattr(each, "name", "") == "__init__"]
    call = f"({parameters(makers[0])})" if makers and name not in MADE_BY_THE_LIBRARY else ""
    attributes, methods = members(node, runtime)
    lines = [f"### `{name}{call}`\n", f"{summary(runtime)}\n" * bool(ast.get_docstring(node))]
    if attributes:
        lines.append(f"Attributes: {', '.join(f'`{each}`' for each in attributes)}.\n")
    lines += [f"- `{call}`{f': {text}' if text else ''}" for call, text in methods.items()]
    return "\n".join(filter(None, lines)).rstrip() + "\n"


def page():
    found = sorted(definitions(), key=lambda entry: entry[1])
    sections = [HEADER]
    for topic, title in TOPICS.items():
        sections.append(f"## {title}\n")
        sections += [describe(name, node) for where, name, node in found if where == topic]
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
