# Kernels keep their data in numpy arrays that they own, and work through plain pointers:
# a memoryview costs 135 ns to make, and numpy asks the system for huge pages.

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer


cdef inline void* address(object array) except NULL:
    """The first byte of a contiguous array, valid while the caller keeps the array."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* data = view.buf
    PyBuffer_Release(&view)
    return data


cdef inline char* allocate(list owner, size_t size, bint zeroed=True) except NULL:
    """Bytes that start a cache line, in an array that is added to `owner`."""
    import numpy
    cdef size_t line = 64
    array = (numpy.zeros if zeroed else numpy.empty)(size + line, dtype=numpy.uint8)
    owner.append(array)
    cdef char* data = <char*>address(array)
    return data + -<size_t>data % line
