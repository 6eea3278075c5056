"""The values that cross as text: decimals, dates, instants and durations."""

import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ._data import Error

_SECONDS = {"D": 86_400, "H": 3_600, "M": 60, "S": 1}


def to_text(value: object) -> tuple[str, str]:
    if isinstance(value, Decimal):
        return "Decimal", str(value)
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            raise ValueError(f"{value} has no time zone, so it is no instant: give it a `tzinfo`")
        zone = getattr(value.tzinfo, "key", None)
        return "DateTime", value.isoformat() + (f"[{zone}]" if zone else "")
    if isinstance(value, date):
        return "Date", value.isoformat()
    if isinstance(value, timedelta):
        sign, size = "-" if value < timedelta() else "", abs(value)
        return "Duration", f"{sign}P{size.days}DT{size.seconds}.{size.microseconds:06}S"
    raise TypeError(f"a program cannot take a {type(value).__name__}")


def from_text(type_name: str, text: str) -> object:
    try:
        match type_name:
            case "Decimal":
                return Decimal(text)
            case "Date":
                return date.fromisoformat(text)
            case "DateTime":
                return _instant(text)
            case "Duration":
                return _duration(text)
            case _:
                return text
    except (ValueError, OverflowError) as why:
        raise Error(f"Python has no value for the {type_name} {text}: {why}", reason="usage") from None


def _instant(text: str) -> datetime:
    written, _, zone = text.removesuffix("]").partition("[")
    # Python 3.10 reads neither a `Z`, nor a fraction of any length.
    written = re.sub(r"\.\d+", lambda it: f".{_microseconds('0' + it[0]):06}", written.replace("Z", "+00:00"))
    instant = datetime.fromisoformat(written)
    try:
        return instant.astimezone(ZoneInfo(zone)) if zone else instant
    except ZoneInfoNotFoundError:
        # Windows has no zones of its own. The offset still makes it the same instant.
        return instant


def _duration(text: str) -> timedelta:
    if re.search("[YM]", text.partition("T")[0]):
        raise ValueError("months have no fixed length")
    total = sum(_microseconds(count) * _SECONDS[unit] for count, unit in re.findall(r"(?<=[A-Z])(-?[\d.]+)([DHMS])", text))
    return timedelta(microseconds=-total if text.startswith("-") else total)


def _microseconds(seconds: str) -> int:
    whole, _, fraction = seconds.partition(".")
    if len(fraction) > 6:
        raise ValueError("it is finer than a microsecond")
    return int(whole + fraction.ljust(6, "0"))
