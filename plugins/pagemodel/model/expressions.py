"""The language of `compute`: parses an expression into a tree, which gives its value and its type."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, NamedTuple

from pagemodel.model import operations
from pagemodel.model.operations import FUNCTIONS, OPERATORS, Gives, Operation, bounded, from_json, to_json
from pagemodel.model.shape import suggestion
from pagemodel.model.templates import Lookup, fill_text, fill_value, references

MAX_LENGTH = 1000
MAX_NESTING = 20
MAX_OPERATIONS = 100

_TOKEN = re.compile(
    r"""(?P<number>[0-9]+(?:\.[0-9]+)?|\.[0-9]+)
      | (?P<text>'[^']*'|"[^"]*")
      | (?P<variable>\$\{[^{}]*\})
      | (?P<word>[^\s\d!-/:-@\[-^`{-~×÷−–][^\s!-\-/:-@\[-^`{-~×÷−–]*)  # not \w, which lacks the vowel signs of India
      | [<>=!]= | \*\* | && | \|\| | <> | \S""",
    re.VERBOSE,
)
_CONSTANTS = {"true": True, "false": False, "null": None}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LEVELS = (("or",), ("and",), _COMPARISONS, ("+", "-"), ("*", "/", "%"))  # the loosest first
_MEANT = {"=": "==", "<>": "!=", "&&": "and", "||": "or", "!": "not", "×": "*", "÷": "/", "−": "-", "–": "-"}


class Constant(NamedTuple):
    """A number, a boolean, null, or a text, which may hold variables."""

    value: Any

    def evaluate(self, lookup: Lookup) -> Any:
        if isinstance(self.value, str):
            return fill_text(self.value, lookup)
        return self.value

    def type_among(self, fields: Mapping[str, str]) -> str | None:
        return {Fraction: "number", bool: "bool", str: "text"}.get(type(self.value))


class Name(NamedTuple):
    """A field or a variable."""

    name: str

    def evaluate(self, lookup: Lookup) -> Any:
        return from_json(fill_value(f"${{{self.name}}}", lookup))

    def type_among(self, fields: Mapping[str, str]) -> str | None:
        return fields.get(self.name, "text")


class Call(NamedTuple):
    """An operator or a function, with its arguments."""

    operation: Operation
    arguments: tuple["Node", ...]

    def evaluate(self, lookup: Lookup) -> Any:
        if self.operation.is_lazy:
            return self.operation.apply(*(partial(argument.evaluate, lookup) for argument in self.arguments))
        values = [argument.evaluate(lookup) for argument in self.arguments]
        if None in values:
            return None
        return self.operation.apply(*values)

    def type_among(self, fields: Mapping[str, str]) -> str | None:
        if self.operation.gives is not Gives.ITS_ARGUMENTS:
            return str(self.operation.gives.value)
        results = self.arguments
        if self.operation is operations.IF:
            results = results[1:]
        types = {result.type_among(fields) for result in results} - {None}
        if types == {"int", "number"}:
            return "number"
        if len(types) > 1:
            return "text"
        return next(iter(types), None)


Node = Constant | Name | Call


class Expression(NamedTuple):
    """A parsed `compute`."""

    root: Node
    names: tuple[str, ...]

    def value(self, lookup: Lookup) -> Any:
        """What it comes to, as JSON. Raises `Incomputable`."""
        return to_json(self.root.evaluate(lookup))


@lru_cache(maxsize=1024)
def parse_expression(text: str) -> Expression:
    """Raises `ValueError`."""
    return _Parser(text).expression()


def check_expression(text: str) -> str:
    """For one as a model writes it. It may grow later, by the values of `with`."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"is longer than {MAX_LENGTH:,} characters; compute a part of it in a field before")
    parse_expression(text)
    return text


class _Parser:
    """Reads an expression by recursive descent."""

    def __init__(self, text: str) -> None:
        self._text = " ".join(text.split())
        self._tokens = list(_TOKEN.finditer(text))[::-1]
        self._names: dict[str, None] = {}
        self._nesting = 0
        self._operations = 0

    def expression(self) -> Expression:
        root = self._level(0)
        if self._tokens:
            raise self._unexpected("an operator")
        return Expression(root, tuple(self._names))

    def _take(self, *spellings: str) -> str | None:
        if self._tokens and self._tokens[-1][0] in spellings:
            return self._tokens.pop()[0]
        return None

    def _level(self, level: int) -> Node:
        """Operands that are joined by the operators of this level, or of a tighter one."""
        if level == len(_LEVELS):
            return self._operand()
        signs = _LEVELS[level]
        if signs is _COMPARISONS and self._take("not"):
            return self._call(operations.NOT, self._nested(level))
        left = self._level(level + 1)
        while sign := self._take(*signs):
            left = self._call(OPERATORS[sign], left, self._level(level + 1))
            if signs is _COMPARISONS and self._take(*signs):
                raise self._mistake("has two comparisons in a row; join them with `and`")
        return left

    def _nested(self, level: int = 0) -> Node:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise self._mistake(f"is nested more than {MAX_NESTING} deep; compute a part of it in a field before")
        node = self._level(level)
        self._nesting -= 1
        return node

    def _operand(self) -> Node:
        if self._take("-"):
            return self._call(operations.NEGATIVE, self._nested(len(_LEVELS)))
        if self._take("("):
            inner = self._nested()
            self._close()
            return inner
        if not self._tokens or self._tokens[-1].lastgroup is None or self._tokens[-1][0] in (*OPERATORS, "not"):
            raise self._unexpected("a value")
        token = self._tokens.pop()
        if token["number"]:
            return Constant(bounded(Fraction(token[0])))
        if token["text"]:
            self._names |= dict.fromkeys(references(token[0]))
            return Constant(token[0][1:-1])
        if token["variable"]:
            return self._name(token[0])
        return self._word(token[0])

    def _word(self, word: str) -> Node:
        if word in _CONSTANTS:
            return Constant(_CONSTANTS[word])
        if not self._take("("):
            return self._name(f"${{{word}}}")
        if word not in FUNCTIONS:
            raise self._mistake(f"has the unknown function `{word}`; {suggestion(word, FUNCTIONS)}")
        function = FUNCTIONS[word]
        arguments = [self._nested()]
        while self._take(","):
            arguments.append(self._nested())
        self._close()
        if len(arguments) < function.fewest:
            raise self._mistake(f"gives `{word}` too few values; it needs {function.fewest}")
        if function.most and len(arguments) > function.most:
            raise self._mistake(f"gives `{word}` too many values; it takes {function.most}")
        return self._call(function, *arguments)

    def _name(self, variable: str) -> Name:
        self._names |= dict.fromkeys(references(variable))
        return Name(variable[2:-1].strip())

    def _call(self, operation: Operation, *arguments: Node) -> Call:
        self._operations += 1
        if self._operations > MAX_OPERATIONS:
            raise self._mistake(f"has more than {MAX_OPERATIONS} operations; compute a part of it in a field before")
        return Call(operation, arguments)

    def _close(self) -> None:
        if not self._take(")"):
            raise self._unexpected("a `)`")

    def _unexpected(self, wanted: str) -> ValueError:
        if not self._tokens:
            return self._mistake(f"ends where {wanted} should come; inside {{ }}, one with a comma needs quotes")
        token = self._tokens[-1]
        problem = f"has `{token[0]}` where {wanted} should come"
        if meant := _MEANT.get(token[0]):
            return self._mistake(f"{problem}; write `{meant}`")
        if token[0] == ",":
            return self._mistake(f"{problem}; a number has a decimal point, and no other marks")
        if token[0] in ("if", "?"):
            return self._mistake(f"{problem}; write if(condition, then, otherwise)")
        if token.lastgroup:
            return self._mistake(f"{problem}; write a name with spaces or signs like ${{unit price}}")
        return self._mistake(f"{problem}; the operators are {' '.join(OPERATORS)} not")

    def _mistake(self, problem: str) -> ValueError:
        return ValueError(f"`{self._text[:100]}` {problem}")
