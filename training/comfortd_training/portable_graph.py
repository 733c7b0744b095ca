"""Reduces a traced graph to the few operators that every runtime, and our own lowering, has."""

import re

import onnx
from onnx import helper, numpy_helper

# ONNX 1.8 (2020), which onnxruntime has loaded since 1.6.
OPSET = 13
IR_VERSION = 7
PRODUCER = "comfortd-train"
# Each of these computes the same on floats in operator set 13 as in the tracer's later one.
OPERATORS = frozenset(
    {"Add", "Sub", "Mul", "Div", "Neg", "Abs", "Sqrt", "Exp", "Log", "Pow", "Min", "Max", "Clip"}
    | {"Tanh", "Sigmoid", "Relu", "MatMul", "Gemm", "Cast"}
    | {"Where", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "And", "Or", "Not"}
    | {"Concat", "Unsqueeze", "Squeeze", "Reshape", "Transpose"}
)
_LATER_ATTRIBUTES = {"allowzero", "saturate"}


def make_portable(model: onnx.ModelProto) -> onnx.ModelProto:
    """The same computation without copies or repeats, under names that follow from its order.

    The converters' own names are partly random, which would give equal models unequal hashes.
    """
    graph = onnx.shape_inference.infer_shapes(model, strict_mode=True).graph
    types = {
        value.name: value.type.tensor_type.elem_type for value in (*graph.input, *graph.value_info)
    }
    stored = {tensor.name: tensor for tensor in graph.initializer}
    producers = {node.output[0]: node for node in graph.node}
    names = {value.name: value.name for value in graph.input}
    prefix = ""  # a table's columns, which name a soft sensor's inputs, may be called v1 or c2
    while any(re.fullmatch(rf"{prefix}[cv]\d+", x.name) for x in (*graph.input, *graph.output)):
        prefix += "_"
    constants: dict[bytes, onnx.TensorProto] = {}
    nodes: dict[bytes, onnx.NodeProto] = {}

    def keep_constant(tensor: onnx.TensorProto) -> str:
        plain = numpy_helper.from_array(numpy_helper.to_array(tensor))
        content = plain.SerializeToString()
        plain.name = f"{prefix}c{len(constants)}"
        return str(constants.setdefault(content, plain).name)

    def keep_node(node: onnx.NodeProto) -> str:
        attributes = {
            attribute.name: helper.get_attribute_value(attribute)
            for attribute in node.attribute
            if attribute.name not in _LATER_ATTRIBUTES
        }
        if node.op_type == "Constant":
            return keep_constant(attributes["value"])
        if node.op_type == "Identity" or (
            node.op_type == "Cast" and attributes["to"] == types.get(node.input[0])
        ):
            return keep(node.input[0])
        if node.op_type not in OPERATORS:
            raise ValueError(f"{node.op_type} is not among the operators that a bundle may use")
        sources = list(node.input)
        before = producers.get(sources[0])
        if before and node.op_type == before.op_type == "Reshape":
            sources[0] = before.input[0]
        plain = helper.make_node(node.op_type, [keep(x) for x in sources], [], **attributes)
        content = plain.SerializeToString()
        plain.output.append(f"{prefix}v{len(nodes)}")
        return str(nodes.setdefault(content, plain).output[0])

    def keep(name: str) -> str:
        if name not in names:
            is_stored = name in stored
            names[name] = keep_constant(stored[name]) if is_stored else keep_node(producers[name])
        return str(names[name])

    (output,) = graph.output
    keep(output.name)
    ordered = list(nodes.values())
    ordered[-1].output[0] = output.name
    result = helper.make_tensor_value_info(output.name, output.type.tensor_type.elem_type, ["rows"])
    portable = helper.make_model(
        helper.make_graph(ordered, output.name, graph.input, [result], list(constants.values())),
        producer_name=PRODUCER,
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    onnx.checker.check_model(portable, full_check=True)
    return portable
