# New content with no Python: a cat that trails after people, and runs from the child.
#   entworld view house --mod docs/examples/cat
prototypes:
  cat:
    is: ent
    Look: {shape: cat}
    Bulldozer: false
    behaviours:
      hiding: {when: {sees: child}, do: [{say: Hiss}, {flee: child}]}
      trailing: {when: {sees: {is: resident}}, priority: 10, rest: 30, do: [{follow: {who: {is: resident}, ticks: 20}}]}
      prowling: {do: [{wander: [hall, kitchen, living_room]}, {wait: 5}]}

entities:
  tom: {is: cat, in: kitchen}
