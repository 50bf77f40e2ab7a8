"""A user's own metric, as arithmetic on the values of one row.

The text is parsed into a tree, which only `_computed` reads. Nothing of it is ever run as code.
"""

import ast
import math
import operator
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

from pkbench_analysis.errors import AnalysisError

MOST_CHARACTERS = 1000
MOST_TERMS = 200
_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
}
# All arithmetic is on floats, so a huge power overflows at once.
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": math.pow,
}
_RULE = "a formula has only numbers, keys, + - * / ** and brackets"


@dataclass(frozen=True)
class Operation:
    sign: str
    left: "Term"
    right: "Term"


# A number, the name of a value, or an operation.
Term = float | str | Operation


@dataclass(frozen=True)
class Formula:
    text: str
    tree: Term

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(leaf for leaf in _leaves(self.tree) if isinstance(leaf, str)))


class FormulaKey(str):
    """A formula's name as a key of `Result.value`. It carries what is needed to work it out.

    `inputs` gives the key of each name in the formula.
    """

    formula: Formula
    inputs: Mapping[str, str]

    @classmethod
    def of(cls, name: str, formula: Formula, inputs: Mapping[str, str]) -> Self:
        key = cls(name)
        key.formula, key.inputs = formula, inputs
        return key

    def computed(self, value_of: Callable[[str], object]) -> float | None:
        """None where a value is missing, or the arithmetic has no answer, as for x / 0."""
        values = {name: value_of(key) for name, key in self.inputs.items()}
        numbers = {name: v for name, v in values.items() if isinstance(v, int | float)}
        return _finite(self.formula.tree, numbers) if len(numbers) == len(values) else None


def parse(text: str, earlier: Mapping[str, Formula]) -> Formula:
    """`earlier` are the formulas that this one may name, by their names in lower case."""
    if len(text) > MOST_CHARACTERS:
        raise AnalysisError(f"a formula has at most {MOST_CHARACTERS} characters")
    text = " ".join(text.split())
    if "#" in text:
        raise AnalysisError(f"# is not allowed; {_RULE}")
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise AnalysisError(f"{text[:60]!r} is not arithmetic; {_RULE}") from None
    too_long = f"a formula has at most {MOST_TERMS} terms, with those of the formulas that it names"
    if sum(isinstance(node, ast.expr) for node in ast.walk(body)) > 2 * MOST_TERMS:
        raise AnalysisError(too_long)
    tree = _term(body, text, earlier)
    if len(_leaves(tree)) > MOST_TERMS:
        raise AnalysisError(too_long)
    return Formula(text, tree)


def _term(node: ast.expr, text: str, earlier: Mapping[str, Formula]) -> Term:
    term: Term
    match node:
        case ast.Name() | ast.Attribute() if name := _dotted(node):
            return earlier[name.lower()].tree if name.lower() in earlier else name
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            term = float(number) if abs(number) < 1e300 else math.inf
        case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            sign = "-" if isinstance(node.op, ast.USub) else "+"
            term = Operation(sign, 0.0, _term(node.operand, text, earlier))
        case ast.BinOp() if type(node.op) in _OPERATORS:
            sides = (_term(node.left, text, earlier), _term(node.right, text, earlier))
            term = Operation(_OPERATORS[type(node.op)], *sides)
        case _:
            raise AnalysisError(f"{_quoted(node, text)} is not allowed; {_RULE}")
    is_constant = not isinstance(term, Operation) or {type(term.left), type(term.right)} == {float}
    if not is_constant:
        return term
    if (constant := _finite(term, {})) is None:
        raise AnalysisError(f"{_quoted(node, text)} is too large, or is no number")
    return constant


def _quoted(node: ast.expr, text: str) -> str:
    return repr((ast.get_source_segment(text, node) or text)[:60])


def _dotted(node: ast.expr) -> str | None:
    """`l2.bytes` is one name."""
    if isinstance(node, ast.Attribute) and (start := _dotted(node.value)):
        return f"{start}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def _leaves(term: Term) -> list[float | str]:
    return [*_leaves(term.left), *_leaves(term.right)] if isinstance(term, Operation) else [term]


def _finite(term: Term, values: Mapping[str, float]) -> float | None:
    try:
        found = _computed(term, values)
    except (ArithmeticError, ValueError):
        return None
    return found if math.isfinite(found) else None


def _computed(term: Term, values: Mapping[str, float]) -> float:
    if isinstance(term, Operation):
        return _ARITHMETIC[term.sign](_computed(term.left, values), _computed(term.right, values))
    return float(values[term]) if isinstance(term, str) else term
