"""Numba kernels, and all that touches the internals of Numba."""
