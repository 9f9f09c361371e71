# Turned half way round, the field is the same, so neither side has the better ground.
description: A mirrored town of 23 zones, where the roads cross in an open square
seed: 1

battle:
  zones:
    south_gate: {at: [0, -66], capacity: 30, cover: 0.3}
    south_mill: {at: [-26, -52], capacity: 15, cover: 0.5}
    south_street: {at: [0, -42], capacity: 15, cover: 0.2}
    south_chapel: {at: [26, -54], capacity: 15, cover: 0.4}
    south_orchard: {at: [-46, -32], capacity: 15, cover: 0.3}
    south_inn: {at: [-20, -26], capacity: 10, cover: 0.5}
    south_market: {at: [4, -20], capacity: 20, cover: 0.4}
    south_barn: {at: [42, -32], capacity: 20, cover: 0.5}
    west_ford: {at: [-52, -8], capacity: 10, cover: 0.1}
    west_yard: {at: [-22, -2], capacity: 15, cover: 0.3}
    west_ruin: {at: [-44, 12], capacity: 15, cover: 0.4}
    square: {at: [0, 0], capacity: 20, cover: 0.1}
    east_ruin: {at: [44, -12], capacity: 15, cover: 0.4}
    east_yard: {at: [22, 2], capacity: 15, cover: 0.3}
    east_ford: {at: [52, 8], capacity: 10, cover: 0.1}
    north_barn: {at: [-42, 32], capacity: 20, cover: 0.5}
    north_market: {at: [-4, 20], capacity: 20, cover: 0.4}
    north_inn: {at: [20, 26], capacity: 10, cover: 0.5}
    north_orchard: {at: [46, 32], capacity: 15, cover: 0.3}
    north_chapel: {at: [-26, 54], capacity: 15, cover: 0.4}
    north_street: {at: [0, 42], capacity: 15, cover: 0.2}
    north_mill: {at: [26, 52], capacity: 15, cover: 0.5}
    north_gate: {at: [0, 66], capacity: 30, cover: 0.3}

  roads:
    high_street: [south_gate, south_street, south_market, square, north_market, north_street, north_gate]
    west: [south_gate, south_mill, south_orchard, west_ford, west_ruin, north_barn, north_chapel, north_gate]
    east: [south_gate, south_chapel, south_barn, east_ruin, east_ford, north_orchard, north_mill, north_gate]
    west_lane: [south_gate, south_mill, south_inn, west_yard, north_market, north_street, north_gate]
    east_lane: [south_gate, south_street, south_market, east_yard, north_inn, north_mill, north_gate]
    west_cut: [south_gate, south_street, south_inn, west_yard, west_ruin, north_barn, north_chapel, north_gate]
    east_cut: [south_gate, south_chapel, south_barn, east_ruin, east_yard, north_inn, north_street, north_gate]

  forces:
    blue:
      base: south_gate
      commander: trained
      squads: &opening [storm_squad, line_squad, support_squad]
      reinforcements: &waves
        every: 20
        sequence: [line_squad, storm_squad, support_squad]
    red:
      base: north_gate
      commander: trained
      squads: *opening
      reinforcements: *waves
