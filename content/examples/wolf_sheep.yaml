description: Wolves eat sheep, sheep eat grass, and grass grows back.
plugins: [wolf_sheep.py]
params: {side: 100, sheep: 1000, wolves: 500}
ticks: 100
resources:
  Nature: {grass_gives: 5, sheep_gives: 13, regrowth: 10, sheep_breed: 0.4, wolves_breed: 0.2}
map:
  size: ["${side}", "${side}"]
  rooms: {meadow: [0, 0]}
layers:
  bare: {}  # ticks until the grass is back
prototypes:
  sheep: {Sheep: {energy: {uniform: [1, 10]}}, Look: {shape: dot, colour: "#f4f1e8"}}
  wolf: {Wolf: {energy: {uniform: [1, 26]}}, Look: {shape: diamond, colour: "#444"}}
entities:
  sheep: {is: sheep, count: "${sheep}", in: meadow}
  wolf: {is: wolf, count: "${wolves}", in: meadow}
