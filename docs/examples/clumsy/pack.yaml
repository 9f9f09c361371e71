# A system in the place of a built-in one: instead of looking ahead, ents trip now and then.
#   entworld run docs/examples/clumsy --trust
pack: {name: clumsy, demo: demo.yaml}
plugins: [clumsy.py]
