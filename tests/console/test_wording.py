"""Every code that the source can give a step, a task or a case has words for staff."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

import workflows
from core.outbox import delivery
from workflows.books import differences
from workflows.console import wording
from workflows.engine import endings, waiting

ROOT = Path(workflows.__file__).parent
HAVE_OWN_SCREEN = {differences.CASE_KIND}
# For each vocabulary: the calls that take one of its codes, by the argument's place and name.
PLACES = {
    "STEPS": {"step": (0, "name")},
    "CODES": {
        "step": (2, "detail"),
        "ask_a_person": (2, "cause"),
        "retry": (2, "cause"),
        "Finding": (2, "detail"),
        "open_case": (None, "cause"),
        "_failed": (1, "cause"),
        "_stall_and_keep_looking": (1, "cause"),
    },
    "OUTCOMES": {"fail": (1, "code"), "end": (2, "code"), "tell": (1, "code")},
    "CASE_KINDS": {"open_case": (None, "kind")},
    "SOURCES": {"note": (3, "source")},
}


def values(node, tree, module):
    """The texts that an expression can be, as far as literals, constants and assignments in its file tell."""
    match node:
        case ast.Constant(str(code)):
            return {code}
        case ast.IfExp(_, one, other):
            return values(one, tree, module) | values(other, tree, module)
        case ast.Name(name) if isinstance(getattr(module, name, None), str):
            return {getattr(module, name)}
        case ast.Name(name):
            given = [each for each in assignments(tree, name) if not isinstance(each, ast.Name)]
            return set().union(*(values(each, tree, module) for each in given))
    return set()


def assignments(tree, name):
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            target, value = node.targets[0], node.value
            unpacks = isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
            pairs = zip(target.elts, value.elts, strict=False) if unpacks else [(target, value)]
            yield from (given for to, given in pairs if getattr(to, "id", None) == name)


def codes(places):
    found = set()
    for path in (path for folder in ("engine", "calls", "books") for path in (ROOT / folder).glob("*.py")):
        tree, module = ast.parse(path.read_text()), import_module(f"workflows.{path.parent.name}.{path.stem}")
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            if place := places.get(getattr(call.func, "attr", None) or getattr(call.func, "id", None)):
                given = dict(enumerate(call.args)) | {each.arg: each.value for each in call.keywords if each.arg}
                found |= values(given.get(place[0]) or given.get(place[1]), tree, module)
    return found - {""}


@pytest.mark.parametrize(
    ("vocabulary", "surely"),
    [
        ("STEPS", {"pause", "review", "notify"}),
        ("CODES", {"unanswered", "unsettled", "not_found", "ruled_out", "reversed", "read_failed", "subject_busy"}),
        ("OUTCOMES", {"partly_done", "canceled", "reversed"}),
        ("CASE_KINDS", {"follow_up"}),
        ("SOURCES", {"people", "lease"}),
    ],
)
def test_no_code_in_the_source_is_left_unworded(vocabulary, surely):
    found = codes(PLACES[vocabulary])
    assert found >= surely, "The search no longer finds codes that are known to be there."
    assert found - set(getattr(wording, vocabulary)) <= HAVE_OWN_SCREEN


def test_the_codes_kept_in_tables_are_worded_too():
    assert {*endings.WHY, endings.ROLLBACK} <= set(wording.OUTCOMES)
    assert {*waiting.OWN_CASES, delivery.UNDELIVERED} <= set(wording.CASE_KINDS)
    assert set(delivery.senders) <= set(wording.CODES)
