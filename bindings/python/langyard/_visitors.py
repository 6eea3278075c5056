"""Walking a tree with a method for each kind of node. Neither class recurses."""

from __future__ import annotations

import keyword
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ._core import Tree

if TYPE_CHECKING:
    from ._core import BaseNode

_Decorated = TypeVar("_Decorated")


class Leaf(str):
    """The text of a token, as a transformer gets it."""

    node: BaseNode


class Branch(NamedTuple):
    """What a transformer makes of a node that it has no method for."""

    kind: str
    children: list[Any]


Discard: Any = object()
"""A method of a transformer returns this to leave its node out."""


def v_args(*, inline: bool = False, node: bool = False) -> Callable[[_Decorated], _Decorated]:
    """Makes a method of a transformer, or all of a class, take the children one by one, or the node before them."""

    def mark(decorated: _Decorated) -> _Decorated:
        setattr(getattr(decorated, "__func__", decorated), "_takes", (inline, node))  # noqa: B010
        return decorated

    return mark


def _method(owner: object, base: type, kind: str) -> Callable[..., Any] | None:
    is_taken = keyword.iskeyword(kind) or hasattr(base, kind)
    method = getattr(owner, f"{kind}_" if is_taken else kind, None)
    return method if callable(method) else None


class Visitor:
    """Calls the method that has the name of each node's kind, with the node."""

    def visit(self, top: Tree | BaseNode) -> None:
        """Children come before their parents."""
        self.__walk(top, bottom_up=True)

    def visit_topdown(self, top: Tree | BaseNode) -> None:
        """Parents come before their children."""
        self.__walk(top, bottom_up=False)

    def __default__(self, node: Any) -> None:
        """Is called for a kind that has no method."""

    def __walk(self, top: Tree | BaseNode, bottom_up: bool) -> None:
        methods: dict[str, Callable[..., Any]] = {}
        for node in (top.root if isinstance(top, Tree) else top).descendants(bottom_up=bottom_up):
            kind = node.kind
            if kind not in methods:
                methods[kind] = _method(self, Visitor, kind) or self.__default__
            methods[kind](node)


class Transformer:
    """Replaces each node, children first, by what the method with the name of its kind returns.

    The method of a token takes a `Leaf`, and any other the list of what the children have become.
    """

    _takes = (False, False)

    def transform(self, top: Tree | BaseNode) -> Any:
        """A `Tree` with syntax errors raises `Error`. Pass its `root` to transform it as it was repaired."""
        steps: dict[str, tuple[Callable[..., Any] | None, bool, bool]] = {}
        values: list[Any] = []
        for node in (top.checked().root if isinstance(top, Tree) else top).descendants(bottom_up=True):
            kind = node.kind
            if kind not in steps:
                method = _method(self, Transformer, kind)
                is_inline, takes_node = getattr(method, "_takes", self._takes)
                steps[kind] = (method, is_inline, takes_node)
            method, is_inline, takes_node = steps[kind]
            if node.is_token:
                leaf = Leaf(node.text)
                leaf.node = node
                values.append((method or self.__default_token__)(leaf))
                continue
            first = len(values) - len(node)
            children = [it for it in values[first:] if it is not Discard]
            del values[first:]
            if method is None:
                values.append(self.__default__(node, children))
            elif takes_node:
                values.append(method(node, *children) if is_inline else method(node, children))
            else:
                values.append(method(*children) if is_inline else method(children))
        return None if values[0] is Discard else values[0]

    def __default__(self, node: Any, children: list[Any]) -> Any:
        """Is called for a kind that has no method."""
        return Branch(node.kind, children)

    def __default_token__(self, leaf: Leaf) -> Any:
        """The same for a token."""
        return leaf
