"""Reading content by declared types: nodes that know their place, prototypes, patches and distributions."""
