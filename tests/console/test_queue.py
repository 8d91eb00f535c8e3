"""Supervisors share the queue."""

from core.cases.models import Case
from core.console import lists
from tests.console.pages import act, answer, errors, landed_on, text, url, waiting


def listed(staff, **query):
    return [str(row.review.pk) for row in staff.get(url("review"), query).context["rows"]]


def reviews(shop, count):
    return [waiting(shop, customer=f"c{number}")[1] for number in range(count)]


def ids(*tasks):
    return [task["review_id"] for task in tasks]


def test_the_queue_shows_the_most_urgent_first_or_groups_by_cause(shop):
    _, first = waiting(shop)
    shop.clock.advance(hours=1)
    _, blocked = waiting(shop, "20.00", biz_type_code="BRAND_WAREHOUSE")
    _, last = waiting(shop, customer="bob")
    staff = shop.staff()
    assert listed(staff) == ids(first, blocked, last)
    assert "350.00 CNY ann Amount: 350.00 CNY (required: at most 200.00 CNY) 46 h" in text(staff.get(url("review")))
    assert listed(staff, by="cause") == ids(blocked, first, last)
    assert "Amount (required: at most 200.00 CNY) 2 " in text(staff.get(url("review"), {"by": "cause"}))
    assert listed(staff, q="bob") == listed(staff, q="ORD-3") == ids(last)


def test_claim_release_and_reassign(shop):
    first, second = reviews(shop, 2)
    one, two = shop.staff(), shop.staff("supervisor2")
    assert landed_on(act(one, "review", None, "claim_next")) == url("review", first["review_id"])
    assert (listed(one, tab="mine"), listed(two, tab="mine"), listed(two, tab="unassigned")) == (
        ids(first),
        [],
        ids(second),
    )
    assert "supervisor has this case." in text(act(two, "review", first["review_id"], "claim"))
    assert "to" in errors(act(one, "review", first["review_id"], "reassign", to=shop.staff("legal").user.pk))
    act(one, "review", first["review_id"], "reassign", to=two.user.pk)
    act(two, "review", second["review_id"], "claim")
    assert listed(two, tab="mine") == ids(first, second)
    assert "No unassigned review" in text(act(one, "review", None, "claim_next"))
    act(two, "review", first["review_id"], "release")
    assert listed(one, tab="unassigned") == ids(first)


def test_the_next_review_is_claimed_only_for_someone_who_claimed_the_last(shop):
    first, second, third = reviews(shop, 3)
    staff = shop.staff()
    answer(staff, first)
    assert listed(staff, tab="mine") == []
    act(staff, "review", second["review_id"], "claim")
    answer(staff, second)
    assert listed(staff, tab="mine") == ids(third)


def test_a_review_that_needs_a_second_person_is_not_offered_to_the_first_again(shop):
    _, task = waiting(shop, "1500.00")
    one, two = shop.staff(), shop.staff("supervisor2")
    answer(one, task)
    act(one, "review", None, "claim_next")
    assert Case.objects.get().assignee is None
    assert "No review is waiting for you." in text(one.get("/admin/"))
    assert "Reviews to decide 1 " in text(two.get("/admin/"))


def test_decided_and_expired_reviews_leave_the_queue_and_can_still_be_found(shop):
    decided, overdue = reviews(shop, 2)
    staff = shop.staff()
    answer(staff, decided)
    assert listed(staff, tab="decided") == ids(decided)
    shop.clock.advance(hours=49)
    assert listed(staff) == []
    assert listed(staff, tab="decided") == ids(overdue, decided)


def test_a_long_queue_has_pages(shop, monkeypatch):
    monkeypatch.setattr(lists, "PAGE_SIZE", 2)
    tasks, staff = reviews(shop, 3), shop.staff()
    assert "?tab=all&amp;page=2" in staff.get(url("review"), {"tab": "all"}).text
    assert listed(staff, page=2) == ids(tasks[2])
    assert listed(staff, page="-1", tab="none") == ids(*tasks[:2])
    assert listed(staff, q="\x00") == []
