"""Reading and writing files: text, YAML and archives of arrays."""
