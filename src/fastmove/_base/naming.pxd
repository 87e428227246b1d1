from cpython.object cimport PyTypeObject


cdef inline void publish(type compiled, const char* name) noexcept:
    """Give a compiled class its public name, which save games then use instead of its module's."""
    (<PyTypeObject*>compiled).tp_name = name
