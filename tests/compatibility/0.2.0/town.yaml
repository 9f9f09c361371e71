seed: 3
params: {guests: 2}
map:
  legend: {c: crate, é: {tile: floor, cost: 3}}
  floors:
    ground: |
      #######
      #..+é<#
      #c.#..#
    upper: |
      #######
      #....>#
  rooms: {café: [1, 1, 0]}
  areas: {porch: [[1, 1, 1], [3, 1, upper]]}
  places: {stove: [2, 2, 0]}
  doors: {gate: {at: [3, 1, 0], locked: true, key: key}}
  stairs: [[[4, 2, 0], [1, 1, 1]]]
prototypes:
  guard: &guard
    is: ent
    holds: [key]
    Mover: {speed: 0.5}
    needs: {hunger: {rate: {uniform: [0.1, 0.3]}}}
    behaviours:
      meal: {when: {need: {hunger: 60}}, priority: [5, {need: hunger}], do: [{use: apple}]}
  twin: {<<: *guard, Look: {colour: "#f00"}}
patch:
  guard: {append: {holds: [apple]}, remove: [Foresight], replace: {Mover: {team: 1}}}
entities:
  René: {is: guard, at: stove, Hunger: {}, do: [{go_to: porch}, {wait: 2}, {go_to: café}]}
  guest: {is: walker, count: "${guests}", in: [porch]}
timeline:
  - {tick: 2, set_tile: {at: [5, 2, 0], to: "#"}}
  - {tick: 3, spawn: {is: apple, at: [2, 1, 0]}}
  - {tick: 4, order: {who: René, do: [{pursue: guest-1}]}}
plugins: [hunger.py]
