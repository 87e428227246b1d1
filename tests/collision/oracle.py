"""Exact geometry for a level, in fractions. It shares no code with fastmove."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

import fastmove as fm

STEP = Fraction(1, 2**24)  # of the lattice
SOLIDS = [
    fm.Slope(0, 1),
    fm.Slope(1, 0),
    fm.Slope(0, 0.5),
    fm.Slope(0.5, 1),
    fm.Slope(0.75, 0.25),
    fm.Slope(0, 1, ceiling=True),
    fm.Slope(0.5, 0.125, ceiling=True),
    fm.Block(0, 0.5, 1, 0.5),
    fm.Block(0.25, 0.25, 0.5, 0.25),
    fm.Block(0.5, 0, 0, 1),
]
PASSABLE = [
    fm.Slope(0, 1, one_way=True),
    fm.Slope(1, 0.5, one_way=True),
    fm.Block(0, 0.25, 1, 0, one_way=True),
    fm.LADDER,
]
FACES = ["top", "bottom", "left", "right"]
PASSABLE += [fm.Block(0, 0, 1, 1, one_way=face) for face in FACES[1:]]
PASSABLE += [fm.Block(0.25, 0.5, 0.5, 0.25, one_way=face) for face in FACES[1:]]
STEPS = [fm.Block(0, 1 - height, 1, height) for height in (1 / 32, 0.125, 0.25, 0.875)]
RAMPS = [fm.Slope(left, 1 - left, ceiling=hangs) for left in (0, 1) for hangs in (False, True)]
PLAIN = [fm.SOLID] * 4 + [fm.ONE_WAY]
EVERY_SHAPE = PLAIN + SOLIDS + PASSABLE + STEPS


def snapped(value):
    """The nearest point of the lattice, with halves rounded away from zero."""
    return int(Fraction(value) / STEP + Fraction(1 if value > 0 else -1, 2)) * STEP


@dataclass
class Piece:
    """A convex polygon with upright sides: its top and bottom at its left and right."""

    left: Fraction
    right: Fraction
    tops: tuple
    bottoms: tuple
    face: str | None  # the only one that blocks, or None if they all do

    @property
    def solid(self):
        return self.face is None

    @classmethod
    def of(cls, shape, x, y, width, height):
        left, right, top, bottom = map(snapped, (x, x + width, y, y + height))

        def across(share):
            return snapped(left + (right - left) * Fraction(share) + STEP / 64)

        def down(*shares):
            return tuple(snapped(top + (bottom - top) * Fraction(s) + STEP / 64) for s in shares)

        if shape == fm.LADDER:
            return cls(left, right, down(0, 0), down(1, 1), "top")
        face = {False: None, True: "top"}.get(shape.one_way, shape.one_way)
        if isinstance(shape, fm.Block):
            edges = across(shape.x), across(shape.x + shape.width)
            tops, bottoms = down(shape.y) * 2, down(shape.y + shape.height) * 2
            return cls(*edges, tops, bottoms, face)
        if shape.ceiling:
            return cls(left, right, down(0, 0), down(shape.left, shape.right), None)
        return cls(left, right, down(1 - shape.left, 1 - shape.right), down(1, 1), face)

    def extent_over(self, left, right):
        """The highest and lowest y between two x, or None if the piece is not there."""
        if not (left < self.right and self.left < right):
            return None
        span = self.right - self.left or 1
        shares = [(x - self.left) / span for x in (max(left, self.left), min(right, self.right))]
        tops, bottoms = (
            [first + (last - first) * share for share in shares]
            for first, last in (self.tops, self.bottoms)
        )
        return min(tops), max(bottoms)


@dataclass
class Level:
    tile: float
    origin: tuple
    tiles: np.ndarray  # indices into `shapes`, or -1
    shapes: list
    statics: list  # of (rect, shape)

    @classmethod
    def random(cls, random, shapes=EVERY_SHAPE, statics=4):
        """A room of 12 x 10 tiles, sealed by four lines."""
        tile = random.choice([16, 16, 1, 24, 0.75, 255, 0.1, 24.7])
        x, y = origin = random.choice([(0, 0), (-100, 37.5), (1e6, -1e6)])
        density = random.choice([0.1, 0.25, 0.4])
        tiles = [
            [random.randrange(len(shapes)) if random.random() < density else -1 for _ in range(12)]
            for _ in range(10)
        ]
        width, height = 12 * tile, 10 * tile
        walls = (x, y, width, 0), (x, y + height, width, 0), (x, y, 0, height)
        loose = [(rect, fm.SOLID) for rect in (*walls, (x + width, y, 0, height))]
        for _ in range(random.randint(0, statics)):
            corner = x + random.uniform(0, width), y + random.uniform(0, height)
            size = random.uniform(0.05, 4) * tile, random.uniform(0.05, 4) * tile
            loose.append(((*corner, *size), random.choice(shapes)))
        return cls(tile, origin, np.array(tiles), shapes, loose)

    def with_steep_faces(self, random):
        for _ in range(random.randint(1, 4)):
            size = random.uniform(0.01, 1) * self.tile, random.uniform(0.1, 5) * self.tile
            self.statics.append(((*self.random_point(random), *size), random.choice(RAMPS)))
        return self

    def world_of_statics(self):
        """The same level with a static for each tile, over an empty layer of the same grid."""
        empty = np.full_like(self.tiles, -1)
        world = fm.World(fm.TileLayer(empty, self.tile, {0: fm.SOLID}, origin=self.origin))
        (left, top), size = map(Fraction, self.origin), Fraction(self.tile)
        for (row, column), number in np.ndenumerate(self.tiles):
            if number >= 0:
                x, right = (float(snapped(left + (column + more) * size)) for more in (0, 1))
                y, bottom = (float(snapped(top + (row + more) * size)) for more in (0, 1))
                world.add_static((x, y, right - x, bottom - y), self.shapes[number])
        for rect, shape in self.statics:
            world.add_static(rect, shape)
        return world

    def world(self, *, doubled=False):
        """A tile of two equal shapes behaves as one, but takes the general sweep."""
        shapes = {number: [shape] * (1 + doubled) for number, shape in enumerate(self.shapes)}
        world = fm.World(fm.TileLayer(self.tiles, self.tile, shapes, origin=self.origin))
        for rect, shape in self.statics:
            world.add_static(rect, shape)
        return world

    @cached_property
    def pieces(self):
        (left, top), size = map(Fraction, self.origin), Fraction(self.tile)
        return [
            Piece.of(self.shapes[number], left + x * size, top + y * size, size, size)
            for (y, x), number in np.ndenumerate(self.tiles)
            if number >= 0
        ] + [Piece.of(shape, *rect) for rect, shape in self.statics]

    def column(self, rect):
        """(highest y, lowest y, one-way face) of each piece above, below or in a rect."""
        left, right = Fraction(rect[0]), Fraction(rect[0]) + Fraction(rect[2])
        extents = ((piece.extent_over(left, right), piece.face) for piece in self.pieces)
        return [(*extent, face) for extent, face in extents if extent]

    def overlaps(self, rect):
        head, feet = rect[1], rect[1] + rect[3]
        return any(not face and top < feet and head < low for top, low, face in self.column(rect))

    def drop(self, rect):
        """The distance from a rect's feet down to the first floor."""
        feet = Fraction(rect[1] + rect[3])
        tops = [top for top, _, face in self.column(rect) if face in (None, "top")]
        return min(top - feet for top in tops if top >= feet)

    def headroom(self, rect):
        head = Fraction(rect[1])
        lows = [low for _, low, face in self.column(rect) if face in (None, "bottom")]
        return min(head - low for low in lows if low <= head)

    def steepest(self):
        """The greatest rise over run of any floor."""
        ramps = [piece for piece in self.pieces if piece.left < piece.right]
        return max(abs(each.tops[0] - each.tops[1]) / (each.right - each.left) for each in ramps)

    def holds(self, rect):
        """Whether a rect is within the sealed room."""
        left, right, (top, _), _, _ = vars(self.pieces[-len(self.statics)]).values()
        bottom = self.pieces[1 - len(self.statics)].tops[0]
        x, y, width, height = rect
        return left <= x and x + width <= right and top <= y and y + height <= bottom

    def random_size(self, random):
        return [
            self.tile * random.choice([0.25, 0.75, 1, 1, 1.5, random.uniform(0.1, 2)]) for _ in "xy"
        ]

    def random_point(self, random):
        return np.add(
            self.origin, np.multiply((random.uniform(1, 11), random.uniform(1, 9)), self.tile)
        )

    def random_velocity(self, random):
        speed = self.tile * random.choice([3, 10, 10, 50, 400, 1e5])
        return [random.choice([0, 1, 1]) * random.uniform(-speed, speed) for _ in "xy"]

    def random_options(self, random):
        return {
            "step_height": random.choice([None, None, None, 0, 0.3 * self.tile, 1.2 * self.tile]),
            "max_slope": random.choice([3, 3, 3, 0.7, 0, np.inf]),
        }

    def clear_body(self, random, world, **options):
        while True:
            body = world.add_body(self.random_point(random), self.random_size(random), **options)
            assert body.embedded == self.overlaps(body.rect)
            if not body.embedded:
                return body
            body.remove()


