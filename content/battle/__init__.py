"""The content of battles: fields, forces, commanders and network files."""
