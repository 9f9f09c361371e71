prototypes:
  # For crowds: always knows the true map, and has no memory or foresight.
  walker:
    Mover: {}
    Orders: {}
    Inventory: {capacity: 8}
    Bulldozer: {}
    Pursuer: {}
    Searcher: {}

  ent:
    Mover: {}
    Orders: {}
    Inventory: {capacity: 8}
    Bulldozer: {}
    Pursuer: {}
    Searcher: {}
    Foresight: {}
    Memory: {}
