prototypes:
  ammunition: {is: item, Usable: {verb: loads}, Supply: {rounds: 20}}
  medical_kit: {is: item, Usable: {verb: uses}, Supply: {health: 40}}
  barricade: {is: obstacle}

  # What makes a soldier of any type an ent, in a battle on tiles.
  infantry:
    is: ent
    Inventory: {capacity: 4}
    wants: [ammunition, medical_kit]

  # It goes about whatever else it has to do, and runs from soldiers of either side.
  civilian:
    is: ent
    behaviours:
      take_flight:
        when: {sees: {Fighter: {}}}
        do: [{flee: {from: {Fighter: {}}}}]
