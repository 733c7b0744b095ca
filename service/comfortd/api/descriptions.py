"""Fields and results in words, for the OpenAPI document and the command line's help."""

from comfortd.api.units import IP
from comfortd.inputs.kinds import Choice, Field, Number
from comfortd.inputs.quantities import Quantity


def unit_of(quantity: Quantity) -> str:
    """Such as " Unit: °C (ip: °F).", or nothing for a plain number."""
    other = IP.differing.get(quantity)
    return f" Unit: {quantity}{f' (ip: {other.symbol})' if other else ''}." if quantity else ""


def describe(field: Field) -> str:
    text = field.description
    if isinstance(field, Number):
        text += f"{unit_of(field.quantity)} From {field.low:g} to {field.high:g}"
        text += "." if field.default is None else f"; default {field.default:g}."
        text += f" Names: {', '.join(field.names)}." if field.names else ""
    elif isinstance(field, Choice):
        text += f" One of {', '.join(field.options)}; default {field.default}."
    return text
