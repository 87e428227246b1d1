"""Looks harder for moves between parts of a map that the usual ones leave apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from fastmove.characters.navigation._graph import JumpGraph
from fastmove.characters.navigation._mutation import near_ends, search
from fastmove.characters.navigation._survey import Edits

# By the feet of its two spots, and whether each is a rung: what each search gave.
Searches = dict[tuple[Any, ...], tuple[Any, Any]]


def unaffected(searches: Searches, edits: Edits) -> Searches:
    return {key: result for key, result in searches.items() if not edits.meet(result[1])}


def with_tight_moves(graph: JumpGraph, searches: Searches) -> JumpGraph:
    """`searches` spares those that were made before, and gains the rest."""
    feet, floors, on_rung = graph.survey.table()
    joins = np.unique(floors[graph.table()[:, :2]], axis=0).tolist()
    leaders = _components(np.unique(floors).tolist(), joins)
    components = np.array([leaders[floor] for floor in floors.tolist()], np.int32)
    joined = {(leaders[start], leaders[end]) for start, end in joins}
    extras = []
    for start, end in near_ends(graph.trials, components):
        if (pair := (components.item(start), components.item(end))) not in joined:
            key = *feet[[start, end]].flat, on_rung[start], on_rung[end]
            if key not in searches:
                searches[key] = search(graph.trials, start, end)
            if script := searches[key][0]:
                extras.append(script)
                joined.add(pair)
    return JumpGraph(graph.trials, extras)


def _components(floors: list[int], joins: list[list[int]]) -> dict[int, int]:
    """For each floor, one of those that it both reaches and is reached from. Kosaraju's method."""
    onward, backward = defaultdict(list), defaultdict(list)
    for start, end in joins:
        onward[start].append(end)
        backward[end].append(start)
    finished = list(_depth_first(floors, onward, set()))
    seen: set[int] = set()
    return {
        floor: leader
        for leader in reversed(finished)
        for floor in _depth_first([leader], backward, seen)
    }


def _depth_first(
    roots: Iterable[int], neighbors: Mapping[int, list[int]], seen: set[int]
) -> Iterator[int]:
    """Each floor that is not yet seen, after all those that it leads to."""
    stack: list[tuple[int | None, Iterator[int]]] = [(None, iter(roots))]
    while stack:
        floor = next((each for each in stack[-1][1] if each not in seen), None)
        if floor is not None:
            seen.add(floor)
            stack.append((floor, iter(neighbors[floor])))
        elif (finished := stack.pop()[0]) is not None:
            yield finished
