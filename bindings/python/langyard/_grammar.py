"""Loading grammars, and what can be asked of one."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from types import UnionType
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Union, cast, get_args, get_origin

from . import _core
from ._core import Parser, Program, Tree
from ._data import Ast, Diagnostic
from ._model import Model
from ._pattern import Pattern

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._core import BaseNode

# By name, so that `decimal` and `datetime` need not be imported.
_TYPES = {
    "NoneType": "Null",
    "bool": "Bool",
    "int": "Int",
    "float": "Float",
    "str": "String",
    "list": "Any[]",
    "Decimal": "Decimal",
    "date": "Date",
    "datetime": "DateTime",
    "timedelta": "Duration",
}


class Setup(TypedDict, total=False):
    """What a program may use. A type is a class such as `float`, or a text such as `"(Decimal, String[]) -> Bool"`."""

    name: str
    """What messages call the program."""
    parameters: Iterable[str] | Mapping[str, object]
    """The names that each run gives a value, or each with its type."""
    facts: Mapping[str, Any] | str
    """A JSON Schema of an object, whose properties are the parameters."""
    functions: Mapping[str, Callable[..., Any]]
    values: Mapping[str, Any]
    types: Mapping[str, object]
    """By name, the types of functions and values."""
    modules: Mapping[str, str]
    """By name, the texts that it may import."""
    print: Callable[[str], object]
    """Takes each line, without its line break. By default it is Python's own."""
    input: Callable[[str], str | None]
    """Gives a line for a prompt, or `None` at the end of the input."""
    clock: bool
    """Whether it may read the time, and sleep."""
    args: Iterable[str]
    max_steps: int | None
    max_memory: int | None
    """In bytes."""
    max_calls: int | None
    max_seconds: float | None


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
        setup = _copy(setup)
        name = setup.get("name", "input")
        return self._parser.check(_text(text, name), name, _options(setup), setup.get("values"))

    def compile(self, text: str | bytes, **setup: Unpack[Setup]) -> Program:
        """Errors that keep the program from starting raise `Error`."""
        setup = _copy(setup)
        name = setup.get("name", "input")
        callees = (setup.get("print", print), setup.get("input"), *setup.get("functions", {}).values())
        links = (list(setup.get("parameters", ())), callees)
        recipe = (_call, (self, "compile", (text,), setup))
        return self._parser.compile((_text(text, name), name), _options(setup), setup.get("values"), links, recipe)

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


def _type(stated: object) -> str:
    if isinstance(stated, str):
        return stated
    origin, parts = get_origin(stated), get_args(stated)
    if origin is Literal:
        return " | ".join(json.dumps(it, ensure_ascii=False) for it in parts)
    if origin in (Union, UnionType):
        return " | ".join(map(_type, parts))
    if origin is list and parts:
        return f"Array<{_type(parts[0])}>"
    if origin or not isinstance(stated, type) or stated.__name__ not in _TYPES:
        raise TypeError(f"{stated} is no type that programs know: write one as a text, as in '{{price: Float}}'")
    return _TYPES[stated.__name__]


def _copy(setup: Setup) -> Setup:
    """The same with plain lists and dicts, which can be read twice, and pickled."""
    copy: dict[str, Any] = {key: value for key, value in setup.items() if value is not None}
    for key, value in copy.items():
        if key not in Setup.__annotations__:
            raise TypeError(f"there is no option `{key}`: there are {', '.join(Setup.__annotations__)}")
        if isinstance(value, Mapping):
            copy[key] = dict(value)
        elif key in ("parameters", "args") and not isinstance(value, str):
            copy[key] = list(value)
        elif key in ("parameters", "args", "functions", "values", "types", "modules"):
            raise TypeError(f"`{key}` cannot be a {type(value).__name__}")
    for name, function in [*copy.get("functions", {}).items(), *((it, copy[it]) for it in ("print", "input") if it in copy)]:
        if not callable(function):
            raise TypeError(f"`{name}` must be a function")
    return cast(Setup, copy)


def _options(setup: Setup) -> str:
    parameters, facts = setup.get("parameters", ()), setup.get("facts")
    types = {**(parameters if isinstance(parameters, Mapping) else {}), **setup.get("types", {})}
    options = {
        "parameters": list(parameters),
        "functions": list(setup.get("functions", {})),
        "types": {name: _type(it) for name, it in types.items()},
        "facts": json.dumps(facts) if isinstance(facts, Mapping) else facts,
        "modules": setup.get("modules", {}),
        "hasInput": "input" in setup,
        "clock": setup.get("clock", False),
        "args": setup.get("args"),
        "maxSteps": setup.get("max_steps"),
        "maxMemory": setup.get("max_memory"),
        "maxCalls": setup.get("max_calls"),
        "maxSeconds": setup.get("max_seconds"),
    }
    return json.dumps(options)
