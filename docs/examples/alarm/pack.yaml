# An action of your own, for the timeline and for world.apply.
#   entworld run docs/examples/alarm --trust
pack: {name: alarm, demo: demo.yaml}
plugins: [alarm.py]
