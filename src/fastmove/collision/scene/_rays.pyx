"""Ray casts, one at a time and in batches.

A ray's hit is the earliest of its hits on all shapes, so the searches decide only how few shapes
are tested. Each layer is walked cell by cell, and what is off the grid is then looked up along the
part of the ray that is left. Neighbours in a batch share that look-up where they can.

Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing".
"""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, floor, sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t, uint8_t

from fastmove._base._points cimport Point, distance_between
from fastmove._base.arrays cimport address
from fastmove._base.checks cimport read_point
from fastmove._base.vector cimport ints_of
from fastmove.collision.scene._body_grid cimport BodyEntry, box_around, entries_of
from fastmove.collision.scene._body_order cimport BodyName, precedes
from fastmove.collision.scene._collector cimport forget_obstacles
from fastmove.collision.scene._fixed_point cimport (
    Box, FixedVec, enclosing, grown, round_to_int, swept, to_fixed, to_units
)
from fastmove.collision.scene._intersection cimport (
    Clip, Intersection, Ray, clip_to_box, hit_box, hit_shape, is_missed
)
from fastmove.collision.scene._shape cimport (
    NO_SOURCE, SOLID, Shape, fit_outline, init_box_shape, new_shape, shapes_of
)
from fastmove.collision.scene._targets cimport (
    WHOLE_BATCH, Leg, TargetRow, Targets, along, hit_target, is_same, lists_body, rows_of,
    wall_margin
)
from fastmove.collision.scene._tiles cimport (
    SOLID_TILE, TileAxis, TileGrid, cell_at, cell_box, edge_of
)

import numpy as np

NOTHING = NO_SOURCE  # the source of a miss

cdef object BOOL = np.dtype(np.bool_), BYTE = np.dtype(np.uint8)
cdef object INT64 = np.dtype(np.int64), FLOAT64 = np.dtype(np.float64)


cdef enum:
    MARGIN = 2  # fixed-point steps: more than the error of a point worked out from a time
    MAX_PART_CELLS = 6  # the longest part of a ray that is looked up at once, in tiles or buckets
    SCANS_PER_CELL = 8  # this many bodies or statics are scanned in the time that one cell takes
    MIN_GROUP = 8  # a group of rays that are cast together ends with a row once it has this many
    MAX_GROUP = 64
    MAX_SHARED = 64  # with more shapes than this near a group, each ray looks up its own

# A ray along an axis is cast twice, this many fixed-point steps to either side of its line.
cdef double SIDE_OFFSET = 0.25
cdef double SAME_TIME = 1e-7  # those two hit at once if their fractions of the ray are this close


cdef struct Group:  # consecutive rays of a batch, in world units
    Point starts[MAX_GROUP]
    Point ends[MAX_GROUP]
    Py_ssize_t rows[MAX_GROUP]
    Py_ssize_t count


cdef struct AxisWalk:  # a ray's way through the columns of a layer, or through its rows
    int64_t cell
    int64_t step   # 1 or -1
    double leaves  # when it leaves `cell`; infinite if it never does


def cast(Collector collector not None, start, end, uint32_t mask, ignored, Targets targets):
    """(source, cell index, tile, normal, point, distance, fraction) of the first hit, or None.

    `ignored` is a (source, row), or None. `targets` may be None too.
    """
    cdef Filter filter = new_filter(mask, ignored)
    cdef Hit hit
    cdef Point first = read_point("start", start), last = read_point("end", end)
    cdef bint hits = cast_ray(collector, first, last, &filter, &hit)
    if targets is not None:
        hits |= cast_at_targets(targets, first, last, filter.ignored, &hit)
    if not hits:
        return None
    return (
        hit.first.source, hit.first.cell, collector.scene.tile_id(hit.first.source, hit.first.cell),
        (hit.first.normal.x, hit.first.normal.y), (hit.point.x, hit.point.y), hit.distance,
        hit.fraction,
    )


