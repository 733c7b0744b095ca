"""One module a model. Each can train its model, and survey the errors of a stored one."""

from collections.abc import Callable
from dataclasses import dataclass

from comfortd.models.manifest import StoredModel
from comfortd_training.job import Job, Progress
from comfortd_training.recipes import cooling_effect, pmv, saturation
from comfortd_training.survey import Survey


@dataclass(frozen=True)
class Recipe:
    title: str
    train: Callable[[Job, Progress], StoredModel]
    survey: Callable[[StoredModel], Survey]
    advice: str  # what to try when the model misses its gate


RECIPES = {
    "saturation": Recipe(
        "Saturation pressure",
        saturation.train,
        saturation.survey,
        "Check the table's units, and that rows below 0 °C are over ice.",
    ),
    "pmv": Recipe(
        "PMV",
        pmv.train,
        pmv.survey,
        "Try more --hidden units (8 or over), a narrower --range or another --seed.",
    ),
    "cooling_effect": Recipe(
        "Cooling effect", cooling_effect.train, cooling_effect.survey, "Try another --seed."
    ),
}
