# A patch: nobody can lift a crate any more, in whatever scenario this is loaded.
#   entworld run two_floors --mod docs/examples/heavy_crates
patch:
  crate:
    Item: {fixed: true}
