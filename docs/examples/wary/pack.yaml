# A commander and a tactical term.
#   entworld match thirteen_roads --mod docs/examples/wary --trust --blue wary --red rush
plugins: [wary.py]
