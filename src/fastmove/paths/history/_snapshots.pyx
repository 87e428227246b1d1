"""Takes a map back to an earlier moment, by writing the pages in its `EditLog`.

To everything that is derived from the map, that is one more edit. The landmarks' envelope is put
back as well, since it breaks ties, and so is their table, since no repair can raise a distance.
Each tree of cuts goes back to the dissection that it had.
"""

cimport cython
from libc.stdint cimport int64_t

from fastmove.paths._navmap cimport NavMap
from fastmove.paths.hierarchy._hierarchy cimport Hierarchy
from fastmove.paths.history._edit_log cimport write_page
from fastmove.paths.map._terrain cimport Terrain
from fastmove.paths.search._landmark_table cimport LandmarkTable
from fastmove.paths.search._landmarks cimport Landmarks

from fastmove.paths import _edits


@cython.final
cdef class MapSnapshot:
    """Whoever makes or restores one holds the map's lock."""

    cdef NavMap nav_map
    cdef object mark
    cdef Landmarks landmarks
    cdef LandmarkTable table
    cdef dict hierarchies
    cdef list dissections  # each of those with the dissection that it had

    def __cinit__(self, NavMap nav_map not None):
        self.table = nav_map.landmark_table()  # repaired now, and not after every restore
        self.nav_map, self.mark = nav_map, nav_map.edit_log.mark()
        if self.table is not None:
            self.table.undo_log = nav_map.edit_log.undo_log
        self.landmarks, self.hierarchies = nav_map.landmarks, nav_map.hierarchies
        self.dissections = [
            (each, each.dissection) for each in self.hierarchies.values() if each is not None
        ]

    def restore(self):
        pages = {}
        try:
            self.nav_map.edit_log.rewind(self.mark, pages)
        except KeyboardInterrupt:  # the log has moved and the map has not, so finish first
            self.nav_map.edit_log.rewind(self.mark, pages)
            self.write(pages)
            raise
        self.write(pages)

    cdef int write(self, dict pages) except -1:
        cdef Terrain terrain
        cdef int64_t edit_count
        edit_counts = {}
        if self.nav_map.landmarks is not None:
            (<Landmarks>self.nav_map.landmarks).table = None  # in case a write fails
        try:
            for key, contents in pages.items():
                if type(key[0]) is Terrain:
                    terrain = key[0]
                    edit_counts.setdefault(terrain, terrain.journal.count)
                write_page(key, contents)
        finally:
            for terrain, edit_count in edit_counts.items():
                terrain.finish_writing()
                if terrain is self.nav_map.terrain:
                    self.nav_map.version += terrain.journal.count != edit_count
        self.nav_map.landmarks, self.nav_map.hierarchies = self.landmarks, self.hierarchies
        if self.table is not None:
            self.table.read_envelope()
        if self.landmarks is not None:
            self.landmarks.table = self.table
        for hierarchy, dissection in self.dissections:
            (<Hierarchy>hierarchy).restore(dissection)
        return 0


def clear_all_but_walls(NavMap nav_map not None):
    """Remove the costs, the links and what `prepare` built. A snapshot can bring them back."""
    with nav_map.lock:
        nav_map.landmarks, nav_map.hierarchies = None, {}
        costs, links = nav_map.terrain.costs.array, nav_map.terrain.passages.link_costs()
        weighted = () if costs is None else costs != 1
    _edits.set_cost(nav_map, weighted, 1)
    if links:
        _edits.set_link(nav_map, *zip(*links), None, False)
