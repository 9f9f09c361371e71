description: An illness spreads through the air of an office.
plugins: [outbreak.py]
seed: 1
ticks: 600
params: {ventilation: 0.1, staff: 60, visitors: 0}

sliders:
  ventilation: [0, 0.5]   # only a resource holds it, so it acts at once
  staff: [10, 120]        # restarts the run
charts:
  people: [people]
  germs_breathed: [Lungs.dose]

resources:
  Illness: {ventilation: "${ventilation}"}
layers:
  germs: {diffuse: 0.8}

map:
  floors:
    ground: |
      ##################################
      #..........#..........#..........#
      #..........#..........#..........#
      #..........#..........#..........#
      #..........#..........#..........#
      #..........#..........#..........#
      #..........#..........#..........#
      #####++#########++#########++#####
      #................................#
      #................................#
      #................................#
      #######++###############++########
      #...............#................#
      #...............#................#
      #...............#................#
      #...............#................#
      #...............#................#
      #...............#................#
      ##################################
  rooms: {sales: [1, 1], design: [12, 1], accounts: [23, 1], corridor: [1, 8], canteen: [1, 12], workshop: [17, 12]}

prototypes:
  person:
    is: walker
    Lungs: {}
    Look: {shape: person, colour: "#2f86e8"}
    behaviours:
      day: {do: [{wait: {uniform: [30, 120]}}, {wander: [sales, design, accounts, canteen, workshop]}]}
  visitor: {is: person, Look: {shape: star}}

entities:
  patient: {is: person, in: design, Lungs: {state: 1}, Look: {colour: "#e8503f"}}
  staff: {is: person, count: "${staff}", in: [sales, design, accounts, canteen, workshop]}
  visitor: {is: visitor, count: "${visitors}", in: [sales, design, accounts, canteen, workshop]}
