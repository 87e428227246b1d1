from fastmove.paths.map._cells cimport Cell, Cells, Size
from fastmove.paths.search._query cimport Query

cdef int read_agent_size(object agent_size) except -1
cdef int read_options(Query* query, nearest, max_expanded, method, ties) except -1
cdef object read_one_or_many(str name, object value, Size size, Cell* single, Cells* cells)
cdef object read_blocked(Query* query, object blocked, Size size)
