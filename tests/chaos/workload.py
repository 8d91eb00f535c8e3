"""The seeded requests. Some crowd one order or one customer's daily limit, so that a race would cost money."""

from dataclasses import dataclass, field
from decimal import Decimal

AUTO_MAX, ONE_APPROVER_MAX, CUSTOMER_DAILY_MAX = Decimal(200), Decimal(1000), Decimal(500)


@dataclass
class Request:
    number: int
    order: dict
    amount: Decimal
    answer: str
    """What staff or the customer do if it comes to a review: approve, reject or cancel."""
    sent_twice: bool
    task_ids: set = field(default_factory=set)
    """Every id that the API gave for it."""
    approvers: set = field(default_factory=set)
    """Who tried to approve it, by the run's own record."""


def make(count, random):
    requests = []

    def order(customer, amount, **more):
        return {"order_id": f"O-{len(requests)}", "customer_id": customer, "amount": str(amount), **more}

    def ask(order, amount):
        answer = random.choices(["approve", "reject", "cancel"], [7, 2, 1])[0]
        requests.append(Request(len(requests), order, Decimal(amount), answer, random.random() < 0.1))

    while len(requests) < count:
        customer = f"C-{len(requests)}"
        kinds = {"plain": 86, "one order": 4, "one customer": 3, "large": 3, "very large": 1, "blocked": 2, "excess": 1}
        match random.choices(list(kinds), list(kinds.values()))[0]:
            case "plain":
                # Small beside its order, so that only the engine stands between it and being paid twice.
                ask(order(customer, 900), Decimal(random.randint(1, 20000)) / 100)
            case "one order":
                shared = order(customer, 100)
                for amount in (60, 60, 30):
                    ask(shared, amount)
            case "one customer":
                for _ in range(5):
                    ask(order(customer, 900), random.randint(150, 200))
            case "large":
                ask(order(customer, 900), random.randint(201, 400))
            case "very large":
                ask(order(customer, 4000), random.randint(1001, 1900))
            case "blocked":
                ask(order(customer, 900, biz_type_code="BRAND_WAREHOUSE"), 50)
            case "excess":
                ask(order(customer, 100), "100.01")
    return requests[:count]


def shop_limit(requests):
    """Low enough to be reached near the end, with many workers competing for what is left."""
    return int(sum(request.amount for request in requests if request.amount <= AUTO_MAX) * Decimal("0.78"))
