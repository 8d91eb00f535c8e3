from core.audit import keys
from tests.core.audit.support import audit
from workflows.engine.models import Effect


def key_of(task):
    return Effect.objects.filter(task=task["id"]).last().key


def dossier(staff, task, **query):
    return staff.get(f"/admin/core/auditevent/dossier/{key_of(task)}/", query)


def check(content, folder):
    (file := folder / "dossier").write_bytes(content)
    return audit("verify-dossier", file, "--public-key", keys.signer().public_key)


def approved(shop, customer="ann", reason="It broke.", comment="Checked."):
    order = shop.order("400.00", customer)
    agent = shop.agent(customer)
    task = agent.refund(order, "350.00", reason)
    shop.staff().decide(task, comment=comment)
    return order, agent.see(task)
