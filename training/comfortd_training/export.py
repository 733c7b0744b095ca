"""From fitted weights and traced equations to one self-contained ONNX graph, and back to numbers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import ndonnx
import numpy as np
import onnxruntime
import spox
from numpy.typing import NDArray
from skl2onnx import to_onnx
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor

from comfortd.physics.namespace import Values, in_blocks
from comfortd_training.portable_graph import OPSET, make_portable

Array: TypeAlias = NDArray[np.float64]
Layers: TypeAlias = Sequence[tuple[Array, Array]]


def network_regressor(layers: Layers) -> MLPRegressor:
    """Logistic hidden layers and a linear output, as the estimator that skl2onnx converts."""
    regressor = MLPRegressor([len(bias) for _, bias in layers[:-1]], activation="logistic")
    regressor.coefs_ = [weights for weights, _ in layers]
    regressor.intercepts_ = [bias for _, bias in layers]
    regressor.n_layers_ = len(layers) + 1
    regressor.n_outputs_ = 1
    regressor.out_activation_ = "identity"
    return regressor


def polynomial_regressor(coefficients: Array) -> LinearRegression:
    """A polynomial, constant first, as an estimator over the powers 1, 2, … of its variable."""
    regressor = LinearRegression()
    regressor.intercept_, regressor.coef_ = coefficients[0], coefficients[1:]
    return regressor


def traced_prediction(regressor: Any, features: Sequence[ndonnx.Array]) -> ndonnx.Array:
    """The regressor's prediction from 1-D traced features, as part of their graph."""
    # Joining rows and transposing is several times faster in onnxruntime than joining columns.
    rows = ndonnx.concat([ndonnx.expand_dims(feature, axis=0) for feature in features], axis=0)
    example = np.zeros((1, len(features)), features[0].dtype.unwrap_numpy())
    # LinearRegressor is outside the standard operator set, which is all that some runtimes have.
    converted = to_onnx(regressor, example, target_opset=OPSET, black_op={"LinearRegressor"})
    (column,) = spox.inline(converted)(rows.T.unwrap_spox()).values()
    return ndonnx.reshape(ndonnx.asarray(column), (-1,))


def trace(
    equation: Callable[..., Values], inputs: Sequence[str], output: str, dtype: ndonnx.DType
) -> bytes:
    """The ONNX file of an equation of 1-D inputs."""
    arguments = {name: ndonnx.argument(shape=("rows",), dtype=dtype) for name in inputs}
    model = ndonnx.build(arguments, {output: equation(*arguments.values())})
    return bytes(make_portable(model).SerializeToString())


def run_graph(graph: bytes, columns: Mapping[str, Array]) -> Array:
    """A graph's output as it is served: by onnxruntime, in the graph's own precision."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    dtype = np.float32 if session.get_inputs()[0].type == "tensor(float)" else np.float64

    def run(*block: Array) -> Values:
        feed = {name: column.astype(dtype) for name, column in zip(columns, block, strict=True)}
        return session.run(None, feed)[0]

    return np.asarray(in_blocks(run, *columns.values()))
