"""A user's inequality, parsed as arithmetic. The text is never executed."""

import ast
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass

import sympy
from sympy.codegen.cfunctions import log2

from satmdp.reference.errors import InvalidInput, quoted
from satmdp.reference.model.rationals import parse

MAX_LENGTH = 500
SUMMARIES = ("max", "min", "span")
_MAX_DEPTH = 100
_SPELLINGS = str.maketrans({"^": "**", "≤": "<=", "≥": ">=", "−": "-", "·": "*", "×": "*"})
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "=="}
_UNARY = {
    "log": sympy.log,
    "ln": sympy.log,
    "log2": log2,
    "exp": sympy.exp,
    "abs": sympy.Abs,
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
}
_FUNCTIONS = ", ".join([*_UNARY, "sqrt", "min", "max"])


@dataclass(frozen=True)
class Inequality:
    """`left relation right`, turned round where needed so that the relation is <, <= or ==."""

    text: str
    left: sympy.Expr
    relation: str
    right: sympy.Expr


def read_inequalities(
    text: str, names: Collection[str], tables: Collection[str] = ()
) -> list[Inequality]:
    """The links of chains such as `1 <= diameter <= worst_case_diameter`, joined by `and`.

    `tables` name several numbers. The symbol of `span(policy_bias)` has that text as its name.
    """
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise InvalidInput(
            f"a conjecture or a hypothesis is a text of at most {MAX_LENGTH} characters"
        )
    source = " ".join(text.translate(_SPELLINGS).split())
    # Python would fold these, and read x² as the name x2.
    strange = (c for c in source if not c.isascii() or not c.isprintable() or c == "#")
    if odd := [c for c in strange if not any(c in name for name in names)]:
        name = unicodedata.name(odd[0], quoted(odd[0])).lower()
        raise InvalidInput(f"the conjecture holds a character that is no arithmetic: {name}")
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, MemoryError, RecursionError) as error:
        raise InvalidInput(
            f"cannot read {quoted(text)}: {getattr(error, 'msg', 'it is nested too deeply')}; "
            'write it like "bias_span <= diameter/2"'
        ) from None
    reader = _Reader(source, names, tables)
    chains = tree.values if isinstance(tree, ast.BoolOp) and type(tree.op) is ast.And else [tree]
    return [link for chain in chains for link in _links(chain, reader, text)]


def _links(tree: ast.expr, reader: "_Reader", text: str) -> list[Inequality]:
    if not isinstance(tree, ast.Compare) or any(type(op) not in _RELATIONS for op in tree.ops):
        raise InvalidInput(f"{quoted(text)} must compare two sides with <, <=, ==, >= or >")
    sides = [(reader.text(n), reader.read(n, 0)) for n in (tree.left, *tree.comparators)]
    found = []
    for first, op, second in zip(sides, tree.ops, sides[1:], strict=False):
        relation = _RELATIONS[type(op)]
        if ">" in relation:
            first, relation, second = second, relation.replace(">", "<"), first
        found.append(
            Inequality(f"{first[0]} {relation} {second[0]}", first[1], relation, second[1])
        )
    return found


def _unevaluated(function: Callable[..., sympy.Expr], *arguments: sympy.Expr) -> sympy.Expr:
    # sympy must neither cancel x/x where x is 0 nor try to compute 9**9**9.
    return sympy.Expr.__new__(function, *arguments)


class _Reader:
    def __init__(self, source: str, names: Collection[str], tables: Collection[str]) -> None:
        self._source, self._names, self._tables = source, names, tables

    def text(self, node: ast.expr) -> str:
        return ast.get_source_segment(self._source, node) or ""

    def read(self, node: ast.expr, depth: int) -> sympy.Expr:
        if depth > _MAX_DEPTH:
            raise InvalidInput(f"the conjecture is nested more than {_MAX_DEPTH} deep, the limit")
        minus_one = sympy.S.NegativeOne

        def inner(child: ast.expr) -> sympy.Expr:
            return self.read(child, depth + 1)

        match node:
            case ast.Constant(value=int() | float()):
                return sympy.Rational(*parse(self.text(node)).as_integer_ratio())
            case ast.Name(id=name) if name in self._names:
                return sympy.Symbol(name)
            case ast.Call(func=ast.Name(id=how), args=[ast.Name(id=name)], keywords=[]) if (
                how in SUMMARIES and name in self._tables
            ):
                return sympy.Symbol(f"{how}({name})")
            case ast.Name(id=name) if name in self._tables:
                raise InvalidInput(f"{name} is a table; take its {', '.join(SUMMARIES)}")
            case ast.Name(id=name):
                raise InvalidInput(
                    f"there is no quantity {quoted(name)}; choose from {', '.join(self._names)}"
                )
            case ast.UnaryOp(op=ast.UAdd()):
                return inner(node.operand)
            case ast.UnaryOp(op=ast.USub()):
                return _unevaluated(sympy.Mul, minus_one, inner(node.operand))
            case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div() | ast.Pow() as op):
                left, right = inner(node.left), inner(node.right)
                if isinstance(op, ast.Sub | ast.Div):
                    inverse = sympy.Mul if isinstance(op, ast.Sub) else sympy.Pow
                    right = _unevaluated(inverse, right, minus_one)
                if isinstance(op, ast.Pow):
                    return _unevaluated(sympy.Pow, left, right)
                joined = sympy.Add if isinstance(op, ast.Add | ast.Sub) else sympy.Mul
                return _unevaluated(joined, left, right)
            case ast.Call(func=ast.Name(id="sqrt"), args=[argument], keywords=[]):
                return _unevaluated(sympy.Pow, inner(argument), sympy.S.Half)
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in _UNARY:
                return _unevaluated(_UNARY[name], inner(argument))
            case ast.Call(func=ast.Name(id="min" | "max" as name), args=[_, _, *_], keywords=[]):
                return _unevaluated(
                    sympy.Min if name == "min" else sympy.Max, *map(inner, node.args)
                )
        raise InvalidInput(
            f"{quoted(self.text(node))} is not arithmetic; use numbers, quantities, + - * / ^ and "
            f"{_FUNCTIONS}"
        )
