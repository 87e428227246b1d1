"""Shapes off the grid, in a packed R-tree that is rebuilt once enough has changed.

Leutenegger, Lopez and Edgington, "STR: A Simple and Efficient Algorithm for R-Tree Packing".
"""

cimport cython
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport free_items
from fastmove.collision.scene._fixed_point cimport meets

import math

import numpy as np


cdef enum:
    FAN_OUT = 8
    MOST_UNINDEXED = 24
    DEAD = -2  # the source of a removed shape


@cython.final
cdef class RTree:
    def __cinit__(self, bint moving):
        self.moving = moving

    def __dealloc__(self):
        free_items(self.shapes.items)

    cdef int add(self, Shape shape) except -1:
        new_shape(&self.shapes)[0] = shape
        return 0

    cdef Shape* find(self, int64_t source) except NULL:
        cdef Py_ssize_t number
        for number in range(shape_count(&self.shapes)):
            if shapes_of(&self.shapes)[number].source == source:
                return &shapes_of(&self.shapes)[number]
        raise KeyError(source)

    cdef int remove(self, int64_t source) except -1:
        cdef Shape* shape = self.find(source)
        if shape < shapes_of(&self.shapes) + self.indexed:
            shape.source, shape.layers = DEAD, 0
            self.removed += 1
        else:
            self.shapes.count -= shape_items()
            shape[0] = shapes_of(&self.shapes)[shape_count(&self.shapes)]
        return 0

    cdef int collect(self, Box region, uint32_t mask, IntVector* found) except -1:
        """Append the shapes that meet a region and a mask, in no particular order."""
        cdef Py_ssize_t count = shape_count(&self.shapes)
        if not self.moving and (
            count - self.indexed > MOST_UNINDEXED or 2 * self.removed > self.indexed
        ):
            self.rebuild()
        if self.indexed:
            self.descend(self.level_count - 1, 0, region, mask, found)
        return pick(&self.shapes, self.indexed, shape_count(&self.shapes), region, mask, found)

    cdef int descend(
        self, int level, Py_ssize_t first, Box region, uint32_t mask, IntVector* found
    ) except -1:
        cdef Py_ssize_t node, child, end
        for node in range(first, min(first + FAN_OUT, self.level_sizes[level])):
            if meets(self.levels[level][node], region):
                child = node * FAN_OUT
                if level:
                    self.descend(level - 1, child, region, mask, found)
                else:
                    end = min(child + FAN_OUT, self.indexed)
                    pick(&self.shapes, child, end, region, mask, found)
        return 0

    cdef int rebuild(self) except -1:
        cdef Shape* shapes = shapes_of(&self.shapes)
        cdef Py_ssize_t number, count = shape_count(&self.shapes)
        rows = np.empty((count, shape_items()), dtype=np.int64)
        memcpy(address(rows), shapes, count * sizeof(Shape))
        rows = rows[[number for number in range(count) if shapes[number].source != DEAD]]
        count = len(rows)

        # Sort into columns by x, and each column by y, so that neighbours in the list are close.
        boxes = rows[:, :4]
        per_column = FAN_OUT * max(1, math.isqrt(count // FAN_OUT))
        columns = np.argsort(np.argsort(boxes[:, 0] + boxes[:, 2], kind="stable")) // per_column
        rows = np.ascontiguousarray(rows[np.lexsort((boxes[:, 1] + boxes[:, 3], columns))])
        levels, boxes = [], rows[:, :4]
        while count and (not levels or len(boxes) > FAN_OUT):
            starts = np.arange(0, len(boxes), FAN_OUT)
            low = np.minimum.reduceat(boxes[:, :2], starts)
            high = np.maximum.reduceat(boxes[:, 2:], starts)
            boxes = np.ascontiguousarray(np.hstack([low, high]))
            levels.append(boxes)

        memcpy(shapes, address(rows), count * sizeof(Shape))
        self.shapes.count, self.indexed, self.removed = count * shape_items(), count, 0
        self.level_arrays, self.level_count = levels, len(levels)
        for number in range(self.level_count):
            self.levels[number] = <Box*>address(levels[number])
            self.level_sizes[number] = len(levels[number])
        return 0


cdef inline int pick(
    const IntVector* shapes, Py_ssize_t first, Py_ssize_t end, Box region, uint32_t mask, IntVector* found
) except -1:
    cdef const Shape* shape
    cdef Py_ssize_t number
    for number in range(first, end):
        shape = &shapes_of(shapes)[number]
        if meets(shape.box, region) and shape.layers & mask:
            new_shape(found)[0] = shape[0]
    return 0
