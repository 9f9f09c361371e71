description: A family's day in a house of three floors, with a garden, a cellar in two pieces and offset stairs.
seed: 1
ticks: 600

map:
  legend:
    b: bed
    t: table
    h: chair
    s: range
    p: plant
    T: tree
    c: crate
    u: bucket
    f: flute
    v: violin
    o: accordion
    w: watering_can
    k: key
    B: fruit_bowl
    E: hen_house
    F: cupboard
    C: chest
    ",": {tile: floor, cost: 2}  # soft earth
  floors:
    cellar: |
      ###############   #############
      #C....#.......#   #.....#c..cc#
      #.....+.......#   #.....+.....#
      #..c..#..<....#   #..<..#...cC#
      ###+#######+###   ###+#########
      #u......#....c#   #...........#
      #.......#.....#   #..c.....o..#
      #..uu...#.....#   #..c.......c#
      ###############   #############
    ground: |
      ############################################
      #s..F.#t..hth.#....#....C.#...#..T......T..#
      #.....+.......#....#......+.w.+............#
      #.B...#..>....+....+.>....#...#...,,,,,,...#
      #.....#.......#....#......#...#...,p,,p,...#
      ###+###.......#....#####+######...,,,,,,...#
      #.....####+####..<.#..........#...,p,,p,...#
      #.....+............+..h..t..h.+...,,,,,,...#
      #.k...#............#..........#............#
      ###########+####+###..........#.T......E...#
      #......#......#....#.v......p.#............#
      #.ht...+......#....####+#######......#######
      #......#.<....#....#..........+......#....u#
      #......#......+....+...c......#..T...+.....#
      ############################################
    upper: |
      ###############################
      #b.....#b....#.....#.....#...b#
      #......#.....#.....#..f..+....#
      #....C.#.....#.....#.....#....#
      ####+#####+#####+#####+########
      #.............#...............#
      #.............+..>............#
      #.............#...............#
      ###+######+##########+#####+###
      #b....#.......#...#......#...b#
      #.....#.......+...#.ht...#....#
      #.....#....>..#.C.#......#....#
      ###############################
  stairs:
    - [[9, 12, ground], [11, 11, upper]]  # the back stairs wind, so their ends do not line up
  rooms:
    boiler_room: [2, 2, cellar]
    west_cellar: [8, 2, cellar]
    laundry: [3, 6, cellar]
    larder: [10, 6, cellar]
    east_cellar: [20, 2, cellar]
    coal_store: [26, 2, cellar]
    wine_cellar: [24, 6, cellar]
    kitchen: [3, 2, ground]
    pantry: [3, 7, ground]
    dining_room: [8, 4, ground]
    hall: [16, 7, ground]
    cloakroom: [22, 2, ground]
    porch: [28, 3, ground]
    living_room: [24, 8, ground]
    study: [4, 12, ground]
    back_hall: [11, 11, ground]
    washroom: [16, 11, ground]
    workshop: [26, 12, ground]
    garden: [33, 7, ground]
    shed: [40, 13, ground]
    big_bedroom: [3, 2, upper]
    nursery: [10, 2, upper]
    bathroom: [16, 2, upper]
    music_room: [22, 1, upper]
    guest_room: [27, 2, upper]
    west_landing: [6, 6, upper]
    east_landing: [22, 6, upper]
    cooks_room: [3, 10, upper]
    playroom: [8, 10, upper]
    attic: [16, 10, upper]
    library: [23, 10, upper]
    gardeners_room: [27, 10, upper]
  places:
    dining_table: [10, 2, ground]
    can_shelf: [28, 2, ground]
  doors:
    larder_door: {at: [11, 4, cellar], locked: true, key: key}

prototypes:
  egg: {is: item}
  flour: {is: item}
  meal: {is: food, Usable: {ticks: 6, satisfies: {hunger: 90}}}
  fruit_bowl: {is: furniture, Usable: {verb: eats from, ticks: 8, satisfies: {hunger: 35}}}
  hen_house: {is: furniture, Usable: {verb: collects eggs at, ticks: 3, yields: [egg]}}
  flour_sack: {is: furniture, Usable: {verb: scoops flour from, ticks: 2, yields: [flour]}}
  range: {is: stove, Usable: {consumes: [egg, flour], yields: [meal]}}

  resident:
    is: ent
    needs:
      hunger: {level: {uniform: [0, 50]}, rate: 0.15}
      sleep: {level: {uniform: [0, 60]}, rate: 0.1}
    behaviours:
      eating:
        when: {need: {hunger: 70}}
        priority: {need: hunger}
        do:
          - choose:
              - {score: 2, do: [{pick_up: meal}, {use: meal}]}
              - {score: 1, do: [{use: fruit_bowl}]}
      sleeping:
        when: {need: {sleep: 85}}
        priority: {need: sleep}
        do: [{use: bed}]

entities:
  flour_sack: {is: flour_sack, at: [12, 7, cellar]}

  gardener:
    is: resident
    at: [27, 10, upper]
    behaviours:
      watering:
        priority: 10
        rest: 120
        do:
          - fetch: watering_can
          - use_each: plant
          - put_down: {what: watering_can, at: can_shelf}
      strolling: {do: [{wander: garden}, {wait: 10}]}

  cook:
    is: resident
    at: [3, 10, upper]
    behaviours:
      cooking:
        priority: 10
        rest: 60
        when: {not: {sees: meal}}
        do:
          - try: {do: [{fetch: key}]}
          - choose: [{when: {holds: egg}, do: []}, {do: [{use: hen_house}]}]
          - choose: [{when: {holds: flour}, do: []}, {do: [{use: flour_sack}]}]
          - use: stove
          - put_down: {what: meal, at: dining_table}
      waiting: {do: [{wander: dining_room}, {wait: 12}]}

  musician:
    is: resident
    at: [3, 2, upper]
    wants: [violin, flute, accordion]
    behaviours:
      touring: {do: [{tour: {do: [{use_all: instrument}]}}]}

  child:
    is: resident
    at: [10, 2, upper]
    behaviours:
      playing_tag:
        when: {sees: {is: resident}}
        priority: 20
        rest: 40
        do: [{pursue: {is: resident}}, {say: "Tag!"}, {flee: {is: resident}}]
      roaming: {do: [{wander: [hall, living_room, garden, playroom, kitchen, west_landing]}]}

  anna:
    is: resident
    at: [23, 10, upper]
    behaviours:
      reading: {do: [{wander: [library, study, living_room]}, {wait: 40}]}
