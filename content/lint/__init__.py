"""The warnings of `entworld check`, about what is allowed but probably a mistake."""
