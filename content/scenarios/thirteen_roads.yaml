# The 29 zones and 13 roads of Eigirdas (2013). Blue starts in zone 1 and red in zone 2.
description: The field of the thesis, with 29 zones and 13 roads
seed: 1

battle:
  # Zone names are text, so 1 and "1" are the same zone. Positions are in metres.
  # Cover is the share of damage that a squad at rest there is spared.
  zones:
    1: {at: [50, 0], capacity: 30, cover: 0.3}
    2: {at: [50, 120], capacity: 30, cover: 0.3}
    3: {at: [28, 12], capacity: 15, cover: 0.5}
    4: {at: [48, 22], capacity: 15, cover: 0.3}
    5: {at: [66, 18], capacity: 20, cover: 0.5}
    6: {at: [78, 4], capacity: 10, cover: 0.5}
    7: {at: [14, 30], capacity: 10, cover: 0.4}
    8: {at: [30, 38], capacity: 15, cover: 0.5}
    9: {at: [46, 42], capacity: 15, cover: 0.2}
    10: {at: [78, 40], capacity: 20, cover: 0.5}
    11: {at: [96, 34], capacity: 20, cover: 0.4}
    12: {at: [96, 14], capacity: 15, cover: 0.2}
    13: {at: [4, 54], capacity: 15, cover: 0.5}
    14: {at: [18, 58], capacity: 20, cover: 0.1}
    15: {at: [32, 62], capacity: 10, cover: 0.2}
    16: {at: [50, 62], capacity: 10, cover: 0.3}
    17: {at: [62, 56], capacity: 10, cover: 0.3}
    18: {at: [62, 38], capacity: 20, cover: 0.5}
    19: {at: [82, 62], capacity: 20, cover: 0.4}
    20: {at: [4, 84], capacity: 20, cover: 0.5}
    21: {at: [18, 76], capacity: 20, cover: 0.2}
    22: {at: [32, 84], capacity: 15, cover: 0.1}
    23: {at: [50, 82], capacity: 10, cover: 0.2}
    24: {at: [68, 90], capacity: 20, cover: 0.2}
    25: {at: [72, 74], capacity: 15, cover: 0.4}
    26: {at: [94, 80], capacity: 15, cover: 0.4}
    27: {at: [24, 104], capacity: 20, cover: 0.5}
    28: {at: [54, 102], capacity: 15, cover: 0.5}
    29: {at: [80, 104], capacity: 20, cover: 0.5}

  # Neighbours on a road are linked. List a link only to change its distance or throughput.
  links:
    - {between: [10, 19], throughput: 0.5}

  roads:
    - [1, 3, 7, 13, 20, 27, 2]
    - [1, 3, 7, 13, 20, 21, 14]
    - [14, 21, 20, 27, 2]
    - [1, 3, 7, 8, 15, 22, 27, 2]
    - [1, 3, 7, 8, 9, 16, 23, 28, 2]
    - [1, 4, 9, 16, 15, 22, 27, 2]
    - [1, 4, 9, 16, 23, 28, 2]
    - [1, 5, 18, 17]
    - [17, 18, 5, 10, 19, 25, 24, 28, 2]
    - [1, 5, 10, 19, 25, 24, 28, 2]
    - [1, 5, 10, 19, 26, 29, 2]
    - [1, 6, 12, 11, 10, 19, 25, 24, 28, 2]
    - [1, 6, 12, 11, 10, 19, 26, 29, 2]

  # A squad is a list of soldier prototypes, or the name of a squad prototype.
  forces:
    blue:
      base: 1
      commander: trained
      squads: &opening
        - [assault, assault, rifleman, rifleman, gunner]
        - [rifleman, rifleman, rifleman, gunner, sniper]
        - [assault, assault, assault, rifleman, rifleman]
      reinforcements: &waves
        every: 20
        sequence:
          - [rifleman, gunner, gunner, sniper, sniper]
          - [assault, assault, rifleman, rifleman, gunner]
          - [rifleman, rifleman, rifleman, gunner, sniper]
    red:
      base: 2
      commander: scripted
      squads: *opening
      reinforcements: *waves
