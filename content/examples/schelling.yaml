description: "Schelling's model: people move away when too few of their neighbours are like them."
plugins: [schelling.py]
params: {side: 100, each: 4000, radius: 2, wanted: 8}
ticks: 20
resources:
  Taste: {radius: "${radius}", wanted: "${wanted}"}
map:
  size: ["${side}", "${side}"]
  rooms: {town: [0, 0]}
prototypes:
  red: {Mover: {}, Red: {}, Look: {shape: square, colour: "#d9534f"}}
  blue: {Mover: {}, Blue: {}, Look: {shape: square, colour: "#3b7dd8"}}
entities:
  red: {is: red, count: "${each}", in: town}
  blue: {is: blue, count: "${each}", in: town}
