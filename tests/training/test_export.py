import ndonnx
import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose
from onnx.reference import ReferenceEvaluator

from comfortd.models.manifest import CONDITIONS, default_directory, read_bundle
from comfortd_training.export import network_regressor, run_graph, trace, traced_prediction
from comfortd_training.network import Network
from comfortd_training.portable_graph import OPERATORS
from comfortd_training.scaling import Scaling, fold_scaling


@pytest.mark.parametrize("sizes", [(3, 1, 1), (3, 3, 1), (3, 5, 4, 1)])
def test_the_graph_on_raw_values_is_the_network_on_scaled_ones(sizes):
    rng = np.random.default_rng(1)
    network = Network(sizes)
    weights = rng.normal(size=network.weight_count)
    x = rng.uniform([0, 10, -1], [1, 40, 3], (50, 3))
    inputs, output = Scaling.of(x), Scaling.of(np.array([5.0, 9.0]))
    regressor = network_regressor(fold_scaling(network.layers(weights), inputs, output))
    graph = trace(
        lambda *columns: traced_prediction(regressor, columns), "abc", "y", ndonnx.float32
    )
    expected = 7 + 2 * network.predict(weights, inputs.apply(x))
    assert_allclose(run_graph(graph, dict(zip("abc", x.T, strict=True))), expected, atol=2e-5)


def test_an_operator_outside_the_list_is_refused():
    with pytest.raises(ValueError, match="Floor"):
        trace(ndonnx.floor, ["x"], "y", ndonnx.float32)


@pytest.mark.parametrize(
    ("name", "inputs", "output"), [("pmv", CONDITIONS, "pmv"), ("saturation", ("t",), "p_sat")]
)
def test_shipped_graphs_keep_the_contract(name, inputs, output):
    model = onnx.load_from_string(read_bundle(default_directory())[name].graph)
    assert tuple(value.name for value in model.graph.input) == inputs
    assert [value.name for value in model.graph.output] == [output]
    assert {node.op_type for node in model.graph.node} <= OPERATORS
    assert [(entry.domain, entry.version) for entry in model.opset_import] == [("", 13)]


def test_a_second_runtime_gives_the_votes_of_iso_7730_annex_d():
    rows = np.array([[22, 22, 0.1, 60, 1.2, 0.5], [27, 27, 0.3, 60, 1.6, 0.5]], np.float32)
    runtime = ReferenceEvaluator(read_bundle(default_directory())["pmv"].graph)
    (votes,) = runtime.run(None, dict(zip(CONDITIONS, rows.T, strict=True)))
    assert_allclose(votes, [-0.75, 0.95], atol=0.01)
