"""Loop sizes that lean to where tiling breaks."""

from collections.abc import Callable, Mapping, Sequence
from math import prod
from random import Random
from typing import TypeVar

T = TypeVar("T")
Draw = Callable[[Random], int]

_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 53, 67, 97)
_TILES = (4, 8, 16, 16, 32, 32, 64, 128)

# Past these a case costs more to run and to check than to compile, and finds no more.
MAX_ITERATIONS = 1 << 20
MAX_ELEMENTS = 1 << 15


def weighted(rng: Random, weights: Mapping[T, float]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


def one(_: Random) -> int:
    return 1


def small(rng: Random) -> int:
    return rng.randint(2, 9)


def prime(rng: Random) -> int:
    return rng.choice(_PRIMES)


def aligned(rng: Random) -> int:
    return rng.choice(_TILES) * rng.choice((1, 1, 1, 2, 3))


def beside_tile(rng: Random) -> int:
    return rng.choice(_TILES) + rng.choice((-1, 1))


def any_size(rng: Random) -> int:
    return rng.randint(2, 100)


def long(rng: Random) -> int:
    return rng.choice((256, 512, 1024, 2048, 4096)) + rng.choice((0, 0, -1, 1, rng.randint(2, 99)))


def batch(rng: Random) -> int:
    return weighted(rng, {1: 6, 2: 3, 3: 1, 4: 1, 5: 0.5, 8: 0.5})


def kernel(rng: Random) -> int:
    return weighted(rng, {1: 3, 2: 2, 3: 5, 4: 0.7, 5: 1, 7: 0.5})


def tile(rng: Random) -> int:
    return weighted(rng, {1: 3, 2: 2, 3: 0.5, 4: 2, 8: 3, 16: 2})


def _mixture(weights: Mapping[Draw, float]) -> Draw:
    return lambda rng: weighted(rng, weights)(rng)


wide = _mixture({one: 2, small: 3, prime: 2, aligned: 4, beside_tile: 2, any_size: 1})
deep = _mixture({wide: 9, long: 1})
spatial = _mixture({one: 3, small: 6, wide: 2})


KINDS: dict[str, Draw] = {
    "batch": batch,
    "kernel": kernel,
    "spatial": spatial,
    "wide": wide,
    "deep": deep,
}


def several(rng: Random, size: int, count: int) -> list[int]:
    """The sizes of a dynamic extent: `size`, and others that split differently into tiles."""
    others = [1, size + 1, max(1, size - 1), rng.randint(1, size), rng.randint(1, size)]
    return [size, *rng.sample(others, count - 1)]


def fit(rng: Random, sizes: dict[str, int], tensors: Sequence[str]) -> None:
    """Halve sizes until the limits hold. Each of `tensors` lists the loops that span one."""
    while True:
        over = [loops for loops in tensors if prod(sizes[x] for x in loops) > MAX_ELEMENTS]
        if not over and prod(sizes.values()) <= MAX_ITERATIONS:
            return
        loops = over[0] if over else "".join(sizes)
        letter = rng.choices(loops, [(sizes[x] - 1) ** 0.5 for x in loops])[0]
        sizes[letter] = (sizes[letter] + 1) // 2  # An aligned size stays aligned.
