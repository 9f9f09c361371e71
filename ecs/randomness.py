"""Seeded randomness: named streams for Python, and stateless dice for kernels."""

import hashlib
from typing import Any

import numpy as np

from .jit.kernels import kernel


def stream_seed(seed: int, name: str) -> int:
    """A 63-bit seed for one purpose, the same in every process."""
    return int.from_bytes(hashlib.blake2b(f"{seed}/{name}".encode(), digest_size=8).digest()) >> 1


class Streams:
    """Each name has its own generator, so a new user of randomness leaves the others' draws alone."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._generators: dict[str, np.random.Generator] = {}

    def get(self, name: str) -> np.random.Generator:
        if name not in self._generators:
            self._generators[name] = np.random.default_rng(stream_seed(self.seed, name))
        return self._generators[name]

    def state(self) -> dict[str, Any]:
        return {name: dict(self._generators[name].bit_generator.state) for name in sorted(self._generators)}

    def restore(self, seed: int, state: dict[str, Any]) -> None:
        self.seed = seed
        self._generators = {name: self.get(name) for name in state}
        for name, generator in self._generators.items():
            generator.bit_generator.state = state[name]


@kernel(allocates=False, inline=True)
def mix(key: int, number: int) -> int:
    """A new 63-bit key from a key and a number, by the SplitMix64 finaliser."""
    bits = np.uint64(key) + (np.uint64(number) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@kernel(allocates=False, inline=True)
def roll(key: int, number: int) -> float:
    """The `number`th draw from [0, 1) under a key."""
    return (mix(key, number) >> 10) / 2.0**53
