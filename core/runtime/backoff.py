import random


def backoff(tries: int, *, first: float = 2, longest: float = 3600) -> float:
    """The wait after so many failed tries: 2, 4, 8 s and so on, each up to a quarter longer at random."""
    return min(first * 2 ** min(tries - 1, 20), longest) * random.uniform(1, 1.25)
