from cpython.object cimport PyObject
from cpython.ref cimport _Py_REFCNT

from fastmove.fleet._graph cimport MoveGraph
from fastmove.paths._navmap cimport NavMap


cdef MoveGraph read_graph(NavMap nav_map, bint counts_turns=*)
cdef MoveGraph edited_graph(MoveGraph graph, NavMap nav_map, bint is_shared)


cdef inline bint has_other_holders(PyObject* attribute) noexcept:
    """It takes a pointer, since passing an object would count as a holder."""
    return _Py_REFCNT(attribute) > 1
