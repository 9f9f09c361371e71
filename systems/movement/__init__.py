"""Movement: right of way settles each tick's moves, and a joint search untangles what still stalls."""
