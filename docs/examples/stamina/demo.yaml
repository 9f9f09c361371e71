map:
  floors:
    ground: |
      .....................
      .....................
entities:
  fit: {is: walker, at: [0, 0], Stamina: {left: 30, most: 30}, do: [{go_to: [20, 0]}]}
  unfit: {is: walker, at: [0, 1], Stamina: {left: 5}, do: [{go_to: [20, 1]}]}
