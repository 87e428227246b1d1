"""The diagonal rules, as tables of the moves worth trying from a cell.

On uniform costs, many shortest paths differ only in the order of their steps. The canonical one
*sweeps* first (diagonally, or vertically when there are no diagonals), then runs straight, and
turns again only where a wall forces it to: Sturtevant and Rabin, "Canonical Orderings on Grids".
"""

RULES = ("clear", "graze", "always", "never")  # in the order of Rule

cdef Moves[4] TABLES


cdef const Moves* moves_for(Rule rule) noexcept nogil:
    return &TABLES[<int>rule]


cdef bint is_open(int neighbourhood, int dx, int dy) noexcept:
    return neighbourhood >> (3 * dy + dx + 4) & 1


cdef bint is_legal(Rule rule, int neighbourhood, int dx, int dy) noexcept:
    cdef int open_sides = is_open(neighbourhood, dx, 0) + is_open(neighbourhood, 0, dy)
    if not is_open(neighbourhood, dx, dy):
        return False
    if dx == 0 or dy == 0:
        return True
    return rule == ALWAYS or (rule == GRAZE and open_sides >= 1) or (
        rule == CLEAR and open_sides == 2
    )


cdef bint is_canonical(Rule rule, int neighbourhood, int in_x, int in_y, int dx, int dy) noexcept:
    """Whether a canonical path that came by the step (in_x, in_y) may take the step (dx, dy)."""
    cdef bint cuts_corners = rule == GRAZE or rule == ALWAYS
    cdef int ahead = in_x * dx + in_y * dy
    cdef int side_x = 0 if in_x else dx, side_y = 0 if in_y else dy
    if in_x and in_y:
        if ahead == 0:  # a right angle, round a wall that the previous cell touches
            return cuts_corners and not is_open(neighbourhood, (dx - in_x) // 2, (dy - in_y) // 2)
        return ahead > 0
    if ahead < 0:
        return False
    if (dx == in_x and dy == in_y) or (rule == NEVER and in_y):
        return True
    if cuts_corners:
        return ahead > 0 and not is_open(neighbourhood, side_x, side_y)
    return not is_open(neighbourhood, side_x - in_x, side_y - in_y)


cdef void tabulate(Rule rule) noexcept:
    cdef Moves* moves = &TABLES[<int>rule]
    cdef int arrival, neighbourhood, direction, in_x, in_y, dx, dy
    for arrival in range(ARRIVALS):
        in_x, in_y = step_x(arrival), step_y(arrival)
        for neighbourhood in range(512):
            for direction in range(8):
                dx, dy = step_x(direction), step_y(direction)
                if not is_legal(rule, neighbourhood, dx, dy):
                    continue
                # The previous cell's straight neighbours are always cheaper from there.
                if arrival >= NOWHERE or abs(in_x + dx) + abs(in_y + dy) > 1:
                    moves.onward[arrival][neighbourhood] |= 1 << direction
                if arrival >= NOWHERE or is_canonical(rule, neighbourhood, in_x, in_y, dx, dy):
                    moves.canonical[arrival][neighbourhood] |= 1 << direction


for rule in range(len(RULES)):
    tabulate(rule)
del rule
