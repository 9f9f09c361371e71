prototypes:
  item: {Item: {}}
  obstacle: {is: item, Item: {blocks: true}}
  furniture: {is: item, Item: {blocks: true, fixed: true}}
  container: {is: furniture, Inventory: {capacity: 100, closed: true}}
  food: {is: item, Usable: {verb: eats, ticks: 3, satisfies: {hunger: 50}, consumed: true}}
  instrument: {is: item, Usable: {verb: plays}}

  crate: {is: obstacle}
  bucket: {is: obstacle}

  table: {is: furniture}
  chair: {is: furniture}
  bed: {is: furniture, Usable: {verb: sleeps in, ticks: 60, satisfies: {sleep: 100}}}
  stove: {is: furniture, Usable: {verb: cooks at, ticks: 12}}
  plant: {is: furniture, Usable: {verb: waters, ticks: 4}}
  tree: {is: furniture}
  cupboard: {is: container}
  chest: {is: container}

  key: {is: item}
  watering_can: {is: item}
  apple: {is: food}
  flute: {is: instrument}
  violin: {is: instrument}
  accordion: {is: instrument}
