"""What a map held before its edits, kept for as long as a snapshot lives.

It is an `UndoLog` of pages: the values of some settings, by their terrain and the fields of a
`Page`. A wall or a step takes a byte, and a cost a double. A bulk edit logs each page once.

The borders that a repair lowers in a `LandmarkTable` are pages too, by their table and number.
"""

cimport cython
from libc.string cimport memcmp, memcpy

from fastmove.paths.map._cells cimport cell_of, index_of
from fastmove.paths.map._journal cimport LINK, STEP, WALL
from fastmove.paths.search._landmark_table cimport LandmarkTable

from functools import partial

from fastmove._base.undo import UndoLog


cdef enum:
    PAGE_CELLS = 64  # a link has a page to itself


@cython.final
cdef class EditLog:
    """The caller of every method holds the map's lock."""

    cdef object mark(self):
        if self.undo_log is None:
            self.undo_log = UndoLog()
        return self.undo_log.mark()

    cdef int rewind(self, object mark, dict pages) except -1:
        """Take the log to a mark, and add the pages that the caller must write to follow it."""
        self.undo_log.rewind(mark, partial(gather_pages, self, pages))
        return 0

    cdef bint begin_edit(self) except -1:
        """Say whether this edit has to be recorded."""
        if self.undo_log is not None and self.undo_log.latest() is None:
            self.undo_log = None
        self.last_pages[0].first = self.last_pages[1].first = -1
        return self.undo_log is not None

    cdef int record(self, Terrain terrain, Setting setting, bint is_envelope) except -1:
        cdef int32_t index = index_of(terrain.size, setting.cell)
        cdef Page page = Page(
            setting.kind,
            index if setting.kind == LINK else index - index % PAGE_CELLS,
            Cell(setting.other.x - setting.cell.x, setting.other.y - setting.cell.y),
        )
        if memcmp(&page, &self.last_pages[is_envelope], sizeof(Page)):
            key = terrain, page.kind, page.first, page.offset.x, page.offset.y
            latest = self.undo_log.latest()
            if latest is not None and key not in latest.changes:
                self.undo_log.record(key, read_page(key))
            self.last_pages[is_envelope] = page
        return 0


def gather_pages(EditLog log not None, dict pages not None, dict changes not None):
    """One stage of a rewind. Nothing is written yet, since a later stage may undo this one."""
    for key, contents in changes.items():
        log.undo_log.record(key, pages.get(key) or read_page(key))
        pages[key] = contents


cdef bytes read_page(tuple key):
    if type(key[0]) is LandmarkTable:
        return (<LandmarkTable>key[0]).read_border(key[1])
    cdef Terrain terrain = key[0]
    cdef Page page = Page(key[1], key[2], Cell(key[3], key[4]))
    cdef int32_t number, count = min(
        1 if page.kind == LINK else <int32_t>PAGE_CELLS,
        terrain.size.width * terrain.size.height - page.first,
    )
    cdef double[PAGE_CELLS] values
    cdef char[PAGE_CELLS] flags
    for number in range(count):
        values[number] = terrain.read(setting_on(terrain, page, number))
        flags[number] = values[number] != 0
    if page.kind == WALL or page.kind == STEP:
        return flags[:count]
    return (<char*>values)[:count * sizeof(double)]


cdef int write_page(tuple key, bytes contents) except -1:
    if type(key[0]) is LandmarkTable:
        (<LandmarkTable>key[0]).write_border(key[1], contents)
        return 0
    cdef Terrain terrain = key[0]
    cdef Page page = Page(key[1], key[2], Cell(key[3], key[4]))
    cdef double[PAGE_CELLS] values
    cdef Py_ssize_t number, count = len(contents)
    if page.kind == WALL or page.kind == STEP:
        for number in range(count):
            values[number] = (<const char*>contents)[number]
    else:
        memcpy(values, <const char*>contents, count)
        count //= sizeof(double)
    for number in range(count):
        terrain.write(setting_on(terrain, page, number), values[number])
    return 0


cdef inline Setting setting_on(Terrain terrain, Page page, int32_t number) noexcept:
    cdef Cell cell = cell_of(terrain.size, page.first + number)
    return Setting(page.kind, cell, Cell(cell.x + page.offset.x, cell.y + page.offset.y))