def cast_batch(
    Collector collector not None, starts, ends, uint32_t mask, ignored, own_rows, Targets targets
):
    """The fields of `RayHits`, and an array of HitName, for contiguous arrays of checked points.

    `ignored` and `targets` are as for `cast`. `own_rows` is None, or contiguous int64: for each
    row of rays, the row that it skips of the ignored source.
    """
    cdef const double[:, :, ::1] start_table, end_table
    shape, start_table, end_table = shape_and_tables(starts, ends)
    if own_rows is not None and len(own_rows) != shape[0]:
        raise ValueError(
            f"ignore must have a row for each of the {shape[0]} rows of rays, not {len(own_rows)}"
        )
    cdef Filter filter = new_filter(mask, ignored)
    results = new_results(shape)
    cdef uint8_t* flags = <uint8_t*>address(results[0])
    cdef double* fractions = <double*>address(results[1])
    cdef Point* points = <Point*>address(results[2])
    cdef Point* normals = <Point*>address(results[3])
    cdef HitName* names = <HitName*>address(results[4])
    cdef Py_ssize_t count = results[0].size, columns = shape[1] if len(shape) == 2 else 1
    cdef Py_ssize_t index = 0, number
    cdef const int64_t* skipped = NULL if own_rows is None else <int64_t*>address(own_rows)
    cdef Group group
    cdef Hit hit
    if targets is not None:
        targets.sort()
    while index < count:
        PyErr_CheckSignals()  # only between groups, since a signal's handler may use the collector
        read_group(&group, start_table, end_table, columns, index, count)
        filter.is_gathered = gather_for_group(collector, &group, &filter)
        for number in range(group.count):
            if skipped != NULL:
                filter.ignored.row = skipped[group.rows[number]]
            flags[index] = cast_ray(
                collector, group.starts[number], group.ends[number], &filter, &hit
            )
            if targets is not None:
                flags[index] |= cast_at_targets(
                    targets, group.starts[number], group.ends[number], filter.ignored, &hit
                )
            name_hit(&names[index], collector.scene, &hit.first)
            fractions[index], points[index] = hit.fraction, hit.point
            normals[index] = hit.first.normal
            index += 1
    return results


def rows_named(names, int64_t source, int64_t row):
    """For each of an array of HitName, its row within the thing of this name, or -1."""
    names = np.ascontiguousarray(names, INT64)
    result = np.empty(names.shape[:names.ndim - 1], INT64)
    cdef const int64_t* fields = <int64_t*>address(names)
    cdef int64_t* rows = <int64_t*>address(result)
    cdef Py_ssize_t number, count = result.size
    for number in range(count):
        if source == NO_SOURCE or fields[3 * number] != source:
            rows[number] = -1
        elif row == WHOLE_BATCH:
            rows[number] = fields[3 * number + 1]
        else:
            rows[number] = 0 if fields[3 * number + 1] == row else -1
    return result


cdef tuple new_results(tuple shape):
    """The three large arrays share a block. Apart, glibc frees their pages after every call, and
    fetching those again takes a fifth as long as the rays do."""
    hit = np.empty(shape, BOOL)
    cdef Py_ssize_t count = hit.size
    block = np.empty(count * (2 * sizeof(Point) + sizeof(HitName)), BYTE)
    return (
        hit,
        np.empty(shape),
        np.ndarray((*shape, 2), FLOAT64, block),
        np.ndarray((*shape, 2), FLOAT64, block, count * sizeof(Point)),
        np.ndarray((*shape, 3), INT64, block, 2 * count * sizeof(Point)),
    )


cdef Filter new_filter(uint32_t mask, ignored) except *:
    serial, row = ignored or (NO_SOURCE, 0)
    return Filter(mask, BodyName(serial, row), NULL, False)


cdef tuple shape_and_tables(starts, ends):
    """The shape is (n,) or (n, k). Unlike numpy's, this broadcasting lines up the first axes."""
    cdef int axes = max(starts.ndim, ends.ndim, 2) - 1
    cdef tuple shape
    if axes <= 2:
        start_table, end_table = as_table(starts), as_table(ends)
        first, second = start_table.shape, end_table.shape
        shape = shared_length(first[0], second[0]), shared_length(first[1], second[1])
        if -1 not in shape:
            return shape[:axes], start_table, end_table
    raise ValueError(
        "starts and ends must each have shape (2,), (n, 2) or (n, k, 2), with the same n and k or "
        f"with 1, not {starts.shape} and {ends.shape}"
    )


cdef as_table(points):
    """As (n, k, 2), where an axis of length 1 serves every row or column."""
    cdef tuple shape = points.shape
    return points.reshape(shape[0] if len(shape) > 1 else 1, shape[1] if len(shape) > 2 else 1, 2)


cdef inline Py_ssize_t shared_length(Py_ssize_t first, Py_ssize_t second) noexcept:
    """Of two axes, or -1 if they do not match."""
    if first == 1:
        return second
    return first if second == 1 or second == first else -1


