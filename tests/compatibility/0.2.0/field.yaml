battle:
  zones: {west: {at: [0, 0]}, wood: {at: [40, 20], cover: 0.5}, ford: {at: [40, -20]}, east: {at: [80, 0]}}
  roads: {high: [west, wood, east], low: [west, ford, east]}
  rules: {time_limit: 60}
  forces:
    blue: {base: west, squads: [line_squad, storm_squad], commander: rush}
    red: {base: east, squads: [line_squad], reinforcements: {every: 20, sequence: [line_squad]}, commander: hold}
