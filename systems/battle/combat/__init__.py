"""Weapons, fire between zones, and the dead."""
