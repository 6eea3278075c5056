"""What a program is given, in the form that the core takes."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from types import UnionType
from typing import Any, Literal, TypedDict, Union, cast, get_args, get_origin, get_type_hints

from . import _core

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
    facts: Mapping[str, Any] | str | os.PathLike[str]
    """A JSON Schema of an object, whose properties are the parameters: itself, its text or its file."""
    functions: Mapping[str, Callable[..., Any]]
    """Their annotations give their types, unless `types` does."""
    values: Mapping[str, Any]
    types: Mapping[str, object]
    """By name, the types of functions and values."""
    modules: Mapping[str, str]
    """By name, the texts that it may import."""
    print: Callable[[str], object]
    """Takes each line, without its line break. By default it is Python's own."""
    input: Callable[[str], str | None]
    """Gives a line for a prompt, or `None` at the end of the input."""
    explain: Callable[[dict[str, Any]], object]
    """Hears of each condition: its `file`, `line`, `column`, `text`, `holds` and `operands`."""
    locale: str
    """The language of messages, such as `es`."""
    messages: str | os.PathLike[str]
    """A catalogue that rewords messages: its text or its file."""
    clock: bool
    """Whether it may read the time, and sleep."""
    args: Iterable[str]
    max_steps: int | None
    max_memory: int | None
    """In bytes."""
    max_calls: int | None
    max_seconds: float | None


def _type(stated: object) -> str:
    if isinstance(stated, str):
        return stated
    origin, parts = get_origin(stated), get_args(stated)
    if origin is Literal:
        return " | ".join(json.dumps(it, ensure_ascii=False) for it in parts)
    if origin in (Union, UnionType):
        return " | ".join(map(_type, parts))
    if origin is Callable and parts and isinstance(parts[0], list):
        return f"({', '.join(map(_type, parts[0]))}) -> {_type(parts[1])}"
    if stated is Any or stated is None:
        return "Null" if stated is None else "Any"
    if origin is list and parts:
        return f"Array<{_type(parts[0])}>"
    if origin or not isinstance(stated, type) or stated.__name__ not in _TYPES:
        raise TypeError(f"{stated} is no type that programs know: write one as a text, as in '{{price: Float}}'")
    return _TYPES[stated.__name__]


def _annotated(function: Callable[..., Any]) -> str | None:
    """The type that a function's annotations give. What programs do not know is `Any`."""
    if not getattr(function, "__annotations__", None) or isinstance(function, type):
        return None
    import inspect  # It takes longer to import than all the rest.

    def known(stated: object) -> str:
        try:
            return _type(stated)
        except TypeError:
            return "Any"

    try:
        hints, parameters = get_type_hints(function), inspect.signature(function).parameters.values()
    except (NameError, TypeError, ValueError):
        return None
    placed = [it for it in parameters if it.kind not in (it.KEYWORD_ONLY, it.VAR_KEYWORD)]
    marks = ["..." if it.kind is it.VAR_POSITIONAL else "" if it.default is it.empty else "?" for it in placed]
    types = [known(hints.get(it.name, Any)) for it in placed]
    written = [f"({stated}){mark}" if mark and "|" in stated else stated + mark for stated, mark in zip(types, marks, strict=True)]
    return f"({', '.join(written)}) -> {known(hints.get('return', Any))}"


def copied(setup: Setup) -> Setup:
    """The same with plain lists and dicts, which can be read twice, and pickled."""
    copy: dict[str, Any] = {key: value for key, value in setup.items() if value is not None}
    for key, value in copy.items():
        if key not in Setup.__annotations__:
            raise TypeError(f"there is no option `{key}`: there are {', '.join(Setup.__annotations__)}")
        if key in ("facts", "messages") and isinstance(value, os.PathLike):
            with open(value, "rb") as file:
                copy[key] = _core.decode(file.read(), os.fspath(value))
        elif isinstance(value, Mapping):
            copy[key] = dict(value)
        elif key in ("parameters", "args") and not isinstance(value, str):
            copy[key] = list(value)
        elif key in ("parameters", "args", "functions", "values", "types", "modules"):
            raise TypeError(f"`{key}` cannot be a {type(value).__name__}")
    for name, function in [*copy.get("functions", {}).items(), *((it, copy[it]) for it in ("print", "input", "explain") if it in copy)]:
        if not callable(function):
            raise TypeError(f"`{name}` must be a function")
    return cast(Setup, copy)


def options_of(setup: Setup) -> str:
    parameters, facts = setup.get("parameters", ()), setup.get("facts")
    annotated = {name: stated for name, it in setup.get("functions", {}).items() if (stated := _annotated(it))}
    types = {**annotated, **(parameters if isinstance(parameters, Mapping) else {}), **setup.get("types", {})}
    options = {
        "parameters": list(parameters),
        "functions": list(setup.get("functions", {})),
        "types": {name: _type(it) for name, it in types.items()},
        "facts": json.dumps(facts) if isinstance(facts, Mapping) else facts,
        "modules": setup.get("modules", {}),
        "hasInput": "input" in setup,
        "hasExplain": "explain" in setup,
        "locale": setup.get("locale"),
        "messages": setup.get("messages"),
        "clock": setup.get("clock", False),
        "args": setup.get("args"),
        "maxSteps": setup.get("max_steps"),
        "maxMemory": setup.get("max_memory"),
        "maxCalls": setup.get("max_calls"),
        "maxSeconds": setup.get("max_seconds"),
    }
    return json.dumps(options)
