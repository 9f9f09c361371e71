# A columnar component with a kernel, for a rule that has to keep up with a crowd: walking tires.
#   entworld run docs/examples/stamina --trust
pack: {name: stamina, demo: demo.yaml}
plugins: [stamina.py]
