"""What all numba kernels share: their options, array types and sparse rows."""
