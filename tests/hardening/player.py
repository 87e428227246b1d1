"""Makes random calls on a changing stock of live objects.

The calls are read from the classes themselves, so a new member is driven as soon as it exists.
"""

import copy
import inspect
import io
import pickle
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from random import Random

import numpy as np

import fastmove as fm
from tests.fleet.checker import check_turn
from tests.hardening import promises
from tests.hardening.arguments import EXTREMES, SIDE, good_values, spoiled
from tests.saves.write import chase

DOCUMENTED = (TypeError, ValueError, IndexError)  # all that docstrings list, with subclasses
UNFINISHED = (AttributeError, KeyError, *DOCUMENTED)  # from an object with no attributes
PUBLIC = {name: getattr(fm, name) for name in fm.__all__}
CLASSES = {name: each for name, each in PUBLIC.items() if isinstance(each, type)}
CONSTANTS = {name for name, each in PUBLIC.items() if not callable(each)}
# Games get these from other calls, and do not construct them.
RESULTS = {
    *("Area", "Bodies", "Body", "Contact", "FlowField", "Hit", "Level", "LevelError", "LevelLayer"),
    *("LevelObject", "Path", "Platform", "Pose", "RayHit", "Route", "Static", "Status", "Tile"),
    *("JumpRoute", "Plan", "ProjectileHits", "RayHits", "Snapshot", "Sprite", "WalkEvent"),
    "Project",
}
_PROTOCOLS = {"__contains__": "cell", "__getitem__": "index", "__setstate__": "saved"}
_WRITABLE = {
    "Body": (
        *("vx", "vy", "velocity", "collision_mask", "floating", "solid", "pushable"),
        *("collision_layer", "step_height", "max_slope"),
    ),
    "Walker": ("gait", "perspective"),
}
_VIEWS = {"Bodies": ("velocities", "active"), "Crowd": ("speeds",), "Projectiles": ("velocities",)}
_STOCK = 3  # live objects of each class


@dataclass(frozen=True)
class Call:
    owner: str
    action: str  # "make", "call", "get", "set", "write" or "copy"
    member: str = ""
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


def _with_parameters(owner, action, member, function):
    listed = inspect.signature(function).parameters.values()
    named = [each for each in listed if each.name != "self" and each.kind != each.VAR_KEYWORD]
    required = tuple(each.name for each in named if each.default is each.empty)
    optional = tuple(each.name for each in named if each.default is not each.empty)
    return Call(owner, action, member, required, optional)


def _calls_on(name, kind):
    if kind is not fm.Snapshot:  # which lives in memory only
        yield Call(name, "copy")
    yield Call(name, "call", "__repr__")
    members = {key: value for base in kind.__mro__[::-1] if "fastmove" in base.__module__
               for key, value in vars(base).items()}  # fmt: skip
    for member, value in members.items():
        if member in _PROTOCOLS:
            yield Call(name, "call", member, (_PROTOCOLS[member],))
        elif member in ("__len__", "__iter__", "__reversed__"):
            yield Call(name, "call", member)
        elif member.startswith("_") or isinstance(value, classmethod | fm.Status):
            continue
        elif callable(value):
            yield _with_parameters(name, "call", member, value)
        else:
            yield Call(name, "get", member)
            if getattr(value, "fset", None):
                yield Call(name, "set", member, (member,))
    yield from (Call(name, "set", member, (member,)) for member in _WRITABLE.get(name, ()))
    yield from (Call(name, "write", member, (member,)) for member in _VIEWS.get(name, ()))


CALLS = [
    *(
        _with_parameters(name, "make", "", each)
        for name, each in PUBLIC.items()
        if name not in RESULTS | CONSTANTS
    ),
    *(call for name, kind in CLASSES.items() for call in _calls_on(name, kind)),
]


def _weight(call):
    """Calls with arguments have the most ways to go wrong, and only time makes things happen."""
    if call.member in (*promises.MOVES, "inputs"):
        return 30
    return 8 if call.member != "__setstate__" and (call.required or call.optional) else 1


_DECK = [call for call in CALLS for _ in range(_weight(call))]
_USES = {
    name: [call for call in _DECK if call.owner in owners.split() and call.action != "make"]
    + [call for call in _DECK if call.owner in owners.split()[1:] and call.action == "make"]
    for owners in (
        *("Grid Crowd Fleet Walker", "TileLayer World", "World", "Body TopDown Platformer"),
        *("Bodies Platformers", "Platformers", "Fleet", "Projectiles", "Sensor", "Zone Sensor"),
        *("Platform", "Crowd", "Formation", "Walker", "TopDown", "Platformer", "FixedStep"),
        *("Perspective Walker", "Gait Walker", "PlatformerTuning Platformer", "Footprint"),
        *("JumpMap Pilots", "Pilots"),
    )
    for name in owners.split()[:1]
}


