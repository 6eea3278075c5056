"""Times ANTLR's Python runtime or Lark on a file of texts with a NUL between them, and counts the nodes."""

import importlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Peer = tuple[Callable[[str], Any], Callable[[Any], list[Any] | None]]


def antlr(lexer: str, parser: str, rule: str) -> Peer:
    from antlr4 import CommonTokenStream, InputStream

    sys.path.insert(0, "")
    split, read = (getattr(importlib.import_module(name), name) for name in (lexer, parser))
    return lambda text: getattr(read(CommonTokenStream(split(InputStream(text)))), rule)(), lambda it: getattr(it, "children", None)


def lark(grammar: str, rule: str) -> Peer:
    from lark import Lark
    from lark.indenter import PythonIndenter

    indenter = PythonIndenter() if "_INDENT" in Path(grammar).read_text() else None
    return Lark.open(grammar, parser="lalr", start=rule, postlex=indenter).parse, lambda it: getattr(it, "children", None)


def main() -> None:
    peer, file, *arguments = sys.argv[1:]
    parse, children = antlr(*arguments) if peer == "antlr" else lark(*arguments)
    texts = Path(file).read_bytes().decode().split("\0")
    due, nodes = [parse(text) for text in texts], 0
    while due:
        nodes += 1
        due += children(due.pop()) or []
    start = time.perf_counter()
    for text in texts:
        parse(text)
    print(time.perf_counter() - start, nodes)


main()
