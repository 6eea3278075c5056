"""Code with holes, and what it finds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

Ask = Callable[[str, dict[str, Any]], Any]


class Hole(NamedTuple):
    """What stands in a hole. Its ends are indexes into the string."""

    text: str
    start: int
    end: int


class Match(NamedTuple):
    """A place that fits a pattern. Lines and columns count from 1."""

    text: str
    start: int
    end: int
    line: int
    column: int
    kind: str
    holes: dict[str, Hole]
    """By name, without the sign."""


class Pattern:
    """It comes from `Grammar.pattern`."""

    __module__ = "langyard"

    def __init__(self, ask: Ask, code: dict[str, Any]) -> None:
        self._ask, self._code = ask, code
        self.find("")

    def find(self, text: str) -> list[Match]:
        """The matches in source order, also those inside others. Syntax errors raise `Error`."""
        return [
            Match(text[start:end], start, end, line, column, kind, {name: Hole(text[a:b], a, b) for name, (a, b) in holes.items()})
            for kind, (start, end), line, column, holes in self._ask(text, {"find": self._code})
        ]

    def rewrite(self, text: str, template: str) -> str:
        """The text with `template` in the place of each match. A result that would not parse raises `Error`."""
        return str(self._ask(text, {"rewrite": [self._code, template]}))
