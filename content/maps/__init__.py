"""Map formats. Each reader turns its format into a drawing with a legend."""
