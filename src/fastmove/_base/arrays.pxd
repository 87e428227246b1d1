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
