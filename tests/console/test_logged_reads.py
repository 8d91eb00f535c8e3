import json

from core.audit.models import AuditEvent


def reads():
    events = AuditEvent.objects.filter(kind="personal_data.read").order_by("pk")
    return [(event.actor.rpartition(":")[2], json.loads(event.data)["what"].partition(":")[0]) for event in events]


def test_opening_a_page_with_a_customers_words_is_logged_once_however_often_it_refreshes(shop):
    task = shop.ann.refund(shop.order("400.00"), "350.00", reason="Call me on 13812345678")
    supervisor, auditor = shop.staff(), shop.staff("auditor")
    for listing in ("/admin/", "/admin/approvals/review/", "/admin/workflows/task/"):
        assert "13812345678" not in supervisor.get(listing).text
    assert reads() == []

    for _ in range(3):
        assert "13812345678" in supervisor.get(f"/admin/approvals/review/{task['review_id']}/change/").text
        assert "13812345678" in auditor.get(f"/admin/workflows/task/{task['id']}/change/").text
        assert "13812345678" in auditor.get(f"/api/v1/reviews/{task['review_id']}").text
    assert reads() == [("supervisor", "review"), ("auditor", "task"), ("auditor", "review")]

    shop.clock.advance(minutes=11)
    supervisor.review(task)
    assert reads()[3:] == [("supervisor", "review")]
