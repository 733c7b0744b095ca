"""A model's errors on points that it never saw."""

from dataclasses import dataclass

import numpy as np

from comfortd_training.export import Array


@dataclass(frozen=True)
class Survey:
    inputs: dict[str, Array]
    errors: Array  # the served value less the exact one, in `unit`
    unit: str

    def only(self, rows: Array) -> "Survey":
        inputs = {name: column[rows] for name, column in self.inputs.items()}
        return Survey(inputs, self.errors[rows], self.unit)

    def summary(self) -> dict[str, float]:
        return {
            "rmse": rounded(np.sqrt(np.mean(self.errors**2))),
            "worst": rounded(np.abs(self.errors).max()),
        }


def rounded(error: float) -> float:
    """Three digits, so that a processor's last bits rarely reach the manifest."""
    return float(f"{error:.3g}")
