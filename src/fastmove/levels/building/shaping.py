"""The collision shapes of one chosen tile or object."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from fastmove._base.types import Point
from fastmove.collision.shapes import LADDER, SOLID, Block, Ladder, Shape
from fastmove.levels.building import outlines
from fastmove.levels.building.outlines import Figure
from fastmove.levels.building.pieces import Piece, fits, in_tile, pieces
from fastmove.levels.building.trapezoids import PieceBudget, Trapezoid, trapezoids
from fastmove.levels.contents import sheet_of
from fastmove.levels.model import NO_INFO, LevelData, LevelLayer, LevelObject, TileInfo, fitted
from fastmove.levels.projection import Isometric

Role: TypeAlias = Literal["ladders", "one_way", "solid"]
Part: TypeAlias = Piece | Trapezoid  # a grid keeps slanted trapezoids whole, and a world has none


class TileShapes(NamedTuple):
    inside: list[Shape]  # what its cell holds
    outside: list[Part]  # those that reach past the cell, in pixels from its top left


class Shaper:
    """Makes the shapes for one world or, where overlap is all that matters, for one grid."""

    def __init__(self, level: LevelData, *, for_grid: bool = False) -> None:
        self.budget = PieceBudget()
        self._level, self._for_grid = level, for_grid
        # Layers share their tiles, so each is cut up once. A key starts with a TileInfo's id(),
        # which stays unique because the value keeps that TileInfo alive.
        self._known: dict[tuple[int, int, Role, Point], tuple[TileInfo, TileShapes]] = {}

    @cached_property
    def for_unplaced(self) -> "Shaper":
        """A Shaper for the tiles that no cell has, which must not use up this one's budget."""
        return Shaper(self._level, for_grid=self._for_grid)

    def of_object(self, thing: LevelObject, role: Role) -> list[Part]:
        info = None if role == "ladders" else self._level.tiles.get(thing.tile)
        if self._level.orientation == "isometric":
            info = None  # a tile object is the patch of ground that it stands on
        return self._parts(outlines.object_figures(thing, info), role)

    def of_tile(self, layer: LevelLayer, tile: int, flip: int, role: Role) -> TileShapes:
        info = layer.tiles.get(tile, NO_INFO)
        # Art that rises above a diamond or a hex is height, and covers no more ground.
        if self._level.orientation == "orthogonal" and not all(info.size):
            info = _info_from_art(layer, tile, flip) or info
        key = id(info), flip, role, layer.tile_size
        if key not in self._known:
            self._known[key] = info, self._cut_tile(info, flip, role, layer.tile_size)
        return self._known[key][1]

    def _cut_tile(self, info: TileInfo, flip: int, role: Role, cell: Point) -> TileShapes:
        if self._for_grid and self._level.orientation != "orthogonal":
            return TileShapes([SOLID], [])
        if self._level.orientation == "isometric":
            figures, image = self._on_ground(info, flip), (0.0, 0.0, *cell)
        else:
            figures = outlines.tile_figures(info, flip, cell)
            image = outlines.image_rect(info, flip, cell)
        if role == "ladders" or not figures:
            figures = [Figure(outlines.corners(image))]
        parts = self._parts((outlines.snapped(figure, cell) for figure in figures), role)
        outside = [part for part in parts if not fits(part.rect, cell)]
        if self._for_grid:
            in_place = image == (0, 0, *cell)
            return TileShapes([SOLID] if in_place or len(outside) < len(parts) else [], outside)
        held = (_within(part, cell) for part in parts if isinstance(part, Piece))
        return TileShapes([in_tile(piece, cell) for piece in held if piece], outside)

    def _on_ground(self, info: TileInfo, flip: int) -> list[Figure]:
        """An isometric tile's shapes, which are drawn on its picture, in the level's own space."""
        width, height = self._level.diamond_width, self._level.tile_size[1]
        diamond = Isometric(width, height, width / 2, 0)
        figures = outlines.tile_figures(info, flip, (width, height), 2 * max(height / width, 1))
        return [figure.mapped(lambda point: diamond.from_screen(*point)) for figure in figures]

    def _parts(self, figures: Iterable[Figure], role: Role) -> list[Part]:
        if role == "ladders":  # a ladder is upright, so it takes the bounds
            return [Piece(outlines.bounds(figure.points), LADDER) for figure in figures]
        parts: list[Part] = []
        for figure in figures:
            for trapezoid in trapezoids(figure, self.budget):
                if self._for_grid and not trapezoid.is_rect:
                    parts.append(trapezoid)
                else:
                    parts += pieces(trapezoid, role == "one_way", self.budget)
        return parts


def _info_from_art(layer: LevelLayer, tile: int, flip: int) -> TileInfo | None:
    """The size and offset of a tile that has no record of them, from its art."""
    sheet, cell = sheet_of(layer, tile), layer.tile_size
    if layer.kind != "tiles" or sheet is None or not all(sheet.size):
        return None
    if sheet.size == cell and not any(sheet.offset):
        return None
    if sheet.from_top:
        x, y, width, height = sheet.placed_rect(flip, cell)
    elif sheet.fills_cell:
        x, y, width, height = fitted(sheet.size, cell, sheet.offset, sheet.keeps_aspect)
    else:
        return TileInfo(size=sheet.size, offset=sheet.offset)
    return TileInfo(size=(width, height), offset=(x, y + height - cell[1]))


def _within(piece: Piece, cell: Point) -> Piece | None:
    """What a tile's cell can hold of a piece: all if it fits, or its share of a solid block."""
    if fits(piece.rect, cell):
        return piece
    x, y, width, height = piece.rect
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + width, cell[0]), min(y + height, cell[1])
    if piece.shape == SOLID and left < right and top < bottom:
        return Piece((left, top, right - left, bottom - top), SOLID)
    return None


def flipped_shapes(shape: Shape, flip: int, cell: Point) -> list[Shape]:
    """A shape that the user gave for a tile, once the tile is flipped."""
    if not flip or isinstance(shape, Ladder):
        return [shape]

    def move(point: Point) -> Point:
        x, y = outlines.flipped(point, flip, (1, 1))
        return x * cell[0], y * cell[1]

    figure, budget = outlines.figure_of_shape(shape).mapped(move), PieceBudget()
    if isinstance(shape.one_way, str):
        face = Block(0, 0, 1, 1, one_way=outlines.flipped_face(shape.one_way, flip))
        return [in_tile(Piece(outlines.bounds(figure.points), face), cell)]
    return [
        in_tile(piece, cell)
        for trapezoid in trapezoids(figure, budget)
        for piece in pieces(trapezoid, shape.one_way, budget)
    ]
