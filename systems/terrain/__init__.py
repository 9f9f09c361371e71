"""The tile world: making a map, changing it, and putting ents and things on it."""