cdef inline void read_group(
    Group* group, const double[:, :, ::1] starts, const double[:, :, ::1] ends, Py_ssize_t columns,
    Py_ssize_t first, Py_ssize_t total
) noexcept:
    cdef Py_ssize_t row = first // columns, column = first % columns, count = 0
    while count < min(total - first, MAX_GROUP) and (column or count < MIN_GROUP):
        group.starts[count] = point_in(starts, row, column)
        group.ends[count] = point_in(ends, row, column)
        group.rows[count] = row
        count += 1
        column += 1
        if column == columns:
            row, column = row + 1, 0
    group.count = count


cdef inline Point point_in(
    const double[:, :, ::1] table, Py_ssize_t row, Py_ssize_t column
) noexcept:
    row, column = min(row, table.shape[0] - 1), min(column, table.shape[1] - 1)
    return Point(table[row, column, 0], table[row, column, 1])


cdef inline bint gather_for_group(
    Collector collector, const Group* group, const Filter* filter
) except -1:
    """Look up what is off the grid once for all the rays, if that pays, and say whether it did."""
    if not has_off_grid(collector.scene):
        return False
    cdef Box region = enclosing(
        bounds_of(group.starts, group.count), bounds_of(group.ends, group.count)
    )
    cdef int64_t max_cells = <int64_t>(MAX_PART_CELLS * sqrt(group.count))  # a part's area for each
    if is_too_large(collector.scene, region, filter.mask, max_cells):
        return False
    gather(collector, grown(region, MARGIN, MARGIN), filter)
    return collector.found.count <= MAX_SHARED


cdef inline Box bounds_of(const Point* points, Py_ssize_t count) noexcept:
    cdef Point low = points[0], high = points[0], point
    for point in points[1:count]:
        low = Point(min(low.x, point.x), min(low.y, point.y))
        high = Point(max(high.x, point.x), max(high.y, point.y))
    return Box(to_fixed(low.x), to_fixed(low.y), to_fixed(high.x), to_fixed(high.y))


cdef bint cast_at_targets(
    Targets targets, Point start, Point end, BodyName ignored, Hit* hit
) except -1:
    """Replace a ray's hit on the level, or its miss, if a target is nearer. Say whether one is."""
    cdef double length = distance_between(start, end), share = 1
    if hit.first.time != INFINITY:
        if hit.distance <= wall_margin():
            return False
        share = (hit.distance - wall_margin()) / length
    cdef Point delta = Point((end.x - start.x) * share, (end.y - start.y) * share)
    cdef Leg leg = Leg(Ray(start, delta), 0, 1)
    cdef Intersection best = Intersection(INFINITY, Point(0, 0), NO_SOURCE, 0)
    cdef const TargetRow* row
    cdef int64_t number
    cdef double time
    cdef Point normal
    targets.collect_along(&leg.ray, 0)
    for number in ints_of(&targets.near)[:targets.near.count]:
        row = &rows_of(targets)[number]
        time = INFINITY if is_same(row.name, ignored) else hit_target(row, &leg, 0, &normal)
        if time < best.time or (
            time == best.time and precedes(row.name, BodyName(best.source, best.cell))
        ):
            best = Intersection(time, normal, row.name.serial, row.name.row)
    if best.time == INFINITY:
        return False
    hit.first, hit.point, hit.fraction = best, along(&leg.ray, best.time), best.time * share
    hit.distance = hit.fraction * length
    return True


cdef bint cast_at_level(
    Collector collector, Point start, Point end, const Filter* filter, Hit* hit
) except -1:
    """`cast_ray` for other modules. Here it is inlined."""
    return cast_ray(collector, start, end, filter, hit)


cdef inline bint cast_ray(
    Collector collector, Point start, Point end, const Filter* filter, Hit* hit
) except -1:
    """Fill in `hit`, for a miss too, and say whether the ray hits."""
    cdef Point origin = Point(to_fixed(start.x), to_fixed(start.y))
    cdef Point delta = Point(to_fixed(end.x) - origin.x, to_fixed(end.y) - origin.y)
    cdef Point side = Point(SIDE_OFFSET * (delta.x == 0), SIDE_OFFSET * (delta.y == 0))
    cdef Ray ray = Ray(Point(origin.x + side.x, origin.y + side.y), delta)
    cdef Intersection other
    trace(collector, &ray, filter, &hit.first)
    if (side.x or side.y) and hit.first.time != INFINITY:
        # The later hit counts, so a ray runs along a surface but not between two solid tiles.
        ray.start = Point(origin.x - side.x, origin.y - side.y)
        trace(collector, &ray, filter, &other)
        if other.time > hit.first.time + SAME_TIME:
            hit.first = other
    if hit.first.time == INFINITY:
        hit.point, hit.fraction = end, 1
        return False
    ray.start = origin
    cdef FixedVec at = point_at(&ray, hit.first.time)
    cdef double length = distance_between(start, end)
    hit.point = Point(to_units(at.x), to_units(at.y))
    hit.distance = distance_between(start, hit.point)
    hit.fraction = min(hit.distance / length, 1.0) if length else 0
    return True


