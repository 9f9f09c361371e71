"""Seeded random maps."""


def building(rng, floors=3, across=4, down=3, room=5):
    """Floors of rooms with random doors, furniture and slow tiles. Returns them, and stairs that do not line up."""
    width, height = across * (room + 1) + 1, down * (room + 1) + 1
    drawn = []
    for _ in range(floors):
        rows = [
            ["#" if x % (room + 1) == 0 or y % (room + 1) == 0 else "." for x in range(width)] for y in range(height)
        ]
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                if rows[y][x] == "#":
                    rows[y][x] = rng.choices("#+.", (85, 13, 2))[0]
                else:
                    rows[y][x] = rng.choices(".t~", (90, 6, 4))[0]
        drawn.append(rows)

    def free_tile(level):
        while True:
            x, y = rng.randrange(width), rng.randrange(height)
            if drawn[level][y][x] == ".":
                return [x, y, level]

    stairs = [[free_tile(level), free_tile(level + 1)] for level in range(floors - 1) for _ in range(rng.randint(1, 3))]
    return [["".join(row) for row in rows] for rows in drawn], stairs


def open_ground(rng, width=70, height=50, walls=0.15):
    """One large room, strewn with walls and slow tiles, and crossed by a few long walls."""
    rows = [rng.choices(".#~", (1 - walls - 0.02, walls, 0.02), k=width) for _ in range(height)]
    for _ in range(4):
        x, top = rng.randrange(width), rng.randrange(height)
        for y in range(top, min(top + height // 2, height)):
            rows[y][x] = "#"
    return [["".join(row) for row in rows]], []
