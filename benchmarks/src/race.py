"""Times the Python package beside Lark and simpleeval, on the texts that `bindings.rs` has put in `sets.json`."""

import json
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import langyard
import lark
import simpleeval
from lark.indenter import PythonIndenter

LARK_JSON = r"""
?start: value
?value: object | array | STRING | NUMBER | TRUE | FALSE | NULL
object: "{" (member ("," member)*)? "}"
member: STRING ":" value
array: "[" (value ("," value)*)? "]"
TRUE: "true"
FALSE: "false"
NULL: "null"
STRING: /"(?:[^"\\]|\\.)*"/
NUMBER: /-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?/
%ignore /[ \t\r\n]+/
"""
FORMULA = "weight * rate + 4"


def best(*contenders: Callable[[], object], rounds: int = 3) -> list[float]:
    """They take turns, so that a slow moment hits them alike."""
    times = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for index, contender in enumerate(contenders):
            turn = time.perf_counter()
            while (start := time.perf_counter()) - turn < 0.2:
                contender()
                times[index] = min(times[index], time.perf_counter() - start)
    return times


def table(title: str, *columns: str) -> None:
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")


def ratio(own: float, peer: float, target: float) -> str:
    return f"{peer / own:.1f}×" + (f" (target {target}×)" if peer / own < target else "")


def accepts(peer: lark.Lark, text: str) -> bool:
    try:
        return bool(peer.parse(text))
    except lark.LarkError:
        return False


def each(work: Callable[[str], object], texts: list[str]) -> None:
    for text in texts:
        work(text)


def visit(grammar: langyard.Grammar, text: str) -> int:
    return sum(len(node.kind) for node in grammar.parse(text).root.descendants())


def parsing() -> None:
    options: dict[str, Any] = {"parser": "lalr", "postlex": PythonIndenter(), "start": "file_input"}
    peers = {"json": lark.Lark(LARK_JSON, parser="lalr"), "python": lark.Lark.open_from_package("lark", "python.lark", ["grammars"], **options)}
    table("From Python, MB/s", "Text", "langyard", "with every node visited", "Lark's LALR", "langyard : Lark", "visited : Lark")
    for title, language, given in json.loads(Path("sets.json").read_text(encoding="utf-8")):
        grammar, peer = langyard.Grammar.bundled(language), peers[language]
        texts = [it for it in given if accepts(peer, it) and grammar.parse(it).checked()]
        times = best(*(partial(each, it, texts) for it in (grammar.parse, partial(visit, grammar), peer.parse)), rounds=2)
        speeds = " | ".join(f"{sum(len(it.encode()) for it in texts) / seconds / 1e6:.1f}" for seconds in times)
        print(f"| {title} | {speeds} | {ratio(times[0], times[2], 100)} | {ratio(times[1], times[2], 5)} |")


def formula() -> None:
    program = langyard.Grammar.bundled("wist/pricing").compile(FORMULA, parameters=["weight", "rate"])
    peer, calls = simpleeval.SimpleEval(), 10_000
    names = {"program": program, "peer": peer, "formula": FORMULA, "parsed": peer.parse(FORMULA)}
    statements = ["program.run(weight=3.0, rate=2.5)", "peer.names = {'weight': 3.0, 'rate': 2.5}; peer.eval(formula, parsed)"]
    own, other = best(*(partial(timeit.Timer(it, globals=names).timeit, calls) for it in statements))
    if program.run(weight=3.0, rate=2.5) != peer.eval(FORMULA):
        sys.exit("the results of the formula differ")
    table("A formula from Python, ns per call", "Formula", "langyard", "simpleeval", "langyard : simpleeval")
    print(f"| `{FORMULA}` | {own / calls * 1e9:.0f} | {other / calls * 1e9:.0f} | {ratio(own, other, 5)} |")


def start() -> None:
    scripts = [
        "import langyard; langyard.Grammar.bundled('json').parse('[1]').checked()",
        f"import lark; lark.Lark({LARK_JSON!r}, parser='lalr').parse('[1]')",
    ]
    own, other = best(*(partial(subprocess.run, [sys.executable, "-c", it], check=True) for it in scripts))
    table("From Python's start to its exit, ms", "Work", "langyard", "Lark", "langyard : Lark")
    print(f"| the import and a first parse | {own * 1e3:.0f} | {other * 1e3:.0f} | {ratio(own, other, 1)} |")


parsing()
formula()
start()