_TIME_PASSING = {*promises.MOVES, "step", "move", "path_to", "path_from", "inputs"}


@cache
def _saved_chase():
    """A loaded map is built only if it is used."""
    return pickle.dumps(chase())


@cache
def _calls_for(kind):
    calls = (call for call in CALLS if call.action != "make" and call.member != "__setstate__")
    return [call for call in calls if issubclass(kind, CLASSES[call.owner])]


class _StatePickler(pickle.Pickler):
    def reducer_override(self, thing):
        """A world lists its statics that have a source, and each of those names its world."""
        if isinstance(thing, fm.Static):
            return tuple, ([None if thing.removed else (thing._serial, repr(thing.source))],)
        return NotImplemented


def saved_bytes(things):
    """Saved state, as bytes that do not depend on which equal values are the same object."""
    file = io.BytesIO()
    pickler = _StatePickler(file)
    pickler.fast = True
    # A name that is not plain data is loaded after the other fields, which changes their order.
    pickler.dispatch_table = {fm.Zone: lambda zone: (dict, (sorted(vars(zone).items()),))}
    worlds = [each._world for each in things if isinstance(each, fm.Static) and not each.removed]
    pickler.dump([each for each in things if not isinstance(each, fm.Snapshot)] + worlds)
    return file.getvalue()


def perform(call, subject, arguments):
    values = list(arguments.values())
    if call.action == "copy":
        return pickle.loads(pickle.dumps(subject)), copy.deepcopy(subject)
    if call.action == "get":
        return getattr(subject, call.member)
    if call.action == "set":
        return setattr(subject, call.member, *values)
    if call.action == "write":
        return _write(getattr(subject, call.member), *values)
    function = PUBLIC[call.owner] if call.action == "make" else getattr(subject, call.member)
    if (call.owner, call.member) == ("Project", "__getitem__") and values[0] not in subject:
        function = subject.rect_of  # which refuses the name too, but not with a KeyError
    positional = call.member in _PROTOCOLS or call.owner in ("draw", "snapshot")
    result = function(*values) if positional else function(**arguments)
    return list(islice(result, 100)) if isinstance(result, Iterator) else result


def _write(view, value):
    """Nothing checks a write to a view, so the next move must."""
    if isinstance(value, float):
        view[:1] = value


