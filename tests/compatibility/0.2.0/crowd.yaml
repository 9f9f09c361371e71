units: {seconds_per_tick: 0.25, metres_per_tile: 0.5}
map:
  file: floor.png
  metres_per_pixel: 0.25
  moves: 8
  classes: {"#f00": {tile: door, closed: true, closes_after: 3}, "#00f": {tile: floor, ground: water, cost: 2}}
  areas: {west: [[0, 0], [1, 3]], north: [[6, 0], [6, 0]], south: [[6, 3], [6, 3]]}
  links: [{from: [5, 3], to: [0, 3], ticks: 4}]
params: {smoke: 1}
layers: {smoke: {initial: "${smoke}", diffuse: 0.2, decay: 0.01}}
sliders: {smoke: [0, 2]}
charts: {east: [Position.x]}
entities:
  person:
    is: walker
    count: 4
    in: west
    Pace: {metres_per_second: 1.34, crowding: weidmann}
    do: [{go_to: {quickest: [north, south]}}, leave]
timeline: [{tick: 2, set_layer: {layer: smoke, at: [2, 2], add: 5}}]
