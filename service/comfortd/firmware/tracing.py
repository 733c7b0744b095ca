"""Records what an equation does to its arguments, as the steps that graphs are lowered to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from comfortd.models.lowering import Operand, Step


def _operation(name: str, *, swapped: bool = False) -> Callable[..., "Symbol"]:
    def apply(*values: Any) -> "Symbol":
        operands = tuple(map(operand_of, values))
        return Symbol(Step(name, operands[::-1] if swapped else operands))

    return apply


@dataclass(frozen=True, eq=False)
class Symbol:
    """Stands for a float or a truth value."""

    step: Step

    __add__, __radd__ = _operation("Add"), _operation("Add", swapped=True)
    __sub__, __rsub__ = _operation("Sub"), _operation("Sub", swapped=True)
    __mul__, __rmul__ = _operation("Mul"), _operation("Mul", swapped=True)
    __truediv__, __rtruediv__ = _operation("Div"), _operation("Div", swapped=True)
    __neg__ = _operation("Neg")
    __lt__, __le__ = _operation("Less"), _operation("LessOrEqual")
    __gt__, __ge__ = _operation("Greater"), _operation("GreaterOrEqual")
    __and__, __or__ = _operation("And"), _operation("Or")

    def __bool__(self) -> bool:
        raise TypeError("a traced equation cannot branch; use xp.where")


def operand_of(value: Any) -> Operand:
    return value.step if isinstance(value, Symbol) else float(value)


def variables(*names: str) -> list[Symbol]:
    """C variables, or any other C expressions without side effects."""
    return [Symbol(Step(f"Variable {name}", ())) for name in names]


def function(name: str) -> Callable[..., Symbol]:
    """A C function that returns a float."""
    return _operation(f"Call {name}")


class Symbols:
    """The array namespace of a trace."""

    abs, exp, log = _operation("Abs"), _operation("Exp"), _operation("Log")
    floor, ceil = _operation("Floor"), _operation("Ceil")
    where, maximum, minimum = _operation("Where"), _operation("Max"), _operation("Min")

    @staticmethod
    def clip(value: Any, low: Any, high: Any) -> Symbol:
        return Symbols.minimum(Symbols.maximum(value, low), high)
