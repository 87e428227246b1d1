"""Grids, and what their searches return."""

import numpy as np

import fastmove as fm
from benchmarks.calls.table import LINE, Call, methods, spread, there_and_back


def scene(count, side):
    walkable = np.ones((side, side), bool)
    walkable[3::8, 5::8] = False
    grid, cells = fm.Grid(walkable), spread(count, side)
    start, goal, rect = (0, 0), (side - 1, side - 2), (0, 0, side // 4, side // 4)
    beside = cells + np.array([0, 1])
    path, route = grid.find_path(start, goal), grid.find_route((0.5, 0.5), goal)
    area, flow_field, status = grid.reachable(start, side / 2), grid.flow_field(goal), path.status
    return locals()


CALLS = [
    Call("Grid", "fm.Grid(walkable)"),
    Call("Grid + Grid.prepare", "fm.Grid(walkable).prepare()"),
    Call("Grid.prepare, again", "grid.prepare()"),
    Call("Grid.__contains__", "goal in grid"),
    *methods(
        "Grid",
        *["cell_at((1.5, 2.5))", "center_of(goal)", "cost_at(goal)", "is_walkable(goal)"],
        *["cells_in(rect)", "cost_array()", "to_array()", "neighbours((2, 2))"],
        *["connected(start, goal)", "nearest_walkable((5, 3))", "field_of_view(start, side / 2)"],
        *["distances(cells, [start])", "would_disconnect((2, 2), start, goal)"],
        "find_paths(cells, beside)",
    ),
    *methods("Grid", "line_of_sight(start, (side - 1, 0))", "is_valid(path)", scale=LINE),
    *methods("Grid", "find_path_to_any(start, [goal, (side - 1, 0)])", scale=LINE),
    *methods("Grid", "closed_steps()", setup="grid.set_step(cells, beside, False)"),
    *methods("Grid", "links()", setup="for cell in cells: grid.set_link(cell, goal)"),
    Call("Grid.find_path + Path", "grid.find_path(start, goal)", scale=LINE),
    Call("Grid.find_path, prepared", "grid.find_path(start, goal)", "grid.prepare()", scale=LINE),
    Call("Grid.find_route + Route", "grid.find_route((0.5, 0.5), goal)", scale=LINE),
    Call("Grid.reachable + Area", "grid.reachable(start, side / 2)"),
    Call("Grid.flow_field + FlowField", "grid.flow_field(goal)"),
    there_and_back("Grid.set_walkable", "grid.set_walkable(cells, {})", False, True),
    there_and_back(
        "Grid.set_walkable, one cell, prepared",
        "grid.set_walkable((2, 2), {})",
        False,
        True,
        setup="grid.prepare()",
    ),
    there_and_back("Grid.set_cost", "grid.set_cost(cells, {})", 2, 3),
    there_and_back("Grid.set_step", "grid.set_step(cells, beside, {})", False, True),
    there_and_back("Grid.set_link", "grid.set_link(start, goal, {})", 2, 3),
    Call("Path.__contains__", "goal in path", scale=LINE),
    Call("Path.__getitem__", "path[3]"),
    Call("Path.__iter__", "for _ in path: pass", scale=LINE),
    *methods("Path", "count(goal)", "index(goal)", scale=LINE),
    Call("Route.__getitem__", "route[1]"),
    Call("Area.__contains__", "(2, 2) in area"),
    *methods("Area", "cost_to((2, 2))", "path_to((side // 2, 0))", scale=LINE),
    *methods("FlowField", "distance_at(start)", "next_cell(start)"),
    *methods("FlowField", "path_from(start)", scale=LINE),
    *methods(
        "FlowField",
        "path_to(start)",
        setup="flow_field = grid.flow_field(goal, outward=True)",
        scale=LINE,
    ),
    there_and_back(
        "FlowField.refresh, with an edit",
        "grid.set_walkable((2, 2), {}); flow_field.refresh()",
        False,
        True,
    ),
    # A result may keep an array once it has made it, so these read a new result.
    *[
        Call(f"FlowField.{name}, of a new field", f"grid.flow_field(goal).{name}")
        for name in ("direction", "distance", "goal_index")
    ],
    *[
        Call(f"Path.{name}, of a new path", f"grid.find_path(start, goal).{name}", scale=LINE)
        for name in ("cells", "corners")
    ],
    Call("Area.cells, of a new area", "grid.reachable(start, side / 2).cells"),
    Call("Status", "fm.Status(value)", "value = status.value"),
    Call("draw", "fm.draw(grid, path)"),
]
