include: [wolf_sheep.yaml]
description: "Wolves and sheep with NumPy."
plugins: [wolf_sheep_arrays.py]
