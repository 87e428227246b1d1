"""The shortest line through a list of gates, in one pass.

This is the funnel algorithm: Lee and Preparata, "Euclidean Shortest Paths in the Presence of
Rectilinear Barriers". The gates are all horizontal, so it only ever runs straight up or down.
"""

from fastmove.paths._gates cimport Gate, line_y
from fastmove.paths._line cimport add_bend, add_point, point_count, points_of, turn
from fastmove.paths._space cimport high_edge, low_edge

cdef enum:
    LEFT, RIGHT


cdef struct Opening:
    double y
    double left
    double right


cdef int pull_taut(
    Funnel* funnel, const Space* space, const Vector* gates, Point start, Point goal, Vector* line
) except -1 nogil:
    """Add the points from `start` to `goal` to `line`."""
    cdef Opening opening = Opening(start.y, start.x, start.x), ahead
    cdef bint at_apex = True
    cdef Py_ssize_t number
    cdef Gate gate
    cdef double x
    funnel.line = line
    restart(funnel, start)
    for number in range(gates.count + 1):
        ahead = Opening(goal.y, goal.x, goal.x)
        if number < gates.count:
            gate = (<Gate*>gates.items)[number]
            ahead = Opening(
                line_y(space, gate.line),
                low_edge(&space.x, gate.first),
                high_edge(&space.x, gate.last),
            )
        if ahead.y != opening.y:
            if at_apex:
                funnel.down = 1 if ahead.y > opening.y else -1
            else:
                narrow(funnel, LEFT, Point(opening.left, opening.y))
                narrow(funnel, RIGHT, Point(opening.right, opening.y))
            opening, at_apex = ahead, False
        elif ahead.left <= opening.right and opening.left <= ahead.right:
            opening.left = max(opening.left, ahead.left)
            opening.right = min(opening.right, ahead.right)
        else:  # side by side, as in a U-turn: the line joins their inner ends
            x = ahead.left if ahead.left > opening.right else ahead.right
            finish(funnel, Point(min(max(x, opening.left), opening.right), opening.y))
            restart(funnel, Point(x, opening.y))
            opening, at_apex = Opening(opening.y, x, x), True
    return finish(funnel, goal)


cdef int restart(Funnel* funnel, Point apex) except -1 nogil:
    cdef int side
    for side in range(2):
        funnel.chains[side].points.count = funnel.chains[side].apex = 0
        add_point(&funnel.chains[side].points, apex)
    return add_bend(funnel.line, apex)


cdef inline int narrow(Funnel* funnel, int side, Point end) except -1 nogil:
    """Extend one side's chain to a gate's end. If it must cross the other, the apex moves up."""
    cdef Chain* own = &funnel.chains[side]
    cdef Chain* other = &funnel.chains[1 - side]
    cdef Point* points = points_of(&own.points)
    cdef const Point* across = points_of(&other.points)
    cdef double inwards = funnel.down if side == RIGHT else -funnel.down
    cdef Py_ssize_t last = point_count(&own.points) - 1
    while last > own.apex and inwards * turn(points[last - 1], points[last], end) >= 0:
        last -= 1
    while (
        last == own.apex
        and other.apex + 1 < point_count(&other.points)
        and inwards * turn(across[other.apex], across[other.apex + 1], end) > 0
    ):
        other.apex += 1
        points[last] = across[other.apex]
        add_bend(funnel.line, points[last])
    own.points.count = 2 * (last + 1)
    return add_point(&own.points, end)


cdef int finish(Funnel* funnel, Point end) except -1 nogil:
    cdef Chain* chain = &funnel.chains[LEFT]
    cdef Py_ssize_t number
    narrow(funnel, LEFT, end)
    for number in range(chain.apex + 1, point_count(&chain.points)):
        add_bend(funnel.line, points_of(&chain.points)[number])
    return 0
