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
PLAIN = [fm.SOLID] * 4 + [fm.ONE_WAY]
EVERY_SHAPE = PLAIN + SOLIDS + PASSABLE


def snapped(value):
    return round(Fraction(value) / STEP) * STEP


@dataclass
class Piece:
    """A convex polygon with upright sides: its top and bottom at its left and right."""

    left: Fraction
    right: Fraction
    tops: tuple
    bottoms: tuple
    solid: bool

    @classmethod
    def of(cls, shape, x, y, width, height):
        left, right, top, bottom = map(snapped, (x, x + width, y, y + height))

        def across(share):
            return snapped(left + (right - left) * Fraction(share) + STEP / 64)

        def down(*shares):
            return tuple(snapped(top + (bottom - top) * Fraction(s) + STEP / 64) for s in shares)

        if shape == fm.LADDER:
            return cls(left, right, down(0, 0), down(1, 1), False)
        if isinstance(shape, fm.Block):
            edges = across(shape.x), across(shape.x + shape.width)
            tops, bottoms = down(shape.y) * 2, down(shape.y + shape.height) * 2
            return cls(*edges, tops, bottoms, not shape.one_way)
        if shape.ceiling:
            return cls(left, right, down(0, 0), down(shape.left, shape.right), True)
        return cls(
            left, right, down(1 - shape.left, 1 - shape.right), down(1, 1), not shape.one_way
        )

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
        """(highest y, lowest y, solid) of each piece above, below or in a rect."""
        left, right = Fraction(rect[0]), Fraction(rect[0]) + Fraction(rect[2])
        extents = ((piece.extent_over(left, right), piece.solid) for piece in self.pieces)
        return [(*extent, solid) for extent, solid in extents if extent]

    def overlaps(self, rect):
        head, feet = rect[1], rect[1] + rect[3]
        return any(solid and top < feet and head < low for top, low, solid in self.column(rect))

    def drop(self, rect, *, solid_only=False):
        """The distance from a rect's feet down to the first floor."""
        feet = Fraction(rect[1] + rect[3])
        tops = [top for top, _, solid in self.column(rect) if solid or not solid_only]
        return min(top - feet for top in tops if top >= feet)

    def headroom(self, rect):
        head = Fraction(rect[1])
        return min(head - low for _, low, solid in self.column(rect) if solid and low <= head)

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

    def clear_body(self, random, world, **options):
        while True:
            body = world.add_body(self.random_point(random), self.random_size(random), **options)
            assert body.embedded == self.overlaps(body.rect)
            if not body.embedded:
                return body
            body.remove()
