"""Search kernels, and the scratch memory that they work in."""
