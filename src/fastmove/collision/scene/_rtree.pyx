"""Shapes off the grid, in a packed R-tree that is rebuilt once enough has changed.

Leutenegger, Lopez and Edgington, "STR: A Simple and Efficient Algorithm for R-Tree Packing".
"""

cimport cython
from libc.math cimport sqrt
from libc.stdlib cimport qsort

from fastmove._base.vector cimport free_vector, reserve
from fastmove.collision.scene._fixed_point cimport enclosing, meets
from fastmove.collision.scene._shape cimport REMOVED_SOURCE, new_shape, shapes_of


cdef enum:
    FAN_OUT = 8
    MAX_UNINDEXED = 24  # shapes that are scanned one by one before the tree is rebuilt


@cython.final
cdef class RTree:
    def __cinit__(self, bint moving):
        self.moving = moving

    def __dealloc__(self):
        free_vector(&self.shapes)
        free_vector(&self.nodes)

    cdef int add(self, Shape shape) except -1:
        new_shape(&self.shapes)[0] = shape
        return 0

    cdef Shape* find(self, int64_t source) except NULL:
        cdef Py_ssize_t number
        for number in range(self.shapes.count):
            if shapes_of(&self.shapes)[number].source == source:
                return &shapes_of(&self.shapes)[number]
        raise KeyError(source)

    cdef int remove(self, int64_t source) except -1:
        cdef Shape* shape = self.find(source)
        if shape < shapes_of(&self.shapes) + self.indexed:
            shape.source, shape.layers = REMOVED_SOURCE, 0
            self.removed += 1
        else:
            self.shapes.count -= 1
            shape[0] = shapes_of(&self.shapes)[self.shapes.count]
        return 0

    cdef int collect(self, Box region, uint32_t mask, Vector* found) except -1:
        """Append the shapes that meet a region and a mask, in no particular order."""
        cdef Py_ssize_t count = self.shapes.count
        if not self.moving and (
            count - self.indexed > MAX_UNINDEXED or 2 * self.removed > self.indexed
        ):
            self.rebuild()
        if self.indexed:
            self.descend(self.level_count - 1, 0, region, mask, found)
        count = self.shapes.count - self.indexed
        return scan(shapes_of(&self.shapes) + self.indexed, count, region, mask, found)

    cdef int descend(
        self, int level, Py_ssize_t first, Box region, uint32_t mask, Vector* found
    ) except -1:
        cdef Py_ssize_t node, child, end
        for node in range(first, min(first + FAN_OUT, self.level_sizes[level])):
            if meets(self.levels[level][node], region):
                child = node * FAN_OUT
                if level:
                    self.descend(level - 1, child, region, mask, found)
                else:
                    end = min(child + FAN_OUT, self.indexed)
                    scan(shapes_of(&self.shapes) + child, end - child, region, mask, found)
        return 0

    cdef int rebuild(self) except -1:
        """This makes no Python object, so no finalizer can edit the scene during a query."""
        cdef Shape* shapes = shapes_of(&self.shapes)
        cdef Py_ssize_t number, count = 0, first = 0
        cdef Py_ssize_t node_limit = self.shapes.count // (FAN_OUT - 1) + MAX_LEVELS
        reserve(&self.nodes, node_limit - self.nodes.count, sizeof(Box))
        for number in range(self.shapes.count):
            if shapes[number].source != REMOVED_SOURCE:
                shapes[count] = shapes[number]
                count += 1
        self.shapes.count = self.indexed = count
        self.removed = self.nodes.count = self.level_count = 0
        if not count:
            return 0

        # Sort into columns by x, and each column by y, so that neighbours in the list are close.
        cdef Py_ssize_t per_column = FAN_OUT * max(1, <Py_ssize_t>sqrt(count // FAN_OUT))
        qsort(shapes, count, sizeof(Shape), compare_x)
        while first < count:
            qsort(shapes + first, min(per_column, count - first), sizeof(Shape), compare_y)
            first += per_column
        self.add_level(count)
        while self.level_sizes[self.level_count - 1] > FAN_OUT:
            self.add_level(self.level_sizes[self.level_count - 1])
        return 0

    cdef void add_level(self, Py_ssize_t child_count) noexcept:
        """Bound the nodes of the top level, or at first the shapes, FAN_OUT at a time."""
        cdef int level = self.level_count
        cdef Box* nodes = <Box*>self.nodes.items + self.nodes.count
        cdef Py_ssize_t child
        cdef Box box
        for child in range(child_count):
            box = self.levels[level - 1][child] if level else shapes_of(&self.shapes)[child].box
            if child % FAN_OUT:
                box = enclosing(box, nodes[child // FAN_OUT])
            nodes[child // FAN_OUT] = box
        self.levels[level], self.level_sizes[level] = nodes, (child_count - 1) // FAN_OUT + 1
        self.nodes.count += self.level_sizes[level]
        self.level_count += 1


cdef int compare_x(const void* first, const void* second) noexcept nogil:
    cdef const Shape* a = <const Shape*>first
    cdef const Shape* b = <const Shape*>second
    return sign(a.box.left + a.box.right - b.box.left - b.box.right) or sign(a.source - b.source)


cdef int compare_y(const void* first, const void* second) noexcept nogil:
    cdef const Shape* a = <const Shape*>first
    cdef const Shape* b = <const Shape*>second
    return sign(a.box.top + a.box.bottom - b.box.top - b.box.bottom) or compare_x(a, b)


cdef inline int sign(int64_t value) noexcept nogil:
    return (value > 0) - (value < 0)


cdef inline int scan(
    const Shape* shapes, Py_ssize_t count, Box region, uint32_t mask, Vector* found
) except -1:
    cdef Py_ssize_t number
    for number in range(count):
        if meets(shapes[number].box, region) and shapes[number].layers & mask:
            new_shape(found)[0] = shapes[number]
    return 0
