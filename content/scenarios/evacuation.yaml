description: People leave a building of three floors. Visitors know only the way to the main door.
seed: 1
ticks: 3600
units: {seconds_per_tick: 0.25, metres_per_tile: 0.5}

params:
  staff: 160
  visitors: 40
  east_stair_blocked: false

map:
  moves: 8
  legend:
    D: {tile: door}
    E: {tile: door, locked: "${east_stair_blocked}"}
    s: {tile: floor, ground: stairs}
    u: {tile: stairs_up}
    d: {tile: stairs_down}
  floors:
    ground: |
      ##########################################
      #.............#............#.............#
      #.............#............#.............#
      #.............#............#.............#
      #.............#............#.............#
      #######D############D#############D#######
      #uss.#..............................#.ssu#
      #uss.D..............................E.ssu#
      ###..D..............................E..###
      ###..###########..........###########..###
      ################..........###########DD###
                     #..........#         #..#
                     ####DDDD####         #..#
                       #......#           ####
                       #......#
                       ########
    first: |
      ##########################################
      #.............#............#.............#
      #.............#............#.............#
      #.............#............#.............#
      #.............#............#.............#
      #######D############D#############D#######
      #dss.#..............................#.ssd#
      #dss.D..............................E.ssd#
      ###..D..............................E..###
      #uss.########D##############D########.ssu#
      #uss.#..............##..............#.ssu#
      ######..............##..............######
           #..............##..............#
           ################################
    second: |
      ##########################################
      #.............#............#.............#
      #.............#............#.............#
      #.............#............#.............#
      #.............#............#.............#
      #######D############D#############D#######
      ######..............................######
      ###..D..............................E..###
      ###..D..............................E..###
      #dss.########D##############D########.ssd#
      #dss.#..............##..............#.ssd#
      ######..............##..............######
           #..............##..............#
           ################################
  rooms:
    street: [20, 13, ground]
    yard: [37, 11, ground]
    lobby: [20, 7, ground]
    corridor_1: [20, 7, first]
    corridor_2: [20, 7, second]
    west_stair_0: [4, 7, ground]
    west_stair_1: [4, 7, first]
    west_stair_2: [4, 7, second]
    east_stair_0: [37, 7, ground]
    east_stair_1: [37, 7, first]
    east_stair_2: [37, 7, second]
    office_0a: [7, 2, ground]
    office_0b: [20, 2, ground]
    office_0c: [34, 2, ground]
    office_1a: [7, 2, first]
    office_1b: [20, 2, first]
    office_1c: [34, 2, first]
    office_2a: [7, 2, second]
    office_2b: [20, 2, second]
    office_2c: [34, 2, second]
    meeting_1a: [13, 11, first]
    meeting_1b: [28, 11, first]
    meeting_2a: [13, 11, second]
    meeting_2b: [28, 11, second]
  doors:
    main_door: [20, 12, ground]
    yard_door: [37, 10, ground]
    west_door_0: [5, 7, ground]
    west_door_1: [5, 7, first]
    west_door_2: [5, 7, second]
    east_door_0: [36, 7, ground]
    east_door_1: [36, 7, first]
    east_door_2: [36, 7, second]

prototypes:
  employee:
    is: walker
    Pace: {metres_per_second: {triangular: [0.8, 1.25, 1.7]}, crowding: weidmann}
    do:
      - delay: {lognormal: [15, 6]}
      - go_to: {quickest: [street, yard]}
      - leave
  guest:
    is: employee
    knows: [street, lobby, corridor_1, corridor_2, west_stair_0, west_stair_1, west_stair_2]

entities:
  staff:
    is: employee
    count: "${staff}"
    in: [office_0a, office_0b, office_0c, office_1a, office_1b, office_1c, office_2a, office_2b, office_2c]
  visitor:
    is: guest
    count: "${visitors}"
    in: [meeting_1a, meeting_1b, meeting_2a, meeting_2b]
