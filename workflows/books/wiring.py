"""Imported when the app is ready: registers the periodic jobs of `books`, and its hold on the pause."""

from core.runtime.periodic import every
from workflows.books import daily, restoring
from workflows.engine import pausing

every(10)(daily.post_new_refunds)
every(30)(daily.reconcile_if_due)
pausing.objections.append(restoring.why_writes_stay_paused)
