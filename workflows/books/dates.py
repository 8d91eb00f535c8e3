"""Days and months in the policy's time zone. A month is named like 2026-03."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from approvals.policy.current import in_force
from core.errors import Declined

FIRST_YEAR, LAST_YEAR = 2000, 2999


def zone() -> ZoneInfo:
    policy = in_force()
    return ZoneInfo(policy.document.time_zone if policy else "UTC")


def start_of(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone).astimezone(UTC)


def month_of(at: datetime, zone: ZoneInfo) -> str:
    return at.astimezone(zone).strftime("%Y-%m")


def first_day(month: str) -> date:
    return date.fromisoformat(f"{month}-01")


def following(month: str) -> str:
    return (first_day(month) + timedelta(days=31)).strftime("%Y-%m")


def end_of(month: str, zone: ZoneInfo) -> datetime:
    return start_of(first_day(following(month)), zone)


def shown(at: datetime) -> str:
    return at.astimezone(zone()).isoformat(" ", "seconds")


def read(text: str | None, option: str) -> datetime | None:
    """A command's date or time. Without an offset it is in the policy's zone."""
    if text is None:
        return None
    try:
        at = datetime.fromisoformat(text)
    except ValueError:
        raise Declined(
            f"{option}: write a date or time such as 2026-03-22 or 2026-03-22T08:00, not {text!r}."
        ) from None
    if not FIRST_YEAR <= at.year <= LAST_YEAR:
        raise Declined(f"{option}: the year must be from {FIRST_YEAR} to {LAST_YEAR}.")
    return at.replace(tzinfo=at.tzinfo or zone()).astimezone(UTC)
