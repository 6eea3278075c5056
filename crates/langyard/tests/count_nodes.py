"""For each UTF-8 file of the standard library that `ast` accepts, prints its numbers of
functions, classes, calls and binary operations outside f-strings and t-strings, and then its path."""

import ast
import sysconfig
import warnings
from collections import Counter
from pathlib import Path

COUNTED = [(ast.FunctionDef, ast.AsyncFunctionDef), (ast.ClassDef,), (ast.Call,), (ast.BinOp,)]


def count(tree: ast.AST) -> list[int]:
    types: Counter[type] = Counter()
    due = [tree]
    while due:
        node = due.pop()
        types[type(node)] += 1
        if not isinstance(node, (ast.JoinedStr, getattr(ast, "TemplateStr", ast.JoinedStr))):
            due.extend(ast.iter_child_nodes(node))
    return [sum(types[member] for member in group) for group in COUNTED]


def main() -> None:
    warnings.simplefilter("ignore")
    for path in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")):
        if "site-packages" in path.parts:
            continue
        try:
            tree = ast.parse(path.read_bytes().decode("utf-8-sig"))
        except (SyntaxError, ValueError):
            continue
        print(*count(tree), path)


main()
