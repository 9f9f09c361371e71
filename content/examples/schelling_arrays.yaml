include: [schelling.yaml]
description: "Schelling's model with a kernel."
plugins: [schelling_arrays.py]
