"""Imported when the app is ready: registers the periodic jobs of `books`."""

from core.runtime.periodic import every
from workflows.books import daily

every(10)(daily.post_new_refunds)
every(30)(daily.reconcile_if_due)
