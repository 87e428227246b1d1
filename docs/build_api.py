"""Writes api.md from the public signatures and their Google-style docstrings."""

import re
from pathlib import Path

import griffe

PAGE = Path(__file__).with_name("api.md")
SOURCE = Path(__file__).parents[1] / "src"
TOPICS = {
    "[Pathfinding](pathfinding.md)": ["paths"],
    "[Collision](collision.md)": ["collision"],
    "[Characters](characters.md)": ["characters"],
    "[Rewind](rewind.md)": ["_base"],
    "[Groups](groups.md)": ["crowd", "formation"],
    "[Fleets](fleets.md)": ["fleet"],
    "[Maps](maps.md) and [levels](levels.md)": ["levels"],
    "[Drawing](maps.md#drawing)": ["drawing"],
}
# Games get these from other calls, and their constructors are private.
MADE_BY_THE_LIBRARY = {
    *("Area", "FlowField", "JumpRoute", "Path", "Plan", "Route"),
    *("Bodies", "Body", "Platform", "Snapshot", "Static"),
    *("Level", "LevelLayer", "LevelObject", "Project", "Sprite"),
}
HEADER = """# API reference

Everything that `import fastmove as fm` gives. The linked pages explain and show it. `build_api.py`
writes this page from the docstrings, which `help()` and editors also show. The examples also use
`import numpy as np`.

Besides the errors that each call lists, any argument of the wrong type raises `TypeError`, and a
pair or a rect of the wrong length raises `ValueError`.
"""
STARS = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}


def public_objects():
    """Each public name, as written after `fm.`, with its definition in the source or a stub."""
    package = griffe.load("fastmove", search_paths=[SOURCE], allow_inspection=False)
    found = {name: package[name].final_target for name in package.exports}
    levels = package["levels"]
    extra = [name for name in levels.exports if name not in found]
    return found | {f"levels.{name}": levels[name].final_target for name in extra}


def members(cls):
    """A class's public members, its own and then those it inherits."""
    found = {}
    for owner in cls, *cls.mro():
        for name, member in owner.members.items():
            if not name.startswith("_"):
                found.setdefault(name, member)
    return found


def record_of(cls):
    """The named tuple that a class is or extends, or None."""
    return next((each for each in (cls, *cls.mro()) if "NamedTuple" in map(str, each.bases)), None)


def is_record(cls):
    return record_of(cls) is not None


def parameters(thing):
    """What a caller passes to a function, a method or a class."""
    if thing.is_class and is_record(thing):
        fields = [
            each
            for each in record_of(thing).members.values()
            if each.is_attribute and each.annotation
        ]
        return [
            griffe.Parameter(each.name, annotation=each.annotation, default=each.value)
            for each in fields
        ]
    if thing.is_class and thing.name in MADE_BY_THE_LIBRARY:
        return []
    return [each for each in thing.parameters if each.name not in ("self", "cls")]


def sections(thing):
    """The parts of a docstring."""
    if not thing.docstring:
        return []
    return thing.docstring.parse("google", warnings=False, returns_multiple_items=False)


def entries(thing, *kinds):
    """The items of a docstring's sections of some kinds, such as "parameters"."""
    return [item for part in sections(thing) if part.kind.value in kinds for item in part.value]


def default(parameter, module):
    """A default as source text, with a private constant replaced by its value."""
    text = str(parameter.default)
    if re.fullmatch(r"_[A-Z_]+|NO_BOX|DEFAULT_TUNING|USUAL_EFFORT", text):
        return str(module[text].value)
    return text


def signature(thing):
    words, starred = [], False
    for each in parameters(thing):
        if each.kind in STARS:
            words.append(STARS[each.kind] + each.name)
            starred = True
            continue
        if each.kind is griffe.ParameterKind.keyword_only and not starred:
            words.append("*")
            starred = True
        optional = each.default is not None
        words.append(f"{each.name}={default(each, thing.module)}" if optional else each.name)
    return f"({', '.join(words)})"


def bullet(name, annotation, description):
    label = " ".join(filter(None, [name and f"`{name}`", annotation and f"(`{annotation}`)"]))
    return "- " + ": ".join(filter(None, [label, " ".join(description.split())]))


def listing(title, bullets):
    return [f"{title}:", "\n".join(bullets)] if bullets else []


def attributes(cls):
    """Bullets for a class's fields and properties. A field that is an argument is listed there."""
    described = {each.name: each.description for each in entries(cls, "attributes")}
    arguments = {each.name for each in entries(cls, "parameters")}
    found = {name: each for name, each in members(cls).items() if each.is_attribute}
    texts = {name: each.docstring.value for name, each in found.items() if each.docstring}
    return [
        bullet(name, found[name].annotation if name in found else None, text)
        for name in found | described
        if (text := described.get(name) or texts.get(name, "")) or name not in arguments
    ]


def body(thing):
    """The paragraphs and lists that describe a function, a method or a class."""
    blocks = []
    for part in sections(thing):
        if part.kind.value == "text":
            blocks.append(part.value)
        elif part.kind.value == "admonition" and part.title == "Example":
            blocks.append(f"```pycon\n{part.value.description}\n```")
        elif part.kind.value == "admonition":
            blocks.append(f"{part.title}: {part.value.description}")
    types = {each.name: each.annotation for each in parameters(thing)}
    blocks += listing(
        "Parameters",
        [
            bullet(each.name, types.get(each.name.lstrip("*")), each.description)
            for each in entries(thing, "parameters")
        ],
    )
    for kind in "returns", "yields":
        for each in entries(thing, kind):
            text = " ".join(f"{each.name}: {each.description}".removeprefix(": ").split())
            blocks.append(f"{kind.title()} (`{thing.returns}`): {text}")
    raised = [bullet(each.annotation, None, each.description) for each in entries(thing, "raises")]
    return blocks + listing("Raises", raised)


def describe(name, thing):
    if thing.is_attribute:
        text = f" {thing.docstring.value}" if thing.docstring else ""
        return [f"### `{name}`", f"The constant `{thing.value}`.{text}"]
    if thing.is_function:
        return [f"### `{name}{signature(thing)}`", *body(thing)]
    is_called = thing.name not in MADE_BY_THE_LIBRARY and (
        is_record(thing) or "__init__" in thing.all_members
    )
    blocks = [f"### `{name}{signature(thing) if is_called else ''}`", *body(thing)]
    blocks += listing("Attributes", attributes(thing))
    for member in members(thing).values():
        if member.is_function:
            blocks += [f"#### `{name}.{member.name}{signature(member)}`", *body(member)]
    return blocks


def page():
    titles = {package: title for title, packages in TOPICS.items() for package in packages}
    topics = {title: [f"## {title}"] for title in TOPICS}
    for name, thing in sorted(public_objects().items()):
        topics[titles[thing.path.split(".")[1]]] += describe(name, thing)
    return HEADER + "".join(f"\n{block}\n" for blocks in topics.values() for block in blocks)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
