description: Thirty settlers fell trees, dig stone, raise huts, bake bread, queue for meals, sleep in their own beds, and beat off a raid.
ticks: 6000
params: {settlers: 30, day: 600, raiders: 5, raid_at: 1690}
factions: {village: {hostile: [bandits]}, bandits: {}}
map:
  legend:
    w: wall_plan
    d: door_plan
    b: bed_plan
    r: {is: quarry, tile: wall}
    T: pine
    y: field
    m: mill
    o: oven
    c: counter
  floors:
    ground: |
      ####################################################
      #..................................#...............#
      #..wwwwwww...wwwwwww...wwwwwww.....#.m..m...o..o...#
      #..wb.b.bw...wb.b.bw...wb.b.bw.....#...............#
      #..w.....w...w.....w...w.....w.....#...............#
      #..wb...bw...wb...bw...wb...bw.....#...............#
      #..wwwdwww...wwwdwww...wwwdwww.....####+######+#####
      #..................................#...............#
      #..................................#c..............#
      #..................................#...............#
      #.T.T...T..........................+...............#
      #..................................#...............#
      #.T.T.T.T.T.T......................#c..............#
      #..................................#...............#
      #.....T.T..........................+...............#
      #..................................#...............#
      #.T...T...T........................#c..............#
      #..................................#...............#
      #.T...T.T...T......................########+########
      #..................................................#
      #.T.......T.T......................................#
      #..................................................#
      #.T.T...T.............................y.y.y.y.y.y..#
      #..................................................#
      #...T.T...............................y.y.y.y.y.y..#
      #..................................................#
      #..................................................#
      #..wwwdwww...wwwdwww...wwwdwww.....................#
      #..wb...bw...wb...bw...wb...bw.............rrrrr####
      #..w.....w...w.....w...w.....w...........rrrrr######
      #..wb.b.bw...wb.b.bw...wb.b.bw..........rrrr########
      #..wwwwwww...wwwwwww...wwwwwww.........#rr##########
      #......................................#############
      ####################################################
  rooms: {bakery: [37, 4], hall: [40, 10]}
  areas:
    green: [[15, 9], [32, 14]]
    stockpile: [[19, 18], [26, 22]]
    granary: [[48, 1], [50, 5]]
    pantry: [[48, 8], [50, 16]]
    forest_edge: [[1, 10], [1, 24]]

prototypes:
  log: {is: item, Item: {stack: 6}}
  stone: {is: item, Item: {stack: 6}}
  wheat: {is: item, Item: {stack: 4}}
  flour: {is: item}
  bread: {is: item, Item: {stack: 3}}

  pine: {is: tree, Usable: {verb: fells, ticks: 20, yields: [log, log, log, log, log, log], consumed: true, keeps_progress: true}}
  field: {is: furniture, Usable: {verb: reaps, ticks: 8, yields: [wheat]}, Look: {shape: plant, colour: "#d8b64a"}}
  mill: {is: table, Usable: {verb: grinds at, ticks: 8, consumes: [wheat], yields: [flour]}}
  oven: {is: stove, Usable: {verb: bakes at, ticks: 15, consumes: [flour], yields: [bread, bread, bread, bread], keeps_progress: true}}
  counter: {is: table, Usable: {verb: eats at, ticks: 8, consumes: [bread], satisfies: {hunger: 100}, queue: true}}
  bunk: {is: bed, Usable: {ticks: 120, occupy: true, owned: true}}

  wall_plan: {Blueprint: {becomes: "#", needs: [log], ticks: 10, room: hut}}
  door_plan: {Blueprint: {becomes: "+", needs: [log, stone], ticks: 10, room: hut}}
  bed_plan: {Blueprint: {becomes: bunk, needs: [log], ticks: 15}}
  quarry: {Blueprint: {becomes: ".", ticks: 25, yields: [stone]}}

  settler:
    is: ent
    needs: {hunger: {level: {uniform: [0, 30]}, rate: 0.1}}
    faction: village
    Hearing: {}
    Health: {points: 100, regenerates: 0.2}
    Armed: {weapons: {spade: {damage: 3, best: [0, 1.5], reach: 1.9, melee: true}}}
    behaviours:
      escape: {when: {hurt: 0.6, sees: {hostile: true}}, priority: 90, do: [{flee: {hostile: true}}]}
      defend: {when: {sees: {hostile: true}}, priority: 80, do: [{tell: 30}, {attack: {hostile: true}}]}
      rouse: {when: {any: [{hears: horn}, {hears: shout}]}, priority: 70, do: [{investigate: {ticks: 10, returns: false}}]}
      shift: {while: {during: {from: 0, to: 399, cycle: "${day}"}}, priority: 20, retry: 40, do: [work]}
      supper: {when: {during: {from: 330, to: 399, cycle: "${day}"}, need: {hunger: 25}}, do: [{satisfy: hunger}]}
      snack: {when: {need: {hunger: 75}}, priority: 60, do: [{satisfy: hunger}]}
      night: {while: {during: {from: 400, to: 599, cycle: "${day}"}}, priority: 30, retry: 50, do: [{use: bunk}]}
      leisure: {do: [{wander: green}, {wait: {uniform: [10, 40]}}]}

  raider:
    is: ent
    faction: bandits
    Look: {shape: soldier, colour: "#a8322d"}
    Sight: {radius: 5, cone: 120}
    Health: {points: 90}
    Armed: {weapons: {club: {damage: 3, best: [0, 1.5], reach: 1.9, melee: true}}}
    do: [{try: {do: [{fetch: {what: bread, count: 3}}]}}, {go_to: forest_edge}, leave]
    behaviours:
      brawl: {when: {hurt: {}, sees: {hostile: true}}, do: [{attack: {hostile: true}}]}

timeline:
  - {tick: "${raid_at}", spawn: {is: raider, count: "${raiders}", in: forest_edge}, noise: {kind: horn, at: [1, 17], range: 30}}

jobs:
  bake:
    for_each: oven
    when: {stock: {what: {is: bread, inside: pantry}, below: 45}}
    priority: 4
    do: [{obtain: flour}, {use: $it}, {repeat: {times: 4, do: [{put_down: {what: bread, at: pantry}}]}}]
  reap:
    for_each: field
    when: {stock: {what: wheat, below: 20}}
    priority: 3
    rest: 200
    do: [{use: $it}, {put_down: {what: wheat, at: granary}}]
  fell: {for_each: pine, priority: 2, do: [{use: $it}, {repeat: {until: {not: {holds: log}}, do: [{put_down: log}]}}]}
  build: {for_each: {Blueprint: {}}, priority: 1, do: [{build: $it}]}
  haul_logs: {for_each: {is: log, outside: stockpile}, priority: 1, do: [{deliver: {what: $it, to: stockpile}}]}
  haul_stone: {for_each: {is: stone, outside: stockpile}, priority: 1, do: [{deliver: {what: $it, to: stockpile}}]}
  haul_bread: {for_each: {is: bread, outside: pantry}, priority: 5, do: [{deliver: {what: $it, to: pantry}}]}
  haul_wheat: {for_each: {is: wheat, outside: granary}, priority: 1, do: [{deliver: {what: $it, to: granary}}]}

entities:
  settler: {is: settler, count: "${settlers}", in: green}
  bread: {is: bread, count: 20, in: pantry}
