ticks: 40
map:
  legend: {a: apple}
  floors: {ground: "....a"}
entities:
  anna:
    is: ent
    at: [0, 0]
    Hunger: {rate: 0.125}
    behaviours:
      eating: {when: {field: {name: Hunger.level, above: 2}}, do: [{use: apple}]}
