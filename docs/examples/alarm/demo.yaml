map:
  floors:
    ground: |
      ....#....
      ....+....
      ....#....
  rooms: {office: [0, 0], yard: [8, 0]}
entities:
  clerk: {is: ent, count: 4, in: office, do: [{repeat: [wander]}]}
timeline:
  - {tick: 10, alarm: yard}
