"""A model as it is served: its graph inside its domain, and the exact equations outside."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from comfortd.models.manifest import StoredModel
from comfortd.physics.namespace import Values, in_blocks

RADIANT_GAP = "tr_minus_tdb"  # an optional key of a domain, which ties the two temperatures


def within_radiant_gap(
    domain: Mapping[str, Sequence[float]], points: dict[str, Values]
) -> dict[str, Values]:
    """Points of the inputs' own ranges, with tr squeezed into what the domain allows at tdb."""
    if RADIANT_GAP not in domain:
        return points
    (least, most), (below, above) = domain["tr"], domain[RADIANT_GAP]
    low, high = (np.clip(points["tdb"] + gap, least, most) for gap in (below, above))
    return {**points, "tr": low + (high - low) * (points["tr"] - least) / (most - least)}


class ServedModel:
    """Call it with floats, or with 1-D arrays of one length, in the order of ``inputs``.

    A graph declines a row by answering below ``least``, and the exact equations then take it.
    """

    def __init__(
        self,
        stored: StoredModel,
        inputs: tuple[str, ...],
        exact: Callable[..., Values],
        least: float = -math.inf,
    ) -> None:
        self.stored = stored
        self.inputs = inputs
        self.exact = exact
        self._least = least
        self._bounds = [
            (index, stored.domain[name][0], stored.domain[name][1])
            for index, name in enumerate(inputs)
        ]
        self._gap = stored.domain.get(RADIANT_GAP)  # such a model's inputs begin with tdb and tr

    def __call__(self, *values: Values) -> Values:
        return self.answer(values)[0]

    def answer(self, values: tuple[Values, ...]) -> tuple[Values, Values]:
        """The result, and whether the graph gave it: one bool for all rows, or one for each."""
        if type(values[0]) is not np.ndarray:
            for index, low, high in self._bounds:
                if not low <= values[index] <= high:
                    return self.exact(*values), False
            if self._gap and not self._gap[0] <= values[1] - values[0] <= self._gap[1]:
                return self.exact(*values), False
            result: Values = self.on_row(*values)
            return (self.exact(*values), False) if result < self._least else (result, True)

        inside: Values = True
        limited = [(values[index], low, high) for index, low, high in self._bounds]
        if self._gap:
            limited.append((values[1] - values[0], self._gap[0], self._gap[1]))
        for column, low, high in limited:
            if column.min(initial=low) < low or column.max(initial=high) > high:
                inside = inside & (column >= low) & (column <= high)
        result = self.on_columns(*values)
        if self._least > -math.inf and (declined := result < self._least).any():
            inside = inside & ~declined
        if inside is not True:
            outside = np.flatnonzero(~inside)
            result[outside] = self.exact(*(column[outside] for column in values))
        return result, inside

    @cached_property
    def on_row(self) -> Callable[..., float]:
        """The graph on floats, whatever the domain."""
        # Imported on first use, like onnxruntime below: a command needs only one of the two.
        from comfortd.models.single_row import compile_graph

        return compile_graph(self.stored.graph, len(self.inputs))

    def on_columns(self, *columns: Values) -> Values:
        """The graph on arrays, whatever the domain."""
        session = self._session
        dtype = np.float64 if session.get_inputs()[0].type == "tensor(double)" else np.float32

        def run(*block: Values) -> Values:
            feed = {name: x.astype(dtype) for name, x in zip(self.inputs, block, strict=True)}
            return session.run(None, feed)[0]

        return in_blocks(run, *columns)

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Blocks are too small to share among threads; more cores are used as more workers.
        options.intra_op_num_threads = 1
        # A memory plan is kept for each input length ever seen, which grows without bound.
        options.enable_mem_pattern = False
        return onnxruntime.InferenceSession(
            self.stored.graph, options, providers=["CPUExecutionProvider"]
        )