cdef inline FixedVec point_at(const Ray* ray, double time) noexcept:
    return FixedVec(
        round_to_int(ray.start.x + time * ray.delta.x),
        round_to_int(ray.start.y + time * ray.delta.y)
    )


cdef int trace(
    Collector collector, const Ray* ray, const Filter* filter, Intersection* best
) except -1:
    cdef const TileGrid* grid
    best[0] = Intersection(INFINITY, Point(0, 0), NO_SOURCE, 0)
    for grid in collector.scene.tile_grids[:collector.scene.tile_grid_count]:
        if grid.layers & filter.mask:
            walk_layer(grid, ray, best)
    if filter.is_gathered:
        if collector.found.count:
            hit_gathered(collector, region_of(ray, 0, min(best.time, 1.0)), ray, filter, best)
    elif has_off_grid(collector.scene):
        trace_off_grid(collector, ray, filter, 0, min(best.time, 1.0), best)
    return 0


cdef inline bint has_off_grid(Scene scene) noexcept:
    return scene.has_off_grid or scene.solid_bodies.count


cdef inline void walk_layer(const TileGrid* grid, const Ray* ray, Intersection* best) noexcept:
    """Test each cell that the ray touches, until it is past the best hit.

    The time of each edge comes from the same division as in `clip_to_slab`, and not from a running
    sum, so the walk and the tests of shapes agree on which side of a corner the ray passes.
    """
    cdef Point entry = ray.start
    cdef Clip clip
    if not (
        grid.bounds.left < entry.x < grid.bounds.right
        and grid.bounds.top < entry.y < grid.bounds.bottom
    ):
        clip_to_box(&clip, ray, grid.bounds)
        if is_missed(&clip):
            return
        entry.x += max(clip.enters, 0.0) * ray.delta.x
        entry.y += max(clip.enters, 0.0) * ray.delta.y
    cdef AxisWalk across = start_walk(&grid.columns, entry.x, ray.start.x, ray.delta.x)
    cdef AxisWalk down = start_walk(&grid.rows, entry.y, ray.start.y, ray.delta.y)
    cdef double limit = min(best.time, 1.0)
    while True:
        if grid.kinds[down.cell * grid.columns.count + across.cell]:
            hit_tile(grid, across.cell, down.cell, ray, best)
            limit = min(best.time, 1.0)
        if min(across.leaves, down.leaves) > limit:
            return
        if down.leaves < across.leaves:
            if not advance(&down, &grid.rows, ray.start.y, ray.delta.y):
                return
            continue
        # Through a corner, the ray also touches the cell that the walk is about to go round.
        if down.leaves == across.leaves and has_cell(&grid.rows, down.cell + down.step):
            hit_tile(grid, across.cell, down.cell + down.step, ray, best)
        if not advance(&across, &grid.columns, ray.start.x, ray.delta.x):
            return


cdef inline AxisWalk start_walk(
    const TileAxis* axis, double entry, double start, double delta
) noexcept:
    """Begin a little before `entry`, since a cell too many does no harm."""
    cdef AxisWalk walk
    walk.step = 1 if delta > 0 else -1
    walk.cell = cell_at(axis, <int64_t>floor(entry) - MARGIN * walk.step * (delta != 0))
    walk.cell = min(max(walk.cell, 0), axis.count - 1)
    walk.leaves = leaving_time(&walk, axis, start, delta) if delta else INFINITY
    return walk


cdef inline bint advance(AxisWalk* walk, const TileAxis* axis, double start, double delta) noexcept:
    """Go to the next cell, and say whether the layer has it."""
    walk.cell += walk.step
    walk.leaves = leaving_time(walk, axis, start, delta)
    return has_cell(axis, walk.cell)


