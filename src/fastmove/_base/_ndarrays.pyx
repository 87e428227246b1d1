"""Makes numpy arrays through its C API, in a fifth of the time that its Python calls take."""

cimport numpy
from cpython.bytes cimport PyBytes_AS_STRING

numpy.import_array()

cdef int[2] TYPE_NUMBERS = [numpy.NPY_INT32, numpy.NPY_FLOAT64]  # in the order of Element


cdef object pairs_in(bytes data, Py_ssize_t count, Element element):
    """A read-only (count, 2) view of the start of some bytes."""
    cdef numpy.npy_intp[2] shape = [count, 2]
    cdef numpy.ndarray array = numpy.PyArray_SimpleNewFromData(
        2, shape, TYPE_NUMBERS[<int>element], PyBytes_AS_STRING(data)
    )
    numpy.PyArray_CLEARFLAGS(array, numpy.NPY_ARRAY_WRITEABLE)
    numpy.set_array_base(array, data)
    return array
