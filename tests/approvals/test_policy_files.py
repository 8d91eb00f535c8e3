"""thresholds.yaml, as a signer edits it, and `countersign policy`."""

import unicodedata
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from approvals.policy import files, signing
from approvals.policy.current import in_force
from approvals.policy.models import Policy
from core.errors import Invalid
from core.identity.models import User
from tests.support.live import bare_environment, countersign
from tests.support.shop import outcome
from workflows.demo.cast import POLICY_FILE

DEMO = POLICY_FILE.read_text()
AUTO = "field: amount, at_most: refund_auto_max"


def edited(old, new):
    assert old in DEMO
    return DEMO.replace(old, new, 1)


def problems(old, new):
    """What is said of the line that was edited."""
    with pytest.raises(Invalid) as refusal:
        files.read(edited(old, new))
    line = DEMO[: DEMO.index(old)].count("\n") + new.count("\n") + 1
    return " ".join(problem.message for problem in refusal.value.problems if problem.line == line)


def policy(*arguments):
    call_command("policy", *map(str, arguments), stdout=(printed := StringIO()))
    return printed.getvalue()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("thresholds:", "treshholds:", "This name is not known. Did you mean thresholds?"),
        ("refund_auto_max:", "refund_atuo_max:", "No rule uses refund_atuo_max. Did you mean refund_auto_max?"),
        ("review_expiry_hours:", "review_expiry_hour:", "Did you mean review_expiry_hours?"),
        ("create_refund:", "create_refunds:", "Did you mean create_refund?"),
        ("otherwise: deny", "otherwize: deny", "Did you mean otherwise?"),
        ("approvers: 2", "approver: 2", "This name is not known."),
        ("refund_window_days: 7", "refund_window_days: 7\n  refund_auto_max: 900", "given twice, first on line 5"),
        (AUTO, f"{AUTO}, at_most: refund_hard_max", "given twice"),
    ],
)
def test_p1_a_misspelt_or_repeated_key_is_refused_on_its_line(old, new, cause):
    assert cause in problems(old, new)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("CNY", "CNY.", "three-letter"),
        ("CNY", "RMB", "such as CNY"),
        ("Asia/Shanghai", "asia/shanghai", "Did you mean Asia/Shanghai?"),
        ("Asia/Shanghai", "localtime", "no time zone"),
        ("200.00", "1,500", "in digits"),
        ("200.00", "200.001", "two decimals"),
        ("200.00", "-1", "negative"),
        ("200.00", "", "in digits"),
        ("200.00", "[200]", "not a list"),
        ("200.00", "{amount: 200}", "Give one value, or a list of values"),
        ("days: 7", "days: 7 days", "without a unit"),
        ("hours: 48", "hours: 0", "at least 1"),
        ("[BRAND_WAREHOUSE]", "BRAND_WAREHOUSE", "Give a list"),
        ("[BRAND_WAREHOUSE]", "[[A]]", "Give one value, or a list of values"),
        ("[BRAND_WAREHOUSE]", "[BRAND_WAREHOUSE，VIRTUAL]", "plain commas"),
        ("[BRAND_WAREHOUSE]", "[“BRAND_WAREHOUSE”]", "curly quote"),
        ("[BRAND_WAREHOUSE]", "[BRAND_WAREHOUSE\u200b]", "invisible character"),
        ("[BRAND_WAREHOUSE]", "['']", "1 to 128 characters"),
        ("refund_auto_max:", "Refund Max:", "lower-case letters"),
        ("refund_auto_max:", "amount:", "A field has this name"),
        ("id: within_one_approver_limit", "id: within_auto_limit", "Another rule has this id"),
        ("id: within_auto_limit", "id: within_what_is_left", "Another rule has this id"),
        (AUTO, "field: amuont, at_most: refund_auto_max", "Did you mean amount?"),
        (AUTO, "field: amount, at_most: 200", "named under `thresholds`"),
        (AUTO, "field: amount, at_most: amount", "compared with itself"),
        (AUTO, "field: amount, at_most: days_since_order", "different kind"),
        (AUTO, "field: amount, in: refund_auto_max", "takes only: at_most, at_least, is"),
        (AUTO, "field: amount, is: true", "yes-or-no field"),
        (AUTO, "field: amount, is: [a]", "Give true, false, or the name"),
        (AUTO, "field: amount", "exactly one of"),
        (AUTO, f"{AUTO}, at_least: refund_auto_max", "exactly one of"),
        (AUTO, f"{AUTO}, any: [{{{AUTO}}}]", "not both"),
        (AUTO, f"{AUTO}, when: {{{AUTO}}}", "Give a list."),
        ("at_most: shop_daily", "at_least: shop_daily", "daily total can only"),
        ("is: true", "is: yes", "true or false"),
        ("otherwise: deny", "otherwise: allow", "Give 'review' or 'deny'."),
        ("approvers: 2", "approvers: 3", "Give at most 2."),
        ("approvers: 2", "approvers: two", "Give a whole number."),
        ("zh-hans:", "zh:", "Give 'en' or 'zh-hans'."),
    ],
)
def test_a_mistake_is_refused_on_its_line_in_a_signers_words(old, new, cause):
    assert cause in problems(old, new)


