"""Loading grammars, and what can be asked of one."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from . import _core
from ._core import Parser, Program, Tree
from ._data import Ast, Diagnostic
from ._model import Model
from ._pattern import Pattern
from ._setup import Setup, copied, options_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._core import BaseNode


class Grammar:
    """A grammar, checked and compiled. Any number of threads can use it."""

    __module__ = "langyard"

    def __init__(self, parser: Parser, recipe: tuple[Any, ...] | None = None) -> None:
        if not isinstance(parser, Parser):
            raise TypeError("a grammar comes from `Grammar.from_yard`, `from_text`, `from_file` or `bundled`")
        self._parser, self._recipe = parser, recipe
        self._classes: dict[str, type[BaseNode]] | None = None

    @staticmethod
    @cache
    def bundled(name: str) -> Grammar:
        """A language that comes with the package, such as `json`."""
        return Grammar(Parser.load(json.dumps({"bundled": name}), None), (_bundled, (name,)))

    @staticmethod
    def bundled_names() -> list[str]:
        return _core.bundled_names()

    @staticmethod
    def from_yard(text: str | bytes, *, name: str = "grammar", modules: Mapping[str, str] | None = None) -> Grammar:
        """A grammar in the `.yard` notation. Its faults raise `Error`."""
        return Grammar.from_text(text, name=name, notation="yard", modules=modules)

    @staticmethod
    def from_text(
        text: str | bytes,
        *,
        name: str = "grammar",
        notation: str | None = None,
        modules: Mapping[str, str] | None = None,
        tokens: Grammar | None = None,
    ) -> Grammar:
        """A grammar in any notation, or a saved one.

        `notation` is the ending of its files, such as `pest`; by default that of `name`, or else `yard`.
        `modules` has the texts of the files that it names, and `tokens` is the lexer of a nearley grammar.
        """
        return _load({"text": _text(text, name), "name": name, "notation": notation, "modules": dict(modules or {})}, tokens)

    @staticmethod
    def from_file(path: str | os.PathLike[str], *, notation: str | None = None, tokens: Grammar | None = None) -> Grammar:
        """The same from a file, with its modules."""
        return _load({"path": os.fspath(path), "notation": notation}, tokens)

    @property
    def rules(self) -> list[str]:
        """Those that a parse can start from. The first is where it does by default."""
        return self._parser.rules()

    @property
    def has_actions(self) -> bool:
        """Whether its texts are programs."""
        return self._parser.has_actions()

    @property
    def is_model(self) -> bool:
        """Whether it has attributes about names."""
        return self._parser.is_model()

    def warnings(self) -> list[Diagnostic]:
        """What is probably not meant in the grammar."""
        return self._parser.warnings()

    def with_options(
        self,
        *,
        rule: str | None = None,
        partial: bool | None = None,
        first_reading: bool | None = None,
        max_depth: int | None = None,
        node_classes: Mapping[str, type[BaseNode]] | None = None,
    ) -> Grammar:
        """The same grammar, but from another rule, for texts that only begin with a match, with the first
        reading of an ambiguous text, with another limit on nesting, or with a subclass of `BaseNode` for the nodes of each kind."""
        classes = self._classes if node_classes is None else dict(node_classes)
        if not all(issubclass(it, _core.Node) for it in (classes or {}).values()):
            raise TypeError("a class for nodes must be a subclass of `BaseNode`")
        changes = {"rule": rule, "partial": partial, "firstReading": first_reading, "maxDepth": max_depth}
        parser = self._parser.with_options(json.dumps(changes), classes)
        options = {"rule": rule, "partial": partial, "first_reading": first_reading, "max_depth": max_depth, "node_classes": classes}
        made = Grammar(parser, (_call, (self, "with_options", (), options)))
        made._classes = classes
        return made

    def parse(self, text: str | bytes, name: str = "input") -> Tree:
        """There is always a tree. `name` is what messages call the text."""
        return self._parser.parse(self, _text(text, name), name)

    def ast(self, text: str | bytes, name: str = "input") -> Ast:
        """The common AST, also of a text with errors."""
        return self._parser.ast(_text(text, name), name)

    def check(self, text: str | bytes, **setup: Unpack[Setup]) -> list[Diagnostic]:
        """Every error and warning: of syntax, names and types, and those of the check scripts."""
        setup = copied(setup)
        name = setup.get("name", "input")
        return self._parser.check(_text(text, name), name, options_of(setup), setup.get("values"))

    def compile(self, text: str | bytes, **setup: Unpack[Setup]) -> Program:
        """Errors that keep the program from starting raise `Error`."""
        setup = copied(setup)
        name = setup.get("name", "input")
        callees = (setup.get("print", print), setup.get("input"), *setup.get("functions", {}).values(), setup.get("explain"))
        links = (list(setup.get("parameters", ())), callees)
        recipe = (_call, (self, "compile", (text,), setup))
        return self._parser.compile((_text(text, name), name), options_of(setup), setup.get("values"), links, recipe)

    def link(
        self,
        *paths: str | os.PathLike[str],
        texts: Mapping[str, str | bytes] | None = None,
        import_roots: Iterable[str | os.PathLike[str]] = (),
    ) -> Model:
        """A model of files with all that they import, and of `texts` by name. With only texts, no file is read."""
        if isinstance(import_roots, str):
            raise TypeError("`import_roots` cannot be a str")
        named = [(name, _text(it, name)) for name, it in (texts or {}).items()]
        files = [os.fspath(path) for path in paths]
        options = {"files": files, "texts": named, "roots": [os.fspath(root) for root in import_roots]}
        return Model(self, self._parser.link(json.dumps(options)))

    def format(self, text: str | bytes, *, width: int | None = None, range: tuple[int, int] | None = None) -> str:
        """The text laid out anew, or just the lines between two indexes. Syntax errors raise `Error`."""
        return str(self._rewriting(_text(text, "input"), {"format": {"width": width, "range": range}}))

    def pattern(
        self,
        code: str,
        *,
        kind: str | Iterable[str] = (),
        where: Mapping[str, str] | None = None,
        inside: Pattern | str | None = None,
        not_inside: Pattern | str | None = None,
        has: Pattern | str | None = None,
        not_has: Pattern | str | None = None,
        sign: str | None = None,
    ) -> Pattern:
        """Code in which `$A` is any node and `$$$A` any run of them. `where` has a regular expression for each hole."""
        others = {"inside": inside, "notInside": not_inside, "has": has, "notHas": not_has}
        related = {key: it._code if isinstance(it, Pattern) else {"code": it, "sign": sign} for key, it in others.items() if it}
        kinds = [kind] if isinstance(kind, str) else list(kind)
        return Pattern(self._rewriting, {"code": code, "sign": sign, "kind": kinds, "where": dict(where or {}), **related})

    def _rewriting(self, text: str, question: dict[str, Any]) -> Any:
        return json.loads(self._parser.rewriting(text, json.dumps(question)))

    def to_json(self) -> str:
        """The grammar with all its modules, as a text for `from_text`."""
        return self._parser.to_json()

    def to_html(self, title: str = "") -> str:
        """A page of railroad diagrams."""
        return self._parser.to_html(title)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe or (_saved, (self.to_json(),))


def _bundled(name: str) -> Grammar:
    return Grammar.bundled(name)


@lru_cache(maxsize=8)
def _saved(text: str) -> Grammar:
    """A pool of processes gets the same grammar with each task."""
    return Grammar.from_text(text)


def _call(grammar: Grammar, method: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return getattr(grammar, method)(*arguments, **options)


def _load(source: dict[str, Any], tokens: Grammar | None) -> Grammar:
    return Grammar(Parser.load(json.dumps(source), tokens._parser if tokens else None))


def _text(text: str | bytes, name: str) -> str:
    if isinstance(text, str):
        return text
    if isinstance(text, bytes):
        return _core.decode(text, name)
    raise TypeError(f"the text must be a str or bytes, not {type(text).__name__}")
