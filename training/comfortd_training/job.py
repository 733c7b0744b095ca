"""What a training run is asked for. Importable without the `train` extra."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TypeAlias

from comfortd.logs.read_options import TrendOptions

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and the work in all."""


class TrainingError(Exception):
    """A request that cannot be met. The message names the cause, and nothing has been written."""


class Architecture(StrEnum):
    structured = "structured"
    plain = "plain"


@dataclass(frozen=True)
class Job:
    """The user's choices. Each recipe reads those that concern it; None is the recipe's default."""

    seed: int = 0
    architecture: Architecture = Architecture.structured
    hidden: int | None = None
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    table: Path | None = None
    temperature_unit: str | None = None
    pressure_unit: str | None = None
    reading: TrendOptions = field(default_factory=TrendOptions)
