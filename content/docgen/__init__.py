"""The reference and the JSON Schema, generated from the declarations."""
