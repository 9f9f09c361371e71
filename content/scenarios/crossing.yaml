description: Three ents cross a room on courses that meet, and step round each other in good time.
map:
  floors:
    ground: |
      ###############
      #.............#
      #.............#
      #.............#
      #.............#
      #.............#
      #.............#
      #.............#
      #.............#
      #.............#
      #.............#
      #.............#
      #.............#
      #.............#
      ###############

entities:
  west: {is: ent, at: [1, 7], do: [{go_to: [13, 7]}]}
  east: {is: ent, at: [13, 7], do: [{go_to: [1, 7]}]}
  north: {is: ent, at: [6, 1], do: [{go_to: [6, 13]}]}