def test_a_file_full_of_mistakes_gets_the_first_fifty():
    with pytest.raises(Invalid) as refusal:
        files.read(edited("thresholds:\n", "thresholds:\n" + "".join(f"  spare_{n}: 1\n" for n in range(5000))))
    assert len(refusal.value.problems) == 50


def test_the_digest_follows_the_meaning_and_not_the_spelling():
    digest = files.read(DEMO).digest
    for old, new in [
        ("200.00", "'200'"),
        ("5000.00", "5,000.00"),
        ("days: 7", "days: ７ # A week."),
        ("CNY", "ｃｎｙ"),
        ("[BRAND_WAREHOUSE]", "\n    - BRAND_WAREHOUSE\n    - BRAND_WAREHOUSE"),
        ("otherwise: deny", "otherwise: Deny\n      approvers: 1"),
        ("A refund of", "A\u00a0refund  of"),
    ]:
        assert files.read(edited(old, new)).digest == digest
    composed, decomposed = (unicodedata.normalize(form, edited("home", "café")) for form in ("NFC", "NFD"))
    assert files.read(composed).digest == files.read(decomposed).digest != digest
    assert files.read(edited("200.00", "200.01")).digest != digest


def test_check_needs_no_database_and_creates_no_file(tmp_path):
    file = tmp_path / "thresholds.yaml"
    env = bare_environment(DATABASE_URL=f"sqlite:///{tmp_path}/no/such.sqlite3")
    file.write_text(DEMO)
    good = countersign("policy", "check", file.name, cwd=tmp_path, env=env)
    assert (good.returncode, good.stdout, good.stderr) == (0, files.read(DEMO).digest + "\n", "")

    file.write_text(edited("days: 7", "days: a week"))
    bad = countersign("policy", "check", file.name, cwd=tmp_path)
    assert (bad.returncode, bad.stdout) == (1, "")
    assert "thresholds.yaml: line 8: thresholds.refund_window_days: Give a whole number" in bad.stderr
    assert list(tmp_path.iterdir()) == [file]
    with pytest.raises(CommandError, match="No such file"):
        policy("check", tmp_path / "other.yaml")


def test_an_export_has_the_digest_that_was_signed(demo):
    exported = demo.run("policy", "export")
    signed = demo.staff("auditor").get("/api/v1/rules/thresholds").json()
    assert files.read(exported.stdout).digest == signed["digest"] == files.read(DEMO).digest


def test_p4_list_entries_stay_text_through_import_signing_and_export(shop, tmp_path, settings):
    file = tmp_path / "thresholds.yaml"
    file.write_text(DEMO)
    with pytest.raises(CommandError, match="same as the policy in force"):
        policy("import", file)
    file.write_text(edited("[BRAND_WAREHOUSE]", "[010, NO, 18:00]"))
    assert f"is a draft, with digest {policy('check', file).strip()}" in policy("import", file)
    assert outcome(shop.ann.refund(shop.order(biz_type_code="010"), "1.00")) == "done"

    draft = Policy.objects.get(state="draft")
    signing.submit(draft, by=User.objects.get(username="business"))
    for name in ("business", "legal"):
        signing.sign(draft, capacity=name, digest=draft.signing_digest, by=User.objects.get(username=name))
    exported = files.read(policy("export"))
    assert (exported.thresholds["blocked_biz_types"], exported.digest) == (("010", "NO", "18:00"), in_force().digest)
    for code in ("010", "NO", "18:00"):
        assert outcome(shop.ann.refund(shop.order(biz_type_code=code), "2.00")) == "WAITING_FOR_APPROVAL"
    assert outcome(shop.ann.refund(shop.order(biz_type_code="8"), "3.00")) == "done"
    assert shop.refunds() == ["1.00", "3.00"]
