"""Controllers for characters, in plain Python over the kernels."""
