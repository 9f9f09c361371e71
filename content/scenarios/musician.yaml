description: A musician tours the rooms and plays, and ends with three instruments without ever looking for one.
map:
  legend: {v: violin, f: flute, o: accordion, t: table}
  floors:
    ground: |
      ###################
      #.....#....v#.....#
      #.....+.....+..t..#
      #.....#.....#.....#
      ###+###########+###
      #.....#o....#.....#
      #..t..+.....+.....#
      #.....#.....#....f#
      ###################
  rooms:
    hall: [1, 1]
    salon: [7, 1]
    dining_room: [13, 1]
    study: [13, 5]
    bedroom: [8, 5]
    kitchen: [1, 5]

entities:
  musician:
    is: ent
    at: [4, 2]
    wants: [violin, flute, accordion]
    do:
      - tour: {do: [{use_all: instrument}]}
