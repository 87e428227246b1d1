"""Shapes off the grid, in a packed R-tree.

A new shape waits in a list, and one that moves stretches the nodes above it. The tree is rebuilt
once that has cost searches about as much as rebuilding does, which reorders the shapes.

Leutenegger, Lopez and Edgington, "STR: A Simple and Efficient Algorithm for R-Tree Packing".
"""

cimport cython
from libc.math cimport sqrt
from libc.stdlib cimport bsearch, qsort

from fastmove._base.vector cimport free_vector, reserve
from fastmove.collision.scene._fixed_point cimport enclosing, meets
from fastmove.collision.scene._shape cimport REMOVED_SOURCE, new_shape, shapes_of


cdef enum:
    FAN_OUT = 8
    USUAL_TESTS = 24     # of shapes that it does not find, for a search of a good tree
    REBUILD_TESTS = 128  # as many take about as long as one shape's share of a rebuild


cdef struct Place:
    int64_t source
    Py_ssize_t number  # in `shapes`


@cython.final
cdef class RTree:
    def __dealloc__(self):
        free_vector(&self.shapes)
        free_vector(&self.places)
        free_vector(&self.nodes)

    cdef int add(self, Shape shape) except -1:
        new_shape(&self.shapes)[0] = shape
        self.has_changed = True
        return 0

    cdef Shape* find(self, int64_t source) except NULL:
        """The result is valid until the next call of any method."""
        self.note_waste(0)  # any rebuild that is due comes first, since it moves the shapes
        cdef Shape* shapes = shapes_of(&self.shapes)
        cdef const Place* place
        cdef Place wanted = Place(source, 0)
        cdef Py_ssize_t number
        if self.indexed:
            self.list_places()
            place = <Place*>bsearch(
                &wanted, self.places.items, self.indexed, sizeof(Place), compare_sources
            )
            if place != NULL and shapes[place.number].source == source:
                return &shapes[place.number]
        for number in reversed(range(self.indexed, self.shapes.count)):
            if shapes[number].source == source:
                self.wasted_tests += max(self.shapes.count - number - USUAL_TESTS, 0)
                return &shapes[number]
        raise KeyError(source)

    cdef int remove(self, int64_t source) except -1:
        cdef Shape* shape = self.find(source)
        if shape < shapes_of(&self.shapes) + self.indexed:
            shape.source, shape.layers = REMOVED_SOURCE, 0
            self.removed += 1
            self.has_changed = True
        else:
            self.shapes.count -= 1
            shape[0] = shapes_of(&self.shapes)[self.shapes.count]
        return 0

    cdef int move(self, int64_t source, Box box) except -1:
        cdef Shape* shape = self.find(source)
        cdef Py_ssize_t node = shape - shapes_of(&self.shapes)
        cdef int level
        shape.box = box
        if node < self.indexed:
            self.has_changed = True
            for level in range(self.level_count):
                node //= FAN_OUT
                self.levels[level][node] = self.fit_node(level, node)
        return 0

    cdef int collect(self, Box region, uint32_t mask, Vector* found) except -1:
        """Append the shapes that meet a region and a mask, in no particular order."""
        cdef Py_ssize_t tests = self.shapes.count - self.indexed, first = found.count
        if tests > self.indexed + USUAL_TESTS or 2 * self.removed > self.indexed:
            self.rebuild()
            tests = 0
        scan(shapes_of(&self.shapes) + self.indexed, tests, region, mask, found)
        if self.indexed:
            tests += self.descend(self.level_count - 1, 0, region, mask, found)
        if self.has_changed:
            self.note_waste(tests - (found.count - first))
        return 0

    cdef Py_ssize_t descend(
        self, int level, Py_ssize_t first, Box region, uint32_t mask, Vector* found
    ) except -1:
        """Gives the number of shapes tested."""
        cdef Py_ssize_t node, child, count, tests = 0
        for node in range(first, min(first + FAN_OUT, self.level_sizes[level])):
            if meets(self.levels[level][node], region):
                child = node * FAN_OUT
                if level:
                    tests += self.descend(level - 1, child, region, mask, found)
                else:
                    count = min(<Py_ssize_t>FAN_OUT, self.indexed - child)
                    scan(shapes_of(&self.shapes) + child, count, region, mask, found)
                    tests += count
        return tests

    cdef inline int note_waste(self, Py_ssize_t tests) except -1:
        self.wasted_tests += max(tests - USUAL_TESTS, 0)
        if self.wasted_tests > REBUILD_TESTS * self.shapes.count:
            self.rebuild()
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
        self.removed = self.places.count = self.nodes.count = self.level_count = 0
        self.has_changed, self.wasted_tests = False, 0
        if not count:
            return 0

        # Sort into columns by x, and each column by y, so that neighbours in the list are close.
        cdef Py_ssize_t per_column = FAN_OUT * max(1, <Py_ssize_t>sqrt(count // FAN_OUT))
        qsort(shapes, count, sizeof(Shape), compare_x)
        while first < count:
            qsort(shapes + first, min(per_column, count - first), sizeof(Shape), compare_y)
            first += per_column
        cdef int level = 0
        while level == 0 or count > FAN_OUT:
            count = (count - 1) // FAN_OUT + 1
            self.levels[level] = <Box*>self.nodes.items + self.nodes.count
            self.level_sizes[level] = count
            for number in range(count):
                self.levels[level][number] = self.fit_node(level, number)
            self.nodes.count += count
            level += 1
        self.level_count = level
        return 0

    cdef int list_places(self) except -1:
        cdef Py_ssize_t number
        if not self.places.count:
            reserve(&self.places, self.indexed, sizeof(Place))
            for number in range(self.indexed):
                (<Place*>self.places.items)[number] = Place(
                    shapes_of(&self.shapes)[number].source, number
                )
            qsort(self.places.items, self.indexed, sizeof(Place), compare_sources)
            self.places.count = self.indexed
        return 0

    cdef Box fit_node(self, int level, Py_ssize_t node) noexcept:
        """The box round a node's children, which at level 0 are shapes."""
        cdef const Shape* shapes = shapes_of(&self.shapes)
        cdef Py_ssize_t first = node * FAN_OUT, child
        cdef Py_ssize_t end = self.level_sizes[level - 1] if level else self.indexed
        cdef Box box = self.levels[level - 1][first] if level else shapes[first].box
        for child in range(first + 1, min(first + FAN_OUT, end)):
            box = enclosing(box, self.levels[level - 1][child] if level else shapes[child].box)
        return box


cdef int compare_sources(const void* first, const void* second) noexcept nogil:
    return sign((<const Place*>first).source - (<const Place*>second).source)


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
