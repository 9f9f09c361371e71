"""What maps from level editors have in common: layers of cells and objects, with classes, properties and art."""
