"""The twin of examples/billing, or with an argument of one rule, as a loop over JSON Lines."""

import calendar
import json
import math
import re
import sys
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

CENT = Decimal("0.01")
COUPON = re.compile(r"^SAVE-[0-9]{4}$")
FRIDAY, MONDAY = date(2026, 11, 27), date(2026, 11, 30)
D = {text: Decimal(text) for text in ["0.10", "0.05", "0.025", "0.03", "0.04", "0.20", "0.015", "0.9", "2.95", "7.50", "4.90", "3.50", "9.90"]}


def cents(amount: Decimal | int) -> Decimal:
    return Decimal(amount).quantize(CENT, ROUND_HALF_UP)


def plus_years(day: date, years: int) -> date:
    is_lost = (day.month, day.day) == (2, 29) and not calendar.isleap(day.year + years)
    return day.replace(year=day.year + years, day=day.day - is_lost)


def invoice(order: dict[str, Any]) -> str:
    customer, items, coupon = order["customer"], order["items"], order.get("coupon")
    placed, since = date.fromisoformat(order["placed"]), date.fromisoformat(customer["since"])
    born = customer.get("born") and date.fromisoformat(customer["born"])
    subtotal = sum(item["price"] * item["quantity"] for item in items)
    weight = sum(item["kg"] * item["quantity"] for item in items)
    pieces = sum(item["quantity"] for item in items)
    shipped, express, tip = order["delivery"] != "pickup", order["delivery"] == "express", order.get("tip", 0)
    has_coupon = coupon and date.fromisoformat(coupon["expires"]) >= placed and COUPON.search(coupon["code"])
    amounts = [
        ("Gold", customer["tier"] == "gold" and -subtotal * D["0.10"]),
        ("Silver", customer["tier"] == "silver" and -subtotal * D["0.05"]),
        ("Five years with us", plus_years(since, 5) <= placed and -subtotal * D["0.025"]),
        ("Welcome", (placed - since).days < 30 and -5),
        ("Senior", born and plus_years(born, 65) <= placed and -subtotal * D["0.03"]),
        ("Birthday month", born and born.month == placed.month and -2),
        ("Bulk", pieces >= 12 and -subtotal / pieces),
        ("Large order", subtotal > 500 and -15),
        ("Only books", all(item["kind"] == "book" for item in items) and -subtotal * D["0.04"]),
        ("Small order", subtotal < 20 and D["2.95"]),
        ("Black Friday", FRIDAY <= placed <= MONDAY and -subtotal * D["0.20"]),
        ("End of month", placed.day == calendar.monthrange(placed.year, placed.month)[1] and -1),
        ("Coupon", has_coupon and -D["7.50"]),
        ("Shipping", shipped and subtotal < 100 and D["4.90"]),
        ("Heavy", shipped and weight > 10 and math.ceil((weight - 10) / 5) * D["3.50"]),
        ("Express", express and D["9.90"]),
        ("Weekend express", express and placed.isoweekday() >= 6 and 4),
        ("Fragile", shipped and any(item["kind"] == "glass" for item in items) and subtotal * D["0.015"]),
        ("Overseas", shipped and customer["country"] not in ("DE", "FR", "NL", "AT") and 12),
        ("Tip", tip),
    ]
    lines = [(title, cents(amount)) for title, amount in amounts if amount]
    total = max(cents(subtotal) + sum(amount for _, amount in lines), cents(0))
    listed = ",".join(f'{{"rule":"{title}","amount":{amount}}}' for title, amount in lines)
    return f'{{"base":{cents(subtotal)},"lines":[{listed}],"total":{total}}}'


def price(order: dict[str, Any]) -> str:
    first = order["items"][0]["price"]
    return str(first * D["0.9"] if order["customer"]["tier"] == "gold" else first + D["4.90"])


rule, decode = price if sys.argv[1:] else invoice, json.JSONDecoder(parse_float=Decimal).decode
for line in sys.stdin:
    sys.stdout.write(f'{{"value":{rule(decode(line)["order"])}}}\n')
