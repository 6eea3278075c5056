"""Holds decimals and dates to Python's own, on seeded random cases and on both engines."""

import calendar
import decimal
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

CASES = 5_000
MODES = {
    "halfUp": decimal.ROUND_HALF_UP,
    "halfEven": decimal.ROUND_HALF_EVEN,
    "up": decimal.ROUND_UP,
    "down": decimal.ROUND_DOWN,
    "ceiling": decimal.ROUND_CEILING,
    "floor": decimal.ROUND_FLOOR,
}
ZONES = ["Europe/Paris", "America/New_York", "Australia/Lord_Howe", "Asia/Kolkata"]
EXACT = decimal.Context(prec=200)
QUOTIENT = decimal.Context(prec=28)

# The facts, and the value or None for an error.
Case = tuple[dict[str, object], object]

DECIMALS = """const x = Decimal(a); const y = Decimal(b);
(if (op == "+") then (x + y) else (if (op == "-") then (x - y) else (if (op == "*") then (x * y) else
(if (op == "/") then (x / y) else (if (op == "%") then (x % y) else (if (op == "^") then (x ** places) else (x.round(places, op)))))))).toString()
    + " ${x < y} ${x == y}"
"""

DATES = """const day = Date(a); const moved = day + Duration("P1M") * months + Duration("P1D") * days;
const at = DateTime(instant, zone);
const later = at + Duration("P1D") * days;
[moved, (moved - day).days, moved.weekday, moved.dayOfYear, moved < day,
    later.epochMilliseconds, (later - at).seconds, (at + Duration("PT1H") * days).hour]
"""


def number(chance: random.Random) -> Decimal:
    digits = chance.choice([1, 2, 4, 9, 18, 19, 20, 28])
    size = chance.choice([chance.randrange(10**digits), 5 * 10 ** (digits - 1), 10**digits - 1])
    return Decimal(f"{chance.choice('+-')}{size}e-{chance.choice([0, 0, 1, 2, 2, 3, 9, 20])}")


def decimal_case(chance: random.Random) -> Case:
    left, right, places = number(chance), number(chance), chance.randrange(-3, 8)
    op = chance.choice([*"+-*//%^", *MODES])
    facts: dict[str, object] = {"a": str(left), "b": str(right), "op": op, "places": places}
    if op in "/%" and not right or op == "^" and not left and places < 0:
        return facts, None
    operations: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
        "+": EXACT.add,
        "-": EXACT.subtract,
        "*": EXACT.multiply,
        "/": QUOTIENT.divide,
        "%": EXACT.remainder,
    }
    if op in MODES:
        result = left.quantize(Decimal(f"1e{-places}"), MODES[op], EXACT)
    elif op == "^":
        result = QUOTIENT.plus(EXACT.power(left, places)) if places else Decimal(1)
    else:
        result = operations[op](left, right)
    if result.copy_abs() >= 10**28:
        return facts, None
    # Only Python has a negative zero.
    text = f"{result if result else result.copy_abs():f}"
    return facts, f"{text} {json.dumps(left < right)} {json.dumps(left == right)}"


def date_case(chance: random.Random) -> Case:
    day = date(1890, 1, 1) + timedelta(chance.randrange(80_000))
    if chance.random() < 0.5:
        day = day.replace(day=calendar.monthrange(day.year, day.month)[1])
    months, days = chance.randrange(-50, 50), chance.randrange(-400, 400)
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    moved = date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1])) + timedelta(days)
    instant = datetime(2010, 1, 1, tzinfo=UTC) + timedelta(minutes=30 * chance.randrange(200_000))
    zone = chance.choice(ZONES)
    at = instant.astimezone(ZoneInfo(zone))
    later = (at + timedelta(days) if days else at).timestamp()
    facts: dict[str, object] = {"a": str(day), "months": months, "days": days, "instant": instant.isoformat(), "zone": zone}
    of_dates = [str(moved), (moved - day).days, moved.isoweekday(), moved.timetuple().tm_yday, moved < day]
    hour = (instant + timedelta(hours=days)).astimezone(ZoneInfo(zone)).hour
    return facts, [*of_dates, int(later) * 1000, int(later - at.timestamp()), hour]


def compare(command: str, program: str, make: Callable[[random.Random], Case]) -> None:
    chance = random.Random(1)
    cases = [make(chance) for _ in range(CASES)]
    lines = "".join(json.dumps(facts) + "\n" for facts, _ in cases)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.clsx")
        path.write_text(program)
        for engine in ["interpreter", "wasm"]:
            run = [command, "run", str(path), "--each", "-", "--engine", engine]
            output = subprocess.run(run, input=lines, stdout=subprocess.PIPE, text=True, check=False).stdout
            for (facts, expected), line in zip(cases, output.splitlines(), strict=True):
                if json.loads(line).get("value") != expected:
                    sys.exit(f"{engine}: {facts} gives {line}, and Python {expected!r}")
    print(f"{make.__name__}: {CASES} cases agree with Python on both engines")


compare(sys.argv[1], DECIMALS, decimal_case)
compare(sys.argv[1], DATES, date_case)
