"""Migrates, and signs the demo's policy with the run's own shop limit. Prints the logins."""

import json
import os
import sys
from datetime import UTC, datetime

import django
from django.core.management import call_command

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "core.project.settings"
    django.setup()
    call_command("migrate", verbosity=0)

    from tests.support.shop import Shop

    shop = Shop(sandbox=None, clock=None)
    # A zone where it is about noon, so that the whole run falls on one day of the limits.
    noon = {"time_zone": f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"}
    shop.sign(whole=shop.changed(shop_daily_refund_max=sys.argv[1]) | noon)
    print(json.dumps({"service_key": shop.service_key, "users": shop.logins}))
