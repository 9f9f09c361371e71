# A component and a system. YAML sets the component's fields, and a behaviour reads them.
#   entworld run docs/examples/hunger --trust
pack: {name: hunger, demo: demo.yaml}
plugins: [hunger.py]
