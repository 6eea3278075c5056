"""Diagnostics, errors, tokens and the common AST, and how they are made from the core's data."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ._core import Node, Tree


class Place(NamedTuple):
    """A part of a text. Its ends are indexes into the string, and lines and columns count from 1."""

    message: str
    file: str
    start: int
    end: int
    line: int
    column: int


class Diagnostic(NamedTuple):
    """An error or a warning, with the fields of a `Place` first."""

    message: str
    file: str
    start: int
    end: int
    line: int
    column: int
    severity: str
    help: str | None
    suggestion: str | None
    """The text that is probably meant at this place."""
    expected: tuple[str, ...]
    labels: tuple[Place, ...]
    """Other places that explain it."""
    trace: tuple[Place, ...]
    """The calls that led to an error at run time, outermost first."""
    rendered: str
    """With the line of the source and a caret, as the command shows it."""
    code: str
    """The name of its kind, such as `undeclared-name`."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.severity}: {self.message}"

    def __repr__(self) -> str:
        return f"<{self}>"


class Error(Exception):
    """A fault of a grammar, a text or a program, or a limit that a run has met."""

    __module__ = "langyard"

    def __init__(
        self, message: str, diagnostics: Sequence[Diagnostic] = (), reason: str | None = None, status: int | None = None
    ) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)
        self.reason = reason
        """What has ended a run: `error`, `exit`, `steps`, `memory`, `calls`, `time`, `output` or `usage`."""
        self.status = status
        """What was given to `exit`."""

    @property
    def rendered(self) -> str:
        """With the lines of the source and carets."""
        return "\n\n".join(it.rendered for it in self.diagnostics) or f"error: {self}"


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int
    is_skipped: bool
    """Whether it is a blank, a line break or a comment."""
    is_comment: bool


class AstNode:
    """A node of the common AST. Each slot is an attribute too."""

    __slots__ = ("children", "end", "kind", "slots", "start")
    __match_args__ = ("kind", "children")

    def __init__(self, kind: str, start: int, end: int, slots: dict[str, Any], children: list[AstNode]) -> None:
        self.kind, self.start, self.end, self.slots, self.children = kind, start, end, slots, children

    def __getattr__(self, name: str) -> Any:
        if name == "slots" or name not in self.slots:
            raise AttributeError(f"this kind of node has no slot `{name}`")
        return self.slots[name]

    def descendants(self) -> Iterator[AstNode]:
        """This node and all inside it, parents first."""
        due = [self]
        while due:
            node = due.pop()
            yield node
            due.extend(reversed(node.children))

    def __reduce__(self) -> tuple[Any, ...]:
        """As a flat list, since pickle recurses."""
        nodes = list(self.descendants())[::-1]
        places = {id(it): index for index, it in enumerate(nodes)}

        def written(slot: Any) -> Any:
            if isinstance(slot, AstNode):
                return {"node": places[id(slot)]}
            return {"nodes": [places[id(it)] for it in slot]} if isinstance(slot, list) else slot

        return _root, ([(it.kind, it.start, it.end, [(name, written(slot)) for name, slot in it.slots.items()]) for it in nodes],)

    def __repr__(self) -> str:
        return f"<{self.kind} at {self.start}..{self.end}>"


class Ast(NamedTuple):
    root: AstNode
    errors: list[Diagnostic]


def _diagnostic(fields: dict[str, Any]) -> Diagnostic:
    fields.update({key: tuple(Place(**it) for it in fields[key]) for key in ("labels", "trace")})
    fields["expected"] = tuple(fields["expected"])
    return Diagnostic(**fields)


def diagnostics(text: str) -> list[Diagnostic]:
    return [_diagnostic(it) for it in json.loads(text)]


def error(text: str) -> Error:
    fault = json.loads(text)
    return Error(fault["message"], [_diagnostic(it) for it in fault["diagnostics"]], fault["reason"], fault["status"])


def error_of(found: list[Diagnostic]) -> Error:
    return Error("\n".join(map(str, found)), found)


def tokens(rows: list[tuple[str, str, int, int, bool, bool]]) -> list[Token]:
    return list(map(Token._make, rows))


def node(tree: Tree, index: int) -> Node | None:
    return tree._node(index)


def ast(text: str) -> Ast:
    rows, errors = json.loads(text)
    return Ast(_root(rows), [_diagnostic(it) for it in errors])


def _root(rows: list[Any]) -> AstNode:
    """Reads what `bindings/common/src/ast.rs` writes."""
    nodes: list[AstNode] = []
    for kind, start, end, written in rows:
        made = AstNode(kind, start, end, {}, [])
        for name, slot in written:
            match slot:
                case {"node": index}:
                    made.slots[name] = nodes[index]
                    made.children.append(nodes[index])
                case {"nodes": indexes}:
                    made.slots[name] = [nodes[it] for it in indexes]
                    made.children += made.slots[name]
                case {"int": digits}:
                    made.slots[name] = int(digits)
                case {"float": digits}:
                    made.slots[name] = float(digits)
                case _:
                    made.slots[name] = slot
        nodes.append(made)
    return nodes[-1]
