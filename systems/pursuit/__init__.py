"""Pursuit: intercept, cut off at a door, or chase. The three rules are in `aiming`."""
