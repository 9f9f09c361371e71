map:
  plan:
    rooms: {hall: [3, 2], den: ["..", ".."], attic: [2, 1]}
    doors: [{between: [[hall, 2, 0], [den, 0, 0]], side: east, name: gate, locked: false}]
    stairs: [[[hall, 0, 0], [attic, 1, 0]]]
    places: {bed: [den, 1, 1]}
entities:
  anna: {is: ent, at: bed, do: [{go_to: attic}]}
