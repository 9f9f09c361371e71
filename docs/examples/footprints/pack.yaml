# A plain esper processor, unchanged.
#   entworld run docs/examples/footprints --trust
pack: {name: footprints, demo: demo.yaml}
plugins: [footprints.py]
