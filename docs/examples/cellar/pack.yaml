# A map from Tiled. The file has the walls, the door, the rooms and who stands where; this adds what anna does.
#   entworld run docs/examples/cellar
map:
  file: cellar.tmx
  classes:
    puddle: {tile: floor, cost: 3}
entities:
  anna: {do: [{fetch: key}, {go_to: vault}]}
