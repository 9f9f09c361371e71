# The file gives only links, so the roads are derived.
description: A wide field of 20 zones, cut by a river with two bridges and a slow ford
seed: 1

battle:
  zones:
    camp: {at: [0, 50], capacity: 30, cover: 0.3}
    wood: {at: [20, 28], capacity: 15, cover: 0.5}
    farm: {at: [26, 52], capacity: 20, cover: 0.4}
    meadow: {at: [18, 74], capacity: 20, cover: 0.2}
    quarry: {at: [44, 14], capacity: 15, cover: 0.5}
    hill: {at: [46, 36], capacity: 10, cover: 0.5}
    toll_house: {at: [50, 56], capacity: 15, cover: 0.4}
    marsh: {at: [42, 88], capacity: 15, cover: 0.3}
    upper_bridge: {at: [68, 10], capacity: 10, cover: 0.1}
    stone_bridge: {at: [70, 52], capacity: 10, cover: 0.2}
    ford: {at: [66, 92], capacity: 15, cover: 0.1}
    sawmill: {at: [90, 16], capacity: 15, cover: 0.4}
    wharf: {at: [90, 50], capacity: 15, cover: 0.4}
    reeds: {at: [88, 86], capacity: 15, cover: 0.3}
    tower: {at: [96, 68], capacity: 10, cover: 0.5}
    vineyard: {at: [112, 26], capacity: 20, cover: 0.3}
    village: {at: [112, 50], capacity: 20, cover: 0.5}
    pasture: {at: [114, 84], capacity: 20, cover: 0.2}
    graveyard: {at: [130, 72], capacity: 15, cover: 0.4}
    castle: {at: [136, 44], capacity: 30, cover: 0.3}

  links:
    - {between: [camp, wood]}
    - {between: [camp, farm]}
    - {between: [camp, meadow]}
    - {between: [wood, quarry]}
    - {between: [wood, hill]}
    - {between: [farm, toll_house]}
    - {between: [hill, toll_house]}
    - {between: [meadow, marsh]}
    - {between: [quarry, upper_bridge]}
    - {between: [toll_house, stone_bridge]}
    - {between: [marsh, ford], throughput: 0.6}
    - {between: [upper_bridge, sawmill]}
    - {between: [stone_bridge, wharf]}
    - {between: [ford, reeds], throughput: 0.6}
    - {between: [sawmill, vineyard]}
    - {between: [wharf, village]}
    - {between: [reeds, tower]}
    - {between: [reeds, pasture]}
    - {between: [tower, village]}
    - {between: [pasture, graveyard]}
    - {between: [vineyard, castle]}
    - {between: [village, castle]}
    - {between: [graveyard, castle]}

  # The two lookouts see each other over whatever lies between, at the edge of a sniper's reach.
  fire_lines:
    - {between: [hill, tower], damage: {sniper: 3}}

  forces:
    blue:
      base: camp
      commander: trained
      squads: &opening [line_squad, storm_squad, support_squad]
      reinforcements: &waves
        every: 20
        sequence: [storm_squad, support_squad, line_squad]
    red:
      base: castle
      commander: trained
      squads: *opening
      reinforcements: *waves
