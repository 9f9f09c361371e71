"""The built-in steps, conditions and scores that belong to no one ability."""
