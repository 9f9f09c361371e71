# The upper floor is the ground floor turned half way round. Zones, links, fire lines and roads are all derived.
description: Eighty soldiers fight through a castle of two floors, room by room and tile by tile
seed: 1

map:
  legend: {t: table, h: chair, b: barricade, a: ammunition, m: medical_kit, V: servant}
  floors:
    ground: |
      #############################################
      #.......#..a.......#...........#......t.....#
      #...<...+....tt....#.......<...+......t..m..#
      #.......#....tt....+...h.......#............#
      #.m...t.#..........#...h....V..#..tt........#
      #.....t.#..........#...........#............#
      ###+#########+##########++###########+#######
      #.......#..........#...........#............#
      #..t....#..t....t..#..t.....t..#...tt...tt..#
      #.......+..........+...........#............#
      #.......+..........+..<.......b+............#
      #.......#..t....t..#...........#............#
      #..t..a.#..........#..t.....t..#...tt...tt..#
      #.......#........m.#...........#.........a..#
      #####+#######+###########+##############+####
      #.......#....b.....#.....b.....#............#
      #.tt....#..........#..h.....h..#..t...t.....#
      #.......+..t.......+...........+............#
      #...V...#..t.....<.#..h..a..h..#........<...#
      #.......#..........#...........#............#
      #############################################
    upper: |
      #############################################
      #............#...........#..........#.......#
      #...>........#..h..a..h..#.>.....t..#...V...#
      #............+...........+.......t..+.......#
      #.....t...t..#..h.....h..#..........#....tt.#
      #............#.....b.....#.....b....#.......#
      ####+##############+###########+#######+#####
      #..a.........#...........#.m........#.......#
      #..tt...tt...#..t.....t..#..........#.a..t..#
      #............#...........#..t....t..#.......#
      #............+b.......>..+..........+.......#
      #............#...........+..........+.......#
      #..tt...tt...#..t.....t..#..t....t..#....t..#
      #............#...........#..........#.......#
      #######+###########++##########+#########+###
      #............#...........#..........#.t.....#
      #........tt..#..V....h...#..........#.t...m.#
      #............#.......h...+....tt....#.......#
      #..m..t......+...>.......#....tt....+...>...#
      #.....t......#...........#.......a..#.......#
      #############################################
  rooms:
    west_stairs: [2, 1, ground]
    pantry: [10, 1, ground]
    gallery: [21, 1, ground]
    kitchen: [33, 1, ground]
    gatehouse: [1, 7, ground]
    guardroom: [10, 7, ground]
    great_hall: [21, 7, ground]
    refectory: [33, 7, ground]
    stable: [1, 15, ground]
    workshop: [10, 15, ground]
    chapel: [21, 15, ground]
    east_stairs: [33, 15, ground]
    east_landing: [42, 19, upper]
    study: [34, 19, upper]
    library: [23, 19, upper]
    dormitory: [11, 19, upper]
    keep: [43, 13, upper]
    armoury: [34, 13, upper]
    upper_hall: [23, 13, upper]
    barracks: [11, 13, upper]
    solar: [43, 5, upper]
    archive: [34, 5, upper]
    music_room: [23, 5, upper]
    west_landing: [11, 5, upper]

prototypes:
  servant:
    is: civilian
    behaviours:
      chores: {do: [wander, {wait: 12}]}

battle:
  rules: {time_limit: 200}
  forces:
    blue:
      base: gatehouse
      commander: trained
      squads: &opening [storm_squad, line_squad, storm_squad]
      reinforcements: &waves
        every: 25
        waves: 5
        sequence: [line_squad, storm_squad, support_squad]
    red:
      base: keep
      commander: trained
      squads: *opening
      reinforcements: *waves
