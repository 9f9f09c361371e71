"""The data of battles: matches, squads and soldiers, the zone graph, and the ground of a siege."""
