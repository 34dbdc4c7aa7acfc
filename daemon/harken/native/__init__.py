"""What the numba kernels are built from: the compiler's settings, SIMD lanes and a matrix product."""