class Player:
    def __init__(self, seed, folder, *, checked=True):
        self.random, self.checked = Random(seed), checked
        self.returned, self.refused = set(), set()
        self._good = good_values(self.random, self.pick, folder)
        self._folder = folder
        self._open()

    def _open(self):
        """Stock what later calls need, including the results that chance seldom brings."""
        self.stock, self._agenda = {name: [] for name in CLASSES}, []
        self.keep([fm.Zone("door", rect=(9, 9, 60, 60)), fm.Zone("pool", center=(9, 9), radius=50)])
        self.keep([fm.Zone("yard", polygon=[(0, 0), (99, 9), (9, 99)]), *fm.Status])
        self.keep([fm.Hit(0, 0, 0), fm.WalkEvent("arrived", None, (0, 0))])
        self.keep([fm.LevelError("bad"), fm.load_level(self._folder / "level.tmj")])
        self.keep([*self.pick("Level").layers.values(), *self.pick("Level").find()])
        self.keep(fm.load_project(self._folder / "game.world"))
        self.keep(self.pick("Level").sprites()[:1])
        room = fm.World(fm.TileLayer([[0], [1]], 16, {1: fm.SOLID}), bounded=True)
        faller = room.add_body((8, 8), 2)
        faller.vy = 99
        faller.move_and_slide(1)
        self.keep([faller.contacts, room.raycast((8, 8), (8, 99)), room.tiles_in((0, 0, 9, 99))])
        fleet = fm.Fleet(fm.Grid([[True] * SIDE] * SIDE, cell_size=16), 12)
        fleet.send(fleet.add([(0, 0), (1, 0), (2, 0)]), [(7, 7), (0, 5), (0, 0)])
        self.keep([fleet, fleet.plan(), fleet.grid, fleet.grid.flow_field((3, 3))])
        self.keep(fleet.grid.flow_field((3, 3), outward=True))
        self.keep(list(pickle.loads(_saved_chase()).values()))
        self.keep(self.pick("Pilots").heroes)
        steps = (
            "Grid TileLayer World Buttons FixedStep Gait Perspective PlatformerTuning Footprint "
            "Formation Block Slope Ladder Select Walker Crowd Crowd.add Crowd.add Crowd.add "
            "World.add_body World.add_body World.add_bodies World.add_static World.add_platform "
            "TopDown Platformer Grid.find_path Grid.find_route Grid.reachable Grid.flow_field "
            "Platformers World.raycasts Sensor Projectiles Projectiles.fire snapshot"
        )
        for step in steps.split():
            call = _OPENERS[step]
            subject = self.pick(call.owner) if call.member else None
            arguments = self.arguments(call, options=0)
            arguments |= self._opening_arguments(step)
            self.keep(perform(call, subject, arguments))
        self.keep([self.pick("Walker").pose, self.pick("Projectiles").update(0.1)])

    def _opening_arguments(self, step):
        """Half the crowds have kinds, links, slow ground and a world with a platform."""
        if step == "Crowd" and self.random.random() < 0.5:
            grids = [self.pick("Grid"), copy.deepcopy(self.pick("Grid"))]
            grids[1].set_link((1, 1), (6, 6), 1)
            options = {"world": self.pick("World"), "links": True, "costs_slow": True}
            self.keep(options["world"].add_platform((50, 40, 30, 40)))
            return {"grid": grids, "capacity": 12, **options}
        if step == "Crowd.add":
            kind = self.random.randrange(len(self.pick("Crowd").grids))
            return {"kind": kind, "pushable": self.random.random() < 0.5}
        if step == "Projectiles.fire":
            return {"starts": [self.pick("Crowd").positions[0], (60, 60)]}
        if step == "Projectiles":
            targets = [self.pick(name) for name in ("Body", "Bodies", "Crowd", "Formation")]
            return {"targets": targets, "bounces": self.random.randrange(2)}
        return {
            "Grid": {"cell_size": 16},
            "Crowd": {"capacity": 12},
            "TileLayer": {"name": "walls"},
            "World": {"layers": self.stock["TileLayer"][-1:]},
            "World.add_body": {"pushable": self.random.random() < 0.5},
            "World.add_bodies": {"solid": self.random.random() < 0.5},
        }.get(step, {})

    def pick(self, name):
        return self.random.choice(self.stock[name])

    def keep(self, result):
        names = [each.__name__ for each in type(result).__mro__ if each in CLASSES.values()]
        name = names[0] if names else None
        if name in self.stock:
            kept = self.stock[name]
            if len(kept) == _STOCK:
                del kept[self.random.randrange(_STOCK)]
            kept.append(result)
        elif isinstance(result, list | tuple):
            for each in result:
                self.keep(each)

    def arguments(self, call, options=0.3, only=None):
        names = [*call.required, *(n for n in call.optional if self.random.random() < options)]
        return {name: self._maker(call, name)() for name in ([only] if only else names)}

    def use_fully(self, things, allowed=DOCUMENTED):
        """Let time pass for some objects, and then make each of their calls, which may refuse."""
        uses = [(call, thing) for thing in things for call in _calls_for(type(thing))]
        self.random.shuffle(uses)
        uses.sort(key=lambda use: use[0].member == "remove")
        moves = [use for use in uses if use[0].member in _TIME_PASSING]
        with suppress(*allowed):
            moment = fm.snapshot(*(each for each in things if hasattr(each, "_dependencies")))
            uses.insert(len(uses) // 2, (Call("Snapshot", "call", "restore"), moment))
        for call, thing in moves * 3 + uses + moves:
            with suppress(*allowed):
                perform(call, thing, self.arguments(call))

    def _maker(self, call, name):
        for key in f"{call.owner}.{call.member}.{name}", f"{call.owner}.{name}":
            if key in self._good:
                return self._good[key]
        return self._good[name]

    def play(self):
        """Make one call."""
        call = self._agenda.pop() if self._agenda else self.random.choice(_DECK)
        while call.action != "make" and not self.stock[call.owner]:
            call = self.random.choice(_DECK)
        subject = None if call.action == "make" else self.pick(call.owner)
        arguments = self.arguments(call)
        unusual = bool(arguments) and self.random.random() < (0.2 if self._agenda else 0.6)
        if unusual:
            name = self.random.choice(list(arguments))
            if self.random.random() < 0.05:
                arguments[name] = self.pick(self.random.choice(["Grid", "Body", "Path", "Route"]))
            else:
                arguments[name] = spoiled(self.random, arguments[name])
        error, result = self._run(call, subject, arguments)
        if unusual and not error and not self._agenda and self.random.random() < 0.5:
            self._dwell_on(result, subject, 12)

    def extreme_calls(self):
        """Each extreme for each parameter that takes a number or a few."""
        for call in (each for each in CALLS if each.action == "make" or self.stock[each.owner]):
            for name, good in self.arguments(call, options=1).items():
                if isinstance(good, tuple) and good:
                    for value in EXTREMES:
                        yield call, name, (value,) * len(good)
                        yield call, name, (*good[:-1], value)
                elif type(good) in (int, float):
                    yield from ((call, name, value) for value in EXTREMES)

    def try_out(self, call, name, value):
        subject = None if call.action == "make" else self.pick(call.owner)
        error, result = self._run(call, subject, self.arguments(call) | {name: value})
        if not error:
            self._dwell_on(result, subject, 25)
        while self._agenda:
            self.play()

    def _run(self, call, subject, arguments):
        if call.member in ("update", "advance") and _marches_for_ever(subject):
            return None, None
        if call.member == "walk_to" and _has_tiny_cells(subject):
            return None, None
        if call.member == "plan" and _is_endless(arguments):
            return None, None
        attempt = self._attempt_checked if self.checked else self._attempt
        try:
            outcome = attempt(call, subject, arguments)
        except Exception as error:
            error.add_note(f"in {call} with {_shown(arguments)}")
            raise
        if call.member in ("grid", "walk_to") and _has_a_huge_grid(subject):
            self._open()  # or every later copy of that world would take seconds
            return None, None
        return outcome

    def _dwell_on(self, result, subject, calls):
        """An odd value that has been accepted does its harm later, in other calls."""
        thing = result if type(result).__name__ in _USES else subject
        if (name := type(thing).__name__) in _USES:
            self.stock[name] = [thing]
            self._agenda = self.random.choices(_USES[name], k=calls)

    def _attempt(self, call, subject, arguments):
        try:
            result = perform(call, subject, arguments)
        except DOCUMENTED as error:
            self.refused.add(call)
            return error.with_traceback(None), None
        self.returned.add(call)
        self.keep(result)
        return None, result

    def _attempt_checked(self, call, subject, arguments):
        public = tuple(CLASSES.values())
        involved = [subject, *(each for each in arguments.values() if isinstance(each, public))]
        before = saved_bytes(involved)
        was_clear = promises.clear_movers(subject) if call.member in promises.MOVES else None
        cells = subject.cells.copy() if (call.owner, call.member) == ("Fleet", "step") else None
        seen = copy.copy(arguments.get("out"))
        error, result = self._attempt(call, subject, arguments)
        if error and isinstance(seen, np.ndarray):
            assert arguments["out"].tobytes() == seen.tobytes(), f"`out` changed, with {error!r}"
        if error or call.action in ("get", "copy") or call.member == "plan":
            assert saved_bytes(involved) == before, f"the state changed, with error {error!r}"
        if error:
            assert call.action != "copy", f"copying raised {error!r}"
        elif call.action == "copy":
            assert [saved_bytes([each]) for each in result] == [before] * 2, "a copy differs"
            if not getattr(subject, "removed", False):
                for owner in "world", "_world", "grid", "body", "jumps", "heroes":
                    original = getattr(subject, owner, None)
                    if isinstance(original, public):
                        assert all(getattr(each, owner) is not original for each in result)
        else:
            promises.check(subject, call.member, arguments, result)
            if call.member == "field_of_view":
                promises.check_view(subject, arguments, seen, result)
            if cells is not None:
                check_turn(subject.grid, cells, subject.cells)
            if was_clear is not None:
                assert promises.clear_movers(subject)[was_clear].all(), "it moved into a wall"
        return error, result


_OPENERS = {
    f"{call.owner}.{call.member}".rstrip("."): call
    for call in CALLS
    if call.action in ("make", "call")
}


def _marches_for_ever(subject):
    """With no floor in reach, 2^62 ticks are a fair request that only Ctrl-C ends."""
    if not isinstance(subject, fm.Formation):
        return False
    settings = subject.__getstate__()["settings"]
    return settings["floor"] - settings["origin"][1] > 10_000 * settings["drop"]


def _is_endless(arguments):
    """Refining for 2^31 units of work is a fair request too."""
    work = arguments.get("refine")
    return isinstance(work, int) and 10**6 < work <= 2**62


def _has_tiny_cells(subject):
    """Its first route would build a grid of tens of millions of cells, which takes seconds."""
    return isinstance(subject, fm.TopDown) and min(subject._cell_size or [1]) < 0.01


def _has_a_huge_grid(subject):
    world = subject.body.world if isinstance(subject, fm.TopDown) else subject
    updaters = world._registry.grid_updaters if isinstance(world, fm.World) else ()
    return any(each.grid.width * each.grid.height > 10_000 for each in updaters)


def _shown(arguments):
    try:
        return repr(arguments)
    except ValueError:  # an int with too many digits
        return repr(list(arguments))
