"""Fights between ents: weapons, blows, health and death, and the steps `attack` and `take_cover`."""
