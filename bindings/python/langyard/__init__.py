"""Write a grammar, get a language: a fast parser, checks and a runtime from one file."""

import atexit
from typing import TYPE_CHECKING

from ._core import VERSION, Instance, Node, Program, Tree, end_runs
from ._data import Ast, AstNode, Diagnostic, Error, Place, Token
from ._grammar import Grammar
from ._model import Model, ModelFile
from ._pattern import Hole, Match, Pattern
from ._visitors import Branch, Discard, Leaf, Transformer, Visitor, v_args

# To a type checker, a `Node` has any label, and a generated class only its own.
if TYPE_CHECKING:
    from ._core import BaseNode
else:
    BaseNode = Node

__version__ = VERSION

atexit.register(end_runs)

__all__ = [
    "Ast",
    "AstNode",
    "BaseNode",
    "Branch",
    "Diagnostic",
    "Discard",
    "Error",
    "Grammar",
    "Hole",
    "Instance",
    "Leaf",
    "Match",
    "Model",
    "ModelFile",
    "Node",
    "Pattern",
    "Place",
    "Program",
    "Token",
    "Transformer",
    "Tree",
    "Visitor",
    "v_args",
]
