"""Random streams that depend only on a seed and their purpose."""

import hashlib

import numpy as np


def stream(seed: int, *keys: str | int) -> np.random.Generator:
    """The generator for one purpose, such as `stream(seed, "targets", "alarm", replicate)`.

    No stream is drawn from another, so adding a network, size or replicate changes no other.
    """
    text = "\0".join(map(str, (seed, *keys)))
    return np.random.default_rng(int.from_bytes(hashlib.sha256(text.encode()).digest()))
