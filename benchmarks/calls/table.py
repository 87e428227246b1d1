"""What a row of the table is, and which rows the public names need.

An area is a module with `scene(count, side)`, which returns the variables that statements use,
and `CALLS`. A row's title is the public names that it times, joined by " + ", and then an
optional remark after a comma. Rows are source text, so that no wrapper is timed with them.

A scene's variable that is named after its class, as `tile_layer` is, stands for that class.
`plain_calls` gives it the rows that need no arguments.
"""

import dataclasses
import enum
import inspect
import re

import numpy as np

import fastmove as fm

SMALL = {"count": 4, "side": 16}  # things in a batch, and cells along a map
LARGE = {"count": 1024, "side": 256}
SCALE = LARGE["count"] // SMALL["count"]  # the maps' areas are in the same ratio
LINE = LARGE["side"] // SMALL["side"]  # the scale of work along a line across the map
PROTOCOLS = {"__len__", "__iter__", "__getitem__", "__setitem__", "__contains__", "__call__"}
GLOBALS = {"fm": fm, "np": np, "DT": 1 / 60}


@dataclasses.dataclass(frozen=True)
class Call:
    """A statement that can be repeated for ever and do the same work each time."""

    title: str
    statement: str
    setup: str = ""
    calls: int = 1  # the time is divided by this; an edit and its reverse are two
    scale: int = SCALE  # the large input over the small one
    check: str = "True"  # still true after the timing, if the state was steady
    reads_only: bool = False  # such rows share a scene, which saves building one for each

    @property
    def names(self):
        return self.title.partition(",")[0].split(" + ")


def there_and_back(title, template, there, back, **options):
    """An edit and its reverse, so that each is a real change. The time is that of one."""
    return Call(title, f"{template.format(there)}; {template.format(back)}", calls=2, **options)


def methods(owner, *calls, **options):
    """A row for each of `calls`, such as "near(point, 3)", on the scene's `owner`."""
    variable = variable_of(owner)
    return [Call(f"{owner}.{c.partition('(')[0]}", f"{variable}.{c}", **options) for c in calls]


def spread(count, side):
    """`count` different cells, on every other row and column, from the top left of a map."""
    rows, columns = np.divmod(np.arange(count), side // 4)
    return np.column_stack([columns, rows]) * 2 + 2


def variable_of(class_name):
    return re.sub(r"(?<=.)(?=[A-Z])", "_", class_name).lower()


def members(cls):
    """The public attributes that a class has from fastmove, and not from `tuple` or the like."""
    own = [base for base in cls.__mro__ if base.__module__.startswith("fastmove")]
    names = {name for base in own for name in vars(base)}
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls)}
    return sorted(name for name in names if name in PROTOCOLS or not name.startswith("_"))


def public_names():
    for name in fm.__all__:
        yield name
        if inspect.isclass(cls := getattr(fm, name)):
            yield from (f"{name}.{member}" for member in members(cls))


def plain_calls(scene):
    """Rows that read each attribute, take lengths, iterate, and construct records."""
    for name in fm.__all__:
        cls, variable = getattr(fm, name), variable_of(name)
        if not (inspect.isclass(cls) and isinstance(scene.get(variable), cls)):
            continue
        if issubclass(cls, tuple):
            yield Call(name, f"fm.{name}(*values)", f"values = tuple({variable})")
        for member in members(cls):
            title, attribute = f"{name}.{member}", inspect.getattr_static(cls, member, None)
            if member == "__len__":
                yield Call(title, f"len({variable})")
            elif member == "__iter__":
                yield Call(title, f"for _ in {variable}: pass")
            elif issubclass(cls, enum.Enum) and member in cls.__members__:
                yield Call(title, f"fm.{title}")
            elif not callable(getattr(cls, member, None)):
                read = f"{variable}.{member}"
                yield Call(title, read, reads_only=True)
                if getattr(attribute, "fset", None):
                    yield Call(f"{title}, set", f"{read} = value", f"value = {read}")