cdef inline double leaving_time(
    const AxisWalk* walk, const TileAxis* axis, double start, double delta
) noexcept:
    return (edge_of(axis, walk.cell + (walk.step > 0)) - start) / delta


cdef inline bint has_cell(const TileAxis* axis, int64_t cell) noexcept:
    return <uint64_t>cell < <uint64_t>axis.count


cdef inline void hit_tile(
    const TileGrid* grid, int64_t column, int64_t row, const Ray* ray, Intersection* best
) noexcept:
    cdef int64_t index = row * grid.columns.count + column
    if grid.kinds[index] == SOLID_TILE:
        hit_box(cell_box(grid, column, row), grid.serial, index, ray, best)
    else:
        hit_outlines(grid, index, cell_box(grid, column, row), ray, best)


cdef void hit_outlines(
    const TileGrid* grid, int64_t index, Box bounds, const Ray* ray, Intersection* best
) noexcept:
    cdef int shape_set = grid.set_numbers[index], outline
    cdef Shape shape
    for outline in range(grid.starts[shape_set], grid.starts[shape_set + 1]):
        fit_outline(&shape, &grid.outlines[outline], bounds)
        shape.source, shape.cell = grid.serial, index
        hit_shape(&shape, ray, best)


cdef int trace_off_grid(
    Collector collector, const Ray* ray, const Filter* filter, double early, double late,
    Intersection* best
) except -1:
    """Test the bounded edges, statics, platforms and solid bodies near a part of the ray."""
    cdef Box region = region_of(ray, early, late)
    cdef double middle = (early + late) / 2
    if is_too_large(collector.scene, region, filter.mask, MAX_PART_CELLS):
        trace_off_grid(collector, ray, filter, early, middle, best)
        if best.time >= middle:
            trace_off_grid(collector, ray, filter, middle, late, best)
    else:
        gather(collector, region, filter)
        hit_gathered(collector, region, ray, filter, best)
    return 0


cdef inline Box region_of(const Ray* ray, double early, double late) noexcept:
    cdef FixedVec first = point_at(ray, early), last = point_at(ray, late)
    return grown(swept(first, last.x - first.x, last.y - first.y), MARGIN, MARGIN)


cdef inline bint is_too_large(Scene scene, Box region, uint32_t mask, int64_t max_cells) noexcept:
    """Whether to look up a region in parts. Few bodies and shapes are quicker to scan whole."""
    cdef int64_t width = region.right - region.left, height = region.bottom - region.top
    cdef int64_t buckets = max(width, height) >> scene.solid_bodies.level
    if max_cells < buckets < scene.solid_bodies.count // SCANS_PER_CELL:
        return True
    return (
        scene.statics.shapes.count + scene.platforms.shapes.count > max_cells * SCANS_PER_CELL
        and (width > max_cells * scene.tile.x or height > max_cells * scene.tile.y)
        and scene.meets_layer(region, mask)
    )


cdef int gather(Collector collector, Box region, const Filter* filter) except -1:
    """Fill `collector.found` with the shapes off the grid, and the solid bodies, in a region."""
    cdef const BodyEntry* entry
    cdef Shape* shape
    cdef int64_t number
    forget_obstacles(collector)
    collector.found.count = 0
    collector.collect_off_grid(region, filter.mask)
    collector.scene.solid_bodies.collect(&region, &collector.entries)
    for number in ints_of(&collector.entries)[:collector.entries.count]:
        entry = &entries_of(collector.scene.solid_bodies)[number]
        if entry.layer & filter.mask and entry.active[0] and not (
            filter.left_out and lists_body(filter.left_out, BodyName(entry.serial, entry.row))
        ):
            shape = new_shape(&collector.found)
            init_box_shape(shape, box_around(entry.at, entry.half), SOLID)
            shape.source, shape.cell = entry.serial, entry.row
    return 0


cdef inline void hit_gathered(
    Collector collector, Box region, const Ray* ray, const Filter* filter, Intersection* best
) noexcept:
    cdef const Shape* shape
    for shape in shapes_of(&collector.found)[:collector.found.count]:
        # Each comparison alone is unpredictable, so there is one branch on all four.
        if (
            (shape.box.left < region.right) & (region.left < shape.box.right)
            & (shape.box.top < region.bottom) & (region.top < shape.box.bottom)
        ) and not (shape.source == filter.ignored.serial and shape.cell == filter.ignored.row):
            hit_shape(shape, ray, best)
