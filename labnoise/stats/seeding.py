"""Randomness that comes from a thing's identity, never from run order or global state."""

import hashlib
from collections.abc import Iterable

import numpy as np

from labnoise.stats.arrays import Floats, Ints


def seed_for(*identity: object) -> int:
    """A 32-bit seed that depends only on the text of the parts."""
    digest = hashlib.sha256("\x1f".join(map(str, identity)).encode()).digest()
    return int.from_bytes(digest[:4], "big")


def rng_for(*identity: object) -> np.random.Generator:
    return np.random.default_rng(seed_for(*identity))


def keys_of(names: Iterable[str]) -> Ints:
    """A 64-bit key for each name, the same in every process and version."""
    digests = b"".join(hashlib.sha256(name.encode(errors="replace")).digest()[:8] for name in names)
    return np.frombuffer(digests, ">u8").astype(np.uint64)


def uniform_for(keys: Ints, *identity: object) -> Floats:
    """A draw from [0, 1) for each key, whichever other keys there are, and in whatever order."""
    mixed = keys ^ keys_of(["\x1f".join(map(str, identity))])[0]
    # The mixing function of SplitMix64 (Steele, Lea and Flood 2014).
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2**53
