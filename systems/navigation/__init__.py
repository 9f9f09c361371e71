"""The route planner, as a service for any system: the hierarchy, each ent's view of it, and distances to goals."""
