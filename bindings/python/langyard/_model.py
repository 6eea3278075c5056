"""Files whose names are linked."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from . import _data

if TYPE_CHECKING:
    from ._core import BaseNode, Links, Node, Tree
    from ._grammar import Grammar


class ModelFile:
    """One file of a `Model`."""

    __module__ = "langyard"

    def __init__(self, model: Model, number: int, name: str, imports: list[int]) -> None:
        self._model, self._number, self._imports = model, number, imports
        self.name = name

    @property
    def tree(self) -> Tree:
        model, number = self._model, self._number
        if number not in model._trees:
            made = model._grammar.parse(model._ask("text", number), self.name)
            # Another thread may have been quicker.
            model._numbers[id(made)] = (made, number)
            model._trees.setdefault(number, made)
        return model._trees[number]

    @property
    def imports(self) -> list[ModelFile]:
        """The files that it imports by their paths."""
        return [self._model._files[it] for it in self._imports]

    def diagnostics(self) -> list[_data.Diagnostic]:
        """Its errors and warnings: of syntax, of names, and those of the check scripts."""
        return _data.diagnostics(self._model._links.ask("diagnostics", self._number, 0, ""))

    def to_json(self) -> str:
        """What `langyard model` prints."""
        return str(self._model._ask("json", self._number))

    def __repr__(self) -> str:
        return f"<ModelFile {self.name}>"


class Model:
    """Files with their references linked, from `Grammar.link`. Its methods take a node of any of its files."""

    __module__ = "langyard"

    def __init__(self, grammar: Grammar, links: Links) -> None:
        self._grammar, self._links = grammar, links
        self._trees: dict[int, Tree] = {}
        self._numbers: dict[int, tuple[Tree, int]] = {}
        rows = self._ask("files")
        self._files = [ModelFile(self, number, name, imports) for number, (name, _, imports) in enumerate(rows)]
        self.files = [file for file, (_, is_prelude, _) in zip(self._files, rows, strict=True) if not is_prelude]
        """Those that were given, in that order, and then those that they import."""

    def diagnostics(self) -> list[_data.Diagnostic]:
        """The errors and warnings of all files."""
        return [it for file in self.files for it in file.diagnostics()]

    def checked(self) -> Model:
        """The same model, or if it has errors, raises `Error`."""
        if errors := [it for it in self.diagnostics() if it.severity == "error"]:
            raise _data.error_of(errors)
        return self

    def follow(self, reference: BaseNode) -> Node | None:
        """The node that declares what a reference names, in whatever file."""
        return self._node(self._ask_of("follow", reference))

    def path(self, reference: BaseNode) -> list[Node]:
        """The declaration that each part of a reference names. Packages are left out."""
        return [it for it in map(self._node, self._ask_of("path", reference)) if it is not None]

    def find(self, qualified_name: str) -> Node | None:
        """The declaration of this whole name."""
        return self._node(self._ask("find", name=qualified_name))

    def qualified_name(self, node: BaseNode) -> str | None:
        """The whole name of what a node declares or refers to."""
        name: str | None = self._ask_of("qualifiedName", node)
        return name

    def members(self, node: BaseNode) -> list[Node]:
        """The declarations inside what a node declares or refers to: first those that it inherits, then its own."""
        return [it for it in map(self._node, self._ask_of("members", node)) if it is not None]

    def doc(self, node: BaseNode) -> str:
        """The comments right above a node, without their marks."""
        return str(self._ask_of("doc", node))

    def file_of(self, node: BaseNode) -> ModelFile:
        known = self._numbers.get(id(getattr(node, "tree", None)))
        if known is None:
            raise ValueError(f"{node!r} is no node of this model's files")
        return self._files[known[1]]

    def _ask(self, what: str, file: int = 0, node: int = 0, name: str = "") -> Any:
        return json.loads(self._links.ask(what, file, node, name))

    def _ask_of(self, what: str, node: BaseNode) -> Any:
        return self._ask(what, self.file_of(node)._number, node._index)

    def _node(self, place: list[int] | None) -> Node | None:
        return self._files[place[0]].tree._node(place[1]) if place else None