def edges(rect):
    """The (low, high) ends of a rect along x and along y."""
    x, y, width, height = map(Fraction, rect)
    return (x, x + width), (y, y + height)


def entry_face(axis, distance):
    return [["right", "left"], ["bottom", "top"]][axis][int(distance > 0)]


def free_distance(rect, axis, distance, boxes):
    """How much of a move along one axis is left by boxes, each a rect and its one-way face."""
    mine, free = edges(rect), abs(Fraction(distance))
    for box, face in boxes:
        its = edges(box)
        abreast = mine[1 - axis][0] < its[1 - axis][1] and its[1 - axis][0] < mine[1 - axis][1]
        gap = its[axis][0] - mine[axis][1] if distance > 0 else mine[axis][0] - its[axis][1]
        if abreast and gap >= 0 and face in (None, entry_face(axis, distance)):
            free = min(free, gap)
    return free


def ray_entry(start, end, rect, face=None):
    """The fraction of a ray at which it meets a box and the normal there, or None."""
    spans, start, end = edges(rect), [*map(Fraction, start)], [*map(Fraction, end)]
    if not face and all(low < at < high for at, (low, high) in zip(start, spans, strict=True)):
        return 0, (0, 0)
    for axis, other in (0, 1), (1, 0):
        distance = end[axis] - start[axis]
        if distance and face in (None, entry_face(axis, distance)):
            fraction = (spans[axis][distance < 0] - start[axis]) / distance
            across = start[other] + fraction * (end[other] - start[other])
            if 0 <= fraction <= 1 and spans[other][0] < across < spans[other][1]:
                outward = -1 if distance > 0 else 1
                return fraction, (0, outward) if axis else (outward, 0)
    return None


def walk_over_columns(tops, roofs, size, step_height):
    """Where a body that walks right over columns 1 wide first stops or falls.

    It starts on the first columns, which are level. The result is its left edge, the y of its feet,
    and "wall", "fall" or "end".
    """
    (width, height), feet = size, tops[0]
    for left in range(len(tops) - width):
        here, spanned = slice(left, left + width), slice(left, left + width + 1)
        if min(tops[here]) - feet >= step_height:
            return left, feet, "fall"
        feet = min(tops[here])
        raised = min(tops[spanned])
        if feet - raised >= step_height or raised - height < max(roofs[spanned]):
            return left, feet, "wall"
        feet = raised
    return len(tops) - width, feet, "end"
