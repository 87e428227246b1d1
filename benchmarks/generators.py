"""Square maps of five kinds, as boolean arrays indexed [y, x]. Sizes are in cells."""

import numpy as np


def open_field(size, random):
    """Open ground with a few round boulders."""
    y, x = np.ogrid[:size, :size]
    walkable = np.ones((size, size), bool)
    for center_x, center_y in random.integers(size, size=(24, 2)):
        radius = random.integers(size // 64, size // 16)
        walkable &= (x - center_x) ** 2 + (y - center_y) ** 2 > radius**2
    return walkable


def rooms(size, random, pitch=32, door=3):
    """A lattice of rooms, in which most walls have a door."""
    walkable = np.ones((size, size), bool)
    walkable[::pitch] = walkable[:, ::pitch] = False
    for view in (walkable, walkable.T):
        for wall in range(pitch, size, pitch):
            for corner in range(0, size, pitch):
                if random.random() < 0.8:
                    first = corner + random.integers(1, pitch - door)
                    view[wall, first : first + door] = True
    return walkable


def maze(size, random, pitch=4):
    """Corridors with one way between any two places, dug by a depth-first walk."""
    walkable = np.zeros((size, size), bool)
    junctions = range(1, size, pitch)
    undug = {(x, y) for x in junctions for y in junctions} - {(1, 1)}
    trail = [(1, 1)]
    while trail:
        x, y = trail[-1]
        around = [(x - pitch, y), (x + pitch, y), (x, y - pitch), (x, y + pitch)]
        choices = [junction for junction in around if junction in undug]
        if not choices:
            trail.pop()
            continue
        next_x, next_y = choices[random.integers(len(choices))]
        (left, right), (top, bottom) = sorted((x, next_x)), sorted((y, next_y))
        walkable[top : bottom + pitch - 1, left : right + pitch - 1] = True
        undug.remove((next_x, next_y))
        trail.append((next_x, next_y))
    return walkable


def scattered(size, random, density=0.1):
    """Single blocked cells everywhere: the worst case for jump point search."""
    return random.random((size, size)) >= density


def city(size, random, pitch=72, street=10):
    """Buildings on a slanted street plan, with open squares and sealed courtyards."""
    y, x = np.mgrid[:size, :size]
    # A 5-12-13 slant gives walls the staircase edges that they have on real street maps.
    column, along = np.divmod((12 * x + 5 * y) // 13, pitch)
    row, across = np.divmod((12 * y + 5 * (size - x)) // 13, pitch)
    blocks = (row.max() + 1, column.max() + 1)
    width, depth = random.integers(pitch // 2, pitch - street, (2, *blocks))[:, row, column]
    use = random.choice(3, blocks, p=(0.15, 0.25, 0.6))[row, column]
    is_square, has_courtyard = use == 0, use == 1
    inset = np.minimum.reduce([along, across, width - along, depth - across])
    return is_square | (inset < 0) | (has_courtyard & (inset > street))
