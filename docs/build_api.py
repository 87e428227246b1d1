"""Writes api.md from the public signatures and docstrings."""

import ast
import dataclasses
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


def declarations():
    """(topic, syntax tree) of every top-level statement."""
    for file in sorted([*SOURCE.rglob("*.py"), *SOURCE.rglob("*.pyi")]):
        topic = file.relative_to(SOURCE).with_suffix("").parts[0]
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            yield topic, node


def definitions():
    """(topic, name, syntax tree) of each public name."""
    wanted = dict.fromkeys(fm.__all__)
    for topic, node in declarations():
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


def class_bodies(runtime):
    """The statements of a class and of its bases in fastmove."""
    classes = {node.name: node for _, node in declarations() if isinstance(node, ast.ClassDef)}
    bases = [base for base in runtime.__mro__ if base.__module__.startswith("fastmove")]
    return [statement for base in bases for statement in classes[base.__name__].body]


def members(runtime):
    """The names that are read, and (call, summary) for the methods."""
    attributes, methods = [], {}
    for member in class_bodies(runtime):
        if isinstance(member, ast.AnnAssign):
            attributes.append(member.target.id)
        elif is_constant(member):
            attributes.append(member.targets[0].id)
        elif isinstance(member, ast.FunctionDef):
            if member.name == "__init__":
                attributes += assigned_to_self(member)
            elif member.decorator_list:
                attributes.append(member.name)
            elif not member.name.startswith("_"):
                call = f"{member.name}({parameters(member)})"
                methods.setdefault(member.name, (call, summary(getattr(runtime, member.name))))
    public = [name for name in dict.fromkeys(attributes) if not name.startswith("_")]
    return public, methods.values()


def assigned_to_self(function):
    return [
        node.attr
        for node in ast.walk(function)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and ast.unparse(node.value) == "self"
    ]


def constructor(name, node, runtime):
    if name in MADE_BY_THE_LIBRARY:
        return ""
    if dataclasses.is_dataclass(runtime):
        fields = inspect.signature(runtime).parameters.values()
        return str(inspect.Signature([each.replace(annotation=each.empty) for each in fields]))
    makers = [each for each in node.body if getattr(each, "name", "") == "__init__"]
    return f"({parameters(makers[0])})" if makers else ""


def describe(name, node):
    runtime = getattr(fm, name)
    if is_constant(node):
        return f"`{name}` is `{runtime!r}`.\n"
    if isinstance(node, ast.FunctionDef):
        return f"### `{name}({parameters(node)})`\n\n{summary(runtime)}\n"
    attributes, methods = members(runtime)
    lines = [f"### `{name}{constructor(name, node, runtime)}`\n"]
    if ast.get_docstring(node):
        lines.append(f"{summary(runtime)}\n")
    if attributes:
        lines.append(f"Attributes: {', '.join(f'`{each}`' for each in attributes)}.\n")
    lines += [f"- `{call}`{f': {text}' if text else ''}" for call, text in methods]
    return "\n".join(lines).rstrip() + "\n"


def page():
    found = sorted(definitions(), key=lambda entry: entry[1])
    sections = [HEADER]
    for topic, title in TOPICS.items():
        sections.append(f"## {title}\n")
        sections += [describe(name, node) for where, name, node in found if where == topic]
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
