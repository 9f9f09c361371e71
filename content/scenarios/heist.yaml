description: The midnight bell wakes the dead, and a thief robs the manor while its watch fights them. Select him to steer.
ticks: 400

factions:
  watch: {hostile: [guild, undead]}
  guild: {hostile: [undead]}
  undead: {}

map:
  moves: 8
  legend:
    b: bush
    s: pillar
    t: table
    d: {tile: door, closed: true, closes_after: 4}
  floors:
    ground: |
      ######################################
      #....................................#
      #..b.....bb.......b........b......b..#
      #....................................#
      #...##########d###########.....#######
      #b..#.....#.........#....#..b..#.....#
      #...#.....#..s...s..#.tt.#.....#.s.s.#
      #...#.....+.........d....#.....#.....#
      #...#.....#..s...s..#....#.....+.....#
      #.b.#.....#.........#....d.....#.....#
      #...##########+###########..b..#.s.s.#
      #...#...........#........#.....#.....#
      #...#..tt...tt..+........#.....#######
      #b..#...........#..t..t..#...........#
      #...#..tt...tt..#........#....b...b..#
      #...#...........#........#...........#
      #...######+###############..b........#
      #....................................#
      #..b....b......b......b.......bb.....#
      #....................................#
      ######################################
  rooms: {grounds: [1, 1], vault: [5, 5], gallery: [11, 5], study: [21, 5], hall: [5, 11], barracks: [17, 11], crypt: [32, 5]}
  doors:
    vault_door: {at: [10, 7], locked: true, key: key}
    crypt_door: {at: [31, 8], closed: true}
  places: {gap: [36, 1], hideout: [19, 1], porch: [11, 17], vault_post: [11, 7]}

prototypes:
  bush: {is: furniture, Opaque: {}, Look: {shape: tree}}
  pillar: {is: furniture, Opaque: {}, Look: {shape: square, colour: "#8d93a1"}}
  jewel: {is: item, Look: {shape: diamond, colour: "#e0245e"}}

  guard:
    is: ent
    faction: watch
    Look: {shape: soldier, colour: "#3569d4"}
    Sight: {radius: 7, cone: 90}
    Hearing: {}
    Noisy: {steps: 4}
    Mover: {speed: 0.8}
    Health: {points: 100, regenerates: 0.2}
    Armed: {weapons: {sword: {damage: 12, best: [0, 1.5], reach: 1.9, melee: true, noise: 14}}}
    behaviours:
      retreat:
        when: {hurt: 0.25, sees: {hostile: true}}
        priority: 90
        do: [tell, {flee: {hostile: true}}]
      fight:
        when: {sees: {hostile: true}}
        priority: 80
        do: [{tell: 16}, {attack: {hostile: true}}]
      check:
        when: {hears: {}}
        do: [investigate]

  archer:
    is: guard
    Ammunition: {rounds: 8}
    holds: [ammunition]
    Armed: {weapons: {crossbow: {damage: 8, best: [2, 5], reach: 8}}}

  ghoul:
    is: ent
    faction: undead
    Look: {colour: "#5f9b47"}
    Sight: {radius: 6}
    Hearing: {keenness: 1.5}
    Mover: {speed: 0.6}
    Health: {points: 190}
    Armed: {weapons: {claws: {damage: 6, best: [0, 1.5], reach: 1.9, melee: true}}}
    behaviours:
      feed: {when: {sees: {hostile: true}}, priority: 80, do: [{attack: {hostile: true}}]}
      stir: {when: {hears: bell}, do: [{investigate: {sound: bell, returns: false}}]}

timeline:
  - {tick: 22, noise: {kind: bell, at: [24, 18], range: 45}}

entities:
  jewel: {is: jewel, at: [6, 7]}
  key: {is: key, at: [23, 5]}

  sentry: {is: guard, at: vault_post, behaviours: {post: {do: [{go_to: vault_post}, {face: east}, {wait: 20}]}}}
  porter: {is: archer, at: porch, behaviours: {post: {do: [{go_to: porch}, {face: east}, {wait: 8}, {face: west}, {wait: 8}]}}}
  roundsman: {is: guard, at: [2, 17], behaviours: {rounds: {do: [{patrol: [[27, 17], [27, 3], [2, 3], [2, 17]]}]}}}
  sergeant: {is: archer, at: [20, 14], behaviours: {rounds: {do: [{patrol: {stops: [[6, 13], [15, 9], [20, 14]], pause: 6}}]}}}

  ghoul: {is: ghoul, in: crypt, count: 3}

  thief:
    is: ent
    at: gap
    facing: west
    faction: guild
    Look: {colour: "#2b2b33"}
    Sight: {radius: 9, cone: 200}
    Hearing: {}
    Noisy: {steps: 1, doors: 3}
    Health: {points: 70}
    Armed: {weapons: {dagger: {damage: 15, best: [0, 1.5], reach: 1.9, melee: true}}}
    holds: [medical_kit]
    do:
      - go_to: hideout
      - wait_until: {hears: bell}
      - wait: 30
      - pick_up: key
      - pick_up: jewel
      - go_to: gap
      - leave
    behaviours:
      run: {when: {hurt: 0.5, sees: {hostile: true}}, do: [{flee: {hostile: true}}]}
