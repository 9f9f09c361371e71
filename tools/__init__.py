"""The command line, the viewer, training, experiments, benchmarks and help for users' tests."""
