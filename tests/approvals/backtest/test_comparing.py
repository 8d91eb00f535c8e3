from approvals.backtest import starting, summary
from tests.approvals.backtest.drafts import address, business, draft, moves
from tests.approvals.backtest.test_backtest import ask

OVERRULED = "Newly automatic, though a reviewer had rejected or changed them"


def signed(policy):
    return dict(summary.lines(summary.for_signing(policy)))


def test_a_draft_is_compared_with_the_version_that_it_would_replace(shop):
    for customer in "abc":
        ask(shop, "150.00", customer)
    base = shop.sign(refund_auto_max="50")
    assert moves(shop, draft(shop, refund_auto_max="100")) == {"review:review": 3}

    policy = draft(shop, refund_auto_max="200")

    lines, signer = signed(policy), shop.staff("business")
    assert lines["Review → Automatic"] == "3 requests; 450.00 CNY"
    assert lines[f"Automatic under version {base.number}"] == "0%; 0 requests"
    assert f"against version {base.number}" in lines["Compared"] and "Not backtested" not in lines
    assert lines["Compared"] in signer.get(address(policy)).text
    assert signer.get(address(policy, "backtest_cases")).text.count("No longer held by: Amount") == 3


def test_a_request_that_a_reviewer_cut_counts_with_the_rejected_ones(shop):
    shadow = starting.start_shadow(draft(shop, refund_auto_max="460"), by=business())
    task = ask(shop, "450.00")
    shop.wait(90)
    shop.staff().decide(task, params={"amount": "20.00"})
    shop.wait(30)

    shadow.refresh_from_db()
    assert shadow.figures["rejected"]["requests"] == 1
    assert signed(draft(shop, refund_auto_max="500"))[OVERRULED] == "1 request; 450.00 CNY"


def test_a_change_in_the_number_of_approvers_is_counted(shop):
    ask(shop, "3000.00", "a")
    ask(shop, "300.00", "b")
    for limit, way, money in (("5000", "fewer", "3,000.00"), ("250", "more", "300.00")):
        policy = draft(shop, refund_one_approver_max=limit)

        lines, page = signed(policy), shop.staff("business").get(address(policy)).text

        assert lines[f"Still reviewed, by {way} approvers"] == f"1 request; {money} CNY" and "Result" not in lines
        assert f"by {way} approvers" in page and "No request would have had another outcome" not in page


def test_a_changed_cap_is_said_not_to_be_backtested(shop):
    ask(shop, "300.00")
    policy = draft(shop, approver_daily_max="777")

    assert "daily cap" in signed(policy)["Not backtested"]
    assert "The effect of that is not backtested." in shop.staff("business").get(address(policy)).text
