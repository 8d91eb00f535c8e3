"""The Merkle tree of RFC 6962, whose prefixes keep a leaf from passing for a node."""

import hashlib
from collections.abc import Iterable


def _leaf(data: bytes) -> bytes:
    return hashlib.sha256(b"\x00" + data).digest()


def _node(left: bytes, right: bytes) -> bytes:
    return hashlib.sha256(b"\x01" + left + right).digest()


class Tree:
    def __init__(self, leaves: Iterable[bytes]) -> None:
        level = [_leaf(each) for each in leaves]
        self._levels = [level]
        while len(level) > 1:
            pairs = (level[n : n + 2] for n in range(0, len(level), 2))
            level = [_node(*pair) if len(pair) == 2 else pair[0] for pair in pairs]
            self._levels.append(level)
        self.root = (level[0] if level else hashlib.sha256().digest()).hex()

    def path(self, position: int) -> list[str]:
        """The hashes that lead from a leaf to the root."""
        siblings = ((level, (position >> height) ^ 1) for height, level in enumerate(self._levels))
        return [level[n].hex() for level, n in siblings if n < len(level)]


def root_from(leaf: bytes, position: int, size: int, path: list[str]) -> str | None:
    """None if no tree of this size has such a path."""
    if not 0 <= position < size:
        return None
    found, left = _leaf(leaf), [bytes.fromhex(each) for each in reversed(path)]
    while size > 1:
        if position ^ 1 < size:
            if not left:
                return None
            found = _node(left.pop(), found) if position % 2 else _node(found, left.pop())
        position, size = position // 2, (size + 1) // 2
    return None if left else found.hex()
