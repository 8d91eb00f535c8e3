"""YAML as people type it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Invalid
from core.formats import yamltext

awkward = st.sampled_from(["010", "NO", "18:00", "~", "", "<<", "=", "a\x85b", "a\u2028 b", "\ufeffa", " a", "*a"])
texts = awkward | st.text(st.characters(codec="utf-8"), max_size=20)
values = st.recursive(texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=10)


def load(source):
    return yamltext.load(source, lambda data: data)


@given(values)
def test_what_is_written_is_read_back(value):
    data = {"once": value, "twice": value}
    assert load(yamltext.dump(data)) == data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_from_windows_are_read(encoding):
    assert load("a: 退款\r\nb: [010]\r\n".encode(encoding)) == {"a": "退款", "b": ["010"]}


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ("# Nothing yet.\n", 1, "empty"),
        ("a: 1\nb: 2\na: 3\n", 3, "given twice, first on line 1"),
        ("a: 1\n---\na: 2\n", 2, "second document"),
        ("a: &x [1]\nb: *x\n", 2, "Aliases"),
        ("a: 1\nb: !!int 2\n", 2, "tags"),
        ("a: 1\n[b]: 2\n", 2, "plain text"),
        ("a: " + "[" * 20 + "]" * 20, 1, "nested more than 20 deep"),
        pytest.param("a: " + "[" * 500_000, 1, "nested", id="deep"),
        pytest.param("a: " + "退" * 400_000, None, "larger than 1 MB", id="large"),
        ("```yaml\na: 1\n```\n", 1, "``` lines"),
        ("a:\n\tb: 1\n", 2, "not tabs"),
        ("a:\u00a01\nb: 2\n", 1, "no-break"),
        ("a: 1\nb：2\nc: 3\n", 2, "full-width colon"),
        ("a: 1\nb:2\nc: 3\n", 2, "space after the colon"),
        ("a: 1\nb 2\nc: 3\n", 2, "colon"),
        ("a: 1\nb: [x, y\nc: 3\n", 2, "not closed"),
        ("a: 1\nb: 'x\nc: 3\n", 2, "not closed"),
        ("a:\n    b: 1\n  c: 2\n", 3, "indentation"),
        ("a: 1\nb: Sorry: no.\n", 2, "in quotes"),
        ("a: 1\nb: \x07\n", 2, "control character"),
        ("a: 1\nb: 退款\n".encode("gbk"), 2, "Save the file as UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_line_and_the_cause(source, line, cause):
    with pytest.raises(Invalid) as refusal:
        load(source)
    [problem] = refusal.value.problems
    assert problem.line == line
    assert cause in problem.message
