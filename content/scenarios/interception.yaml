description: A pursuer heads for the point where it can meet a runner, rather than for the runner.
ticks: 60
map:
  floors:
    ground: |
      ########################
      #......................#
      #......................#
      #......................#
      #......................#
      #......................#
      #......................#
      #......................#
      #......................#
      #......................#
      #......................#
      ########################

entities:
  runner: {is: ent, at: [1, 1], do: [{go_to: [22, 1]}]}
  pursuer: {is: ent, at: [12, 10], do: [{pursue: runner}]}
