"""Benchmarks: our code and its peers on the same work, in one run, with the answers checked."""
