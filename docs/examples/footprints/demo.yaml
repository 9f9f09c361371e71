map:
  floors: {ground: "...."}
entities:
  anna: {is: ent, at: [0, 0], Footprints: {}, do: [{go_to: [3, 0]}]}
