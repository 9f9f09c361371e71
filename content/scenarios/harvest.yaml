# Under the rule `income`, the side that holds more zones gets its waves sooner. Turned half way round, the field is the same.
description: A mirrored valley of 21 zones, where ground brings reinforcements sooner
seed: 1

battle:
  rules: {income: 1}

  zones:
    west_manor: {at: [-70, 0], capacity: 30, cover: 0.3}
    west_dairy: {at: [-54, -22], capacity: 15, cover: 0.4}
    west_lane: {at: [-46, 0], capacity: 15, cover: 0.3}
    west_barn: {at: [-54, 22], capacity: 20, cover: 0.5}
    west_hops: {at: [-32, -38], capacity: 15, cover: 0.3}
    west_granary: {at: [-24, -10], capacity: 20, cover: 0.5}
    west_wheat: {at: [-30, 18], capacity: 15, cover: 0.2}
    west_vines: {at: [-34, 42], capacity: 15, cover: 0.4}
    north_mill: {at: [-6, -42], capacity: 15, cover: 0.5}
    north_pond: {at: [6, -22], capacity: 10, cover: 0.2}
    green: {at: [0, 0], capacity: 20, cover: 0.2}
    south_pond: {at: [-6, 22], capacity: 10, cover: 0.2}
    south_mill: {at: [6, 42], capacity: 15, cover: 0.5}
    east_vines: {at: [34, -42], capacity: 15, cover: 0.4}
    east_wheat: {at: [30, -18], capacity: 15, cover: 0.2}
    east_granary: {at: [24, 10], capacity: 20, cover: 0.5}
    east_hops: {at: [32, 38], capacity: 15, cover: 0.3}
    east_barn: {at: [54, -22], capacity: 20, cover: 0.5}
    east_lane: {at: [46, 0], capacity: 15, cover: 0.3}
    east_dairy: {at: [54, 22], capacity: 15, cover: 0.4}
    east_manor: {at: [70, 0], capacity: 30, cover: 0.3}

  roads:
    north: [west_manor, west_dairy, west_hops, north_mill, east_vines, east_barn, east_manor]
    north_track: [west_manor, west_lane, west_granary, north_pond, east_wheat, east_barn, east_manor]
    middle: [west_manor, west_lane, west_granary, green, east_granary, east_lane, east_manor]
    south_track: [west_manor, west_barn, west_wheat, south_pond, east_granary, east_lane, east_manor]
    south: [west_manor, west_barn, west_vines, south_mill, east_hops, east_dairy, east_manor]

  forces:
    blue:
      base: west_manor
      commander: trained
      squads: &opening [storm_squad, line_squad, support_squad]
      reinforcements: &waves
        every: 20
        sequence: [line_squad, storm_squad, support_squad]
    red:
      base: east_manor
      commander: trained
      squads: *opening
      reinforcements: *waves
