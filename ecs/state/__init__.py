"""A world's state as data: snapshots, the hash, the stored form and its migrations."""
