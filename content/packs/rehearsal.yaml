# `warm_up` plays this. Between them, its ents call every kernel of the tile world.
map:
  legend: {c: crate, k: key, f: flute, a: apple, h: chest, t: table}
  floors:
    ground: |
      ##############################################
      #.....#.....#................................#
      #.k...+..c..+................................#
      #.....#####.#................................#
      #..f..+.cc..#................................#
      #<.h..#.a.t.#................................#
      ###+##########################################
      #.....########################################
      ##############################################
      #.....########################################
      ##############################################
    upper: |
      #######
      #.....#
      #.....#
      #.....#
      #.....#
      #>....#
      #######
  places: {start: [1, 1, ground], attic: [5, 1, upper], far: [44, 5, ground]}
  doors: {gate: {at: [3, 6, ground], locked: true, key: key}, hatch: {at: [12, 2, ground], closed: true}}

entities:
  walker: {is: walker, at: start, do: [{go_to: far}, {go_to: attic}]}
  opener: {is: ent, at: [2, 1, ground], wants: [flute], do: [{fetch: key}, {go_to: [1, 7, ground]}]}
  clearer: {is: ent, at: [5, 4, ground], Inventory: {capacity: 1}, do: [{go_near: [10, 4, ground]}, {use: apple}, put_down]}
  guesser: {is: ent, at: [3, 1, ground], Planner: {precision: remembered}, do: [{go_to: far}, {go_to: start}]}
  stranger: {is: ent, at: [4, 1, upper], knows: [[4, 1, upper]], do: [{fetch: violin}]}
  lookout: {is: ent, at: [20, 1, ground], Sight: {radius: 4}, behaviours: {fleeing: {when: {sees: hunter}, do: [{flee: hunter}]}, idling: {do: wander}}}
  hunter: {is: ent, at: [30, 5, ground], do: [{pursue: lookout}, {pursue: walker}, {follow: opener}]}
  west: {is: ent, at: [14, 3, ground], do: [{patrol: [[40, 3, ground], [14, 3, ground]]}]}
  east: {is: ent, at: [22, 3, ground], do: [{patrol: [[14, 3, ground], [40, 3, ground]]}]}
  # These two cannot pass each other, which sets off the search for a way out of a stall.
  left: {is: ent, at: [1, 9, ground], do: [{go_to: [5, 9, ground]}]}
  right: {is: ent, at: [5, 9, ground], do: [{go_to: [1, 9, ground]}]}

timeline:
  - {tick: 3, spawn: {is: walker, in: [[20, 2, ground]], count: 1}}
  - {tick: 5, set_tile: {at: [12, 4, ground], to: "."}}
  - {tick: 7, lock: [6, 2, ground]}
  - {tick: 9, unlock: [6, 2, ground]}
