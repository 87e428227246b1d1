"""A fleet's state, for a snapshot and as plain data. The caller holds the fleet's lock.

A snapshot shares the graphs, which do not change while it holds them, and the distance tables,
which are only caches. A save keeps the graphs, and of each table only its goal.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmove._base import state
from fastmove._base.types import IntArray
from fastmove.fleet._graph import MoveGraph
from fastmove.fleet.plan import Plan
from fastmove.fleet.turns._turns import FleetStore
from fastmove.paths.fields.flow_field import FlowField
from fastmove.paths.map.rules import StepRules

_PLAIN = "plan", "turn", "random", "routes", "ways", "epoch"  # these are saved as they are
_LEG_BYTES = 8  # a cell and a direction, as in _traffic.pxd
_DIRECTIONS = 9  # with one for a link
_require = partial(state.require, "Fleet")


class FleetState(NamedTuple):
    arrays: dict[str, NDArray[Any]]
    graph: MoveGraph | None
    sources: list[Any]  # as `Guides.reset` takes them
    plan: Plan | None
    turn: int
    random: int
    routes: list[bytes | None]
    ways: list[bytes | None]
    script: IntArray | None
    epoch: int


def capture(store: FleetStore) -> FleetState:
    guides = store.guides
    return FleetState(
        {name: array.copy() for name, array in store.arrays.items()},
        guides.graph,
        guides.sources.copy(),
        store.plan,
        store.turn,
        store.random,
        store.detours.routes.copy(),
        store.traffic.ways.copy(),
        store.deadlocks.script,
        guides.epoch,
    )


def restore(store: FleetStore, captured: FleetState) -> None:
    guides = store.guides
    for name, array in store.arrays.items():
        array[:] = captured.arrays[name]
    store.reload(captured.random)
    guides.reset(captured.graph, captured.sources)
    guides.epoch, store.detours.routes[:] = captured.epoch, captured.routes
    store.traffic.reset(captured.ways)
    store.plan, store.turn, store.deadlocks.script = captured.plan, captured.turn, captured.script


def save(store: FleetStore) -> state.State:
    captured = capture(store)
    numbers = {} if captured.graph is None else {captured.graph: 0}
    sources = [
        each
        if each is None or isinstance(each, FlowField)
        else numbers.setdefault(each.owner, len(numbers))
        for each in captured.sources
    ]
    return {
        "arrays": {name: state.packed(array) for name, array in captured.arrays.items()},
        "graphs": [
            [None if each is None else state.packed(each) for each in graph.arguments]
            for graph in numbers
        ],
        "sources": sources,  # a field, or the number of the graph of a table
        "script": None if captured.script is None else state.packed(captured.script),
        **{name: getattr(captured, name) for name in _PLAIN},
    }


def load(store: FleetStore, saved: state.State) -> None:
    """Into a new store. The kernels index by these numbers unchecked."""
    arrays = {
        name: state.unpacked(saved["arrays"][name]).astype(array.dtype).reshape(array.shape)
        for name, array in store.arrays.items()
    }
    width, height = store.nav_map.width, store.nav_map.height
    _check_agents(arrays, width, height)
    graphs = [_loaded_graph(graph, store.nav_map.terrain.costs.rules) for graph in saved["graphs"]]
    _require(
        all(graph.planes.shape == (3, height, width) for graph in graphs),
        "its map does not match its grid",
    )
    sources: list[Any] = []
    for source, goal in zip(saved["sources"], arrays["goals"].tolist(), strict=True):
        is_table = type(source) is int and 0 <= source < len(graphs) and goal >= 0
        _require(
            is_table or source is None or (isinstance(source, FlowField) and goal < 0),
            "an agent has no such guide",
        )
        sources.append((goal, graphs[source]) if is_table else source)
    _require(saved["plan"] is None or isinstance(saved["plan"], Plan), "its plan is not one")
    _require(0 <= saved["epoch"] < 2**62, "its count of edits is out of range")
    _require(0 <= saved["turn"] < 2**31, "it is past the end of its plan")
    _require(
        len(saved["routes"]) == len(sources)
        and all(route is None or _is_route(route) for route in saved["routes"]),
        "a detour is missing or cut short",
    )
    _require(
        len(saved["ways"]) == len(sources)
        and all(way is None or _is_way(way, width * height) for way in saved["ways"]),
        "a way is missing or off its grid",
    )
    script = None if saved["script"] is None else state.unpacked(saved["script"]).astype(np.int32)
    _require(script is None or _is_script(script, arrays), "its script is for agents that it lacks")
    plain: state.State = {name: saved[name] for name in _PLAIN} | {"script": script}
    restore(store, FleetState(arrays, graphs[0] if graphs else None, sources, **plain))


def _loaded_graph(saved: list[Any], rules: StepRules) -> MoveGraph:
    """A grid's rules never change, so they are not saved again with each graph."""
    open_cells, steps, links, costs = (each and state.unpacked(each) for each in saved)
    _require(((links >= 0) & (links < open_cells.size)).all(), "a link is off its grid")
    return MoveGraph(open_cells, steps, links, costs, rules)


def _check_agents(arrays: dict[str, NDArray[Any]], width: int, height: int) -> None:
    active = arrays["active"] = arrays["active"].view(np.uint8) != 0
    ids, cells = np.flatnonzero(active), arrays["cells"][active]
    _require(((cells >= 0) & (cells < (width, height))).all(), "an agent is off its grid")
    _require(len(np.unique(cells @ [1, width])) == len(ids), "two agents share a cell")
    places = np.concatenate([arrays["goals"], arrays["obstacles"]])
    _require(((places >= -1) & (places < width * height)).all(), "a goal is off its grid")
    barriers = arrays["barriers"]
    _require(((barriers >= 0) & (barriers <= width * height)).all(), "a barrier is off its grid")
    _require(np.array_equal(np.sort(arrays["order"][: len(ids)]), ids), "its order is incomplete")
    _require((arrays["waits"] >= 0).all(), "an agent has waited less than no time")
    _require((arrays["passed"] >= 0).all(), "an agent is before the start of its way")
    _require(not (arrays["held"] & ~active).any(), "it holds an agent that it lacks")


def _is_route(route: object) -> bool:
    return type(route) is bytes and len(route) % np.int32().itemsize == 0


def _is_way(way: object, cell_count: int) -> bool:
    if type(way) is not bytes or not way or len(way) % _LEG_BYTES:
        return False
    return bool((np.frombuffer(way, np.uint32).reshape(-1, 2) < (cell_count, _DIRECTIONS)).all())


def _is_script(script: IntArray, arrays: dict[str, NDArray[Any]]) -> bool:
    """Only its ids matter here: each move is checked in its turn."""
    movable = np.flatnonzero(arrays["active"] & ~arrays["held"])
    return script.ndim == 2 and len(script) > 1 and bool(np.isin(script[0], movable).all())
