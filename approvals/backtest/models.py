from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from approvals.policy.models import Policy


class Source(models.TextChoices):
    DECISIONS = "decisions", _("Recorded requests")
    FILE = "file", _("Past refunds from a file")
    SHADOW = "shadow", _("Live requests, in shadow mode")


class BacktestState(models.TextChoices):
    LOADING = "loading", _("Reading the file")
    RUNNING = "running", _("Running")
    FINISHED = "finished", _("Finished")
    FAILED = "failed", _("Failed")
    REPLACED = "replaced", _("Replaced")


class Backtest(models.Model):
    """One replay of a policy version. It holds no customer's id or words, so erasure has nothing to do here."""

    policy = models.ForeignKey(Policy, models.PROTECT, related_name="backtests")
    source = models.CharField(max_length=10, choices=Source)
    state = models.CharField(max_length=10, choices=BacktestState, default=BacktestState.RUNNING)
    since = models.DateTimeField()
    until = models.DateTimeField(null=True)
    """Empty while shadow mode is on."""
    threshold = models.CharField(max_length=60, blank=True)
    """The one that the chart varies."""
    total = models.PositiveIntegerField(null=True)
    done = models.PositiveIntegerField(default=0)
    figures = models.JSONField(default=dict)
    memory = models.TextField(blank=True)
    """The running state, for the worker that carries on. Customers are keyed hashes there, for two days at most."""
    is_tidy = models.BooleanField(default=False)
    """Whether the rows that it no longer needs have been deleted."""
    due_at = models.DateTimeField(null=True, db_index=True)
    lease = models.PositiveIntegerField(default=0)
    tries = models.PositiveSmallIntegerField(default=0)
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    @property
    def percent(self) -> int:
        return min(100 * self.done // self.total, 99) if self.total else 0


class BacktestCase(models.Model):
    """A request whose outcome would change, or cannot be told."""

    backtest = models.ForeignKey(Backtest, models.CASCADE, related_name="cases", db_index=False)
    move = models.CharField(max_length=16)
    """A key of `Figures.moves`, such as `review:allow`."""
    at = models.DateTimeField()
    origin = models.UUIDField(null=True)
    row = models.PositiveIntegerField(null=True)
    """In place of `origin`, its row in the file."""
    tool = models.CharField(max_length=60)
    subject = models.CharField(max_length=200)
    amount = models.CharField(max_length=40, blank=True)
    currency = models.CharField(max_length=3, blank=True)
    rejected = models.BooleanField()
    causes = models.TextField()
    """The ids of the rules that made the difference, or the names of the facts that are lacking."""

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["backtest", "id"], name="backtest_case_order"),
            models.Index(fields=["backtest", "move", "id"], name="backtest_case_move"),
        ]


class PastRefund(models.Model):
    """A row of an uploaded history, kept only while its backtest runs. Customers are numbered, not named."""

    backtest = models.ForeignKey(Backtest, models.CASCADE, related_name="past", db_index=False)
    place = models.PositiveIntegerField()
    """In order of time."""
    text = models.TextField()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["backtest", "place"], name="past_refund_order")]
