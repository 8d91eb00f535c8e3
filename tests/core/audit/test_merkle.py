from hashlib import sha256

from hypothesis import given
from hypothesis import strategies as st

from core.audit.merkle import Tree, root_from

leaves = st.lists(st.binary(max_size=8), min_size=1, max_size=40, unique=True)


def by_definition(items):
    if len(items) == 1:
        return sha256(b"\x00" + items[0]).digest()
    split = 1 << (len(items) - 1).bit_length() - 1
    return sha256(b"\x01" + by_definition(items[:split]) + by_definition(items[split:])).digest()


@given(leaves)
def test_the_root_is_that_of_the_recursive_definition(items):
    assert Tree(items).root == by_definition(items).hex()


@given(leaves, st.data())
def test_a_path_proves_its_own_leaf_in_its_own_place_and_nothing_else(items, data):
    tree, size = Tree(items), len(items)
    place = data.draw(st.integers(0, size - 1))
    leaf, path = items[place], tree.path(place)
    assert [n for n in range(-1, size + 1) if root_from(leaf, n, size, path) == tree.root] == [place]
    assert root_from(leaf + b"x", place, size, path) != tree.root
    assert root_from(leaf, place, size, [*path, tree.root]) is None
    assert not path or root_from(leaf, place, size, path[:-1]) is None
