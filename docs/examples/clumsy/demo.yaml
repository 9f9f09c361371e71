map:
  floors: {ground: "....................."}
entities:
  anna: {is: ent, at: [0, 0], do: [{go_to: [20, 0]}]}
