description: Buckets wall off a corner. An ent goes round by the next room, finds it long, and clears them coming back.
map:
  legend: {u: bucket, h: chair}
  floors:
    ground: |
      ###############
      #.....#.......#
      #.....+.......#
      #uuuuu#hhhhhh.#
      #uuuuu#.......#
      #uuuuu#.hhhhhh#
      #uuuuu#.......#
      #uuuuu#hhhhhh.#
      #uuu..+.......#
      #uuu..#.......#
      ###############
  rooms: {store: [1, 1], parlour: [7, 1]}
  places: {start: [5, 2], corner: [5, 8]}

entities:
  ent:
    is: ent
    at: start
    Planner: {precision: remembered}
    do: [{go_to: corner}, {go_to: start}]
