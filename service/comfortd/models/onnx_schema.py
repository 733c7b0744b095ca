"""The part of ONNX's protobuf schema that lowering reads (field numbers from onnx.proto).

The ``onnx`` package would do, but importing it takes longer than starting all the rest of the
service. protobuf comes with onnxruntime, and skips the fields that are not listed here.
"""

from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, message_factory
from numpy.typing import NDArray

# Field name: (number, type); a type in a list is repeated.
_MESSAGES: dict[str, dict[str, tuple[int, str | list[str]]]] = {
    "Tensor": {
        "dims": (1, ["int64"]),
        "data_type": (2, "int32"),
        "float_data": (4, ["float"]),
        "int64_data": (7, ["int64"]),
        "name": (8, "string"),
        "raw_data": (9, "bytes"),
        "double_data": (10, ["double"]),
    },
    "Attribute": {
        "name": (1, "string"),
        "f": (2, "float"),
        "i": (3, "int64"),
        "t": (5, "Tensor"),
        "floats": (7, ["float"]),
        "ints": (8, ["int64"]),
    },
    "Node": {
        "input": (1, ["string"]),
        "output": (2, ["string"]),
        "op_type": (4, "string"),
        "attribute": (5, ["Attribute"]),
    },
    "Value": {"name": (1, "string")},
    "Graph": {
        "node": (1, ["Node"]),
        "initializer": (5, ["Tensor"]),
        "input": (11, ["Value"]),
        "output": (12, ["Value"]),
    },
    "Model": {"graph": (7, "Graph")},
}
_DTYPES = {1: "<f4", 7: "<i8", 11: "<f8"}


def _message_classes() -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="comfortd_onnx.proto", package="comfortd")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, (number, declared) in fields.items():
            field = message.field.add(name=name, number=number)
            field.label = (
                field.LABEL_REPEATED if isinstance(declared, list) else field.LABEL_OPTIONAL
            )
            kind = declared[0] if isinstance(declared, list) else declared
            if kind in _MESSAGES:
                field.type_name = kind
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
    return dict(message_factory.GetMessages([file]))


_CLASSES = _message_classes()


def read_graph(model: bytes) -> Any:
    return _CLASSES["comfortd.Model"].FromString(model).graph


def to_array(tensor: Any) -> NDArray[Any]:
    if tensor.data_type not in _DTYPES:
        raise ValueError(f"the tensor type {tensor.data_type} is not supported")
    dtype = _DTYPES[tensor.data_type]
    listed = [*tensor.float_data, *tensor.int64_data, *tensor.double_data]
    values = np.array(listed, dtype) if listed else np.frombuffer(tensor.raw_data, dtype)
    return values.reshape(tensor.dims)


def attributes(node: Any) -> dict[str, Any]:
    """A node's attributes by name, with tensors as arrays."""
    return {
        attribute.name: to_array(value) if field.name == "t" else value
        for attribute in node.attribute
        for field, value in attribute.ListFields()
        if field.name != "name"
    }
