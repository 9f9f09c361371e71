"""From files to a world: packs, parameters, plugins and the scenario."""
