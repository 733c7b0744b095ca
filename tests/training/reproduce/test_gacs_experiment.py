import json
from statistics import median

import pytest
from matplotlib.image import imread

from comfortd_training import reproduce
from comfortd_training.reproduce.gacs_trial import GA, GACS, QUICK, Trial


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    out = tmp_path_factory.mktemp("reproduce") / "new"
    summary = reproduce.run(["gacs"], out, seed=5, seeds=3, quick=True)
    return out, summary, json.loads((out / "gacs.json").read_text())["trials"]


def test_the_summary_reports_the_recorded_figures(experiment):
    out, summary, trials = experiment
    assert [trial["seed"] for trial in trials] == [5, 6, 7]
    ours, theirs = ([trial["methods"][name]["fitness"] for trial in trials] for name in (GACS, GA))
    wins = sum(one < other for one, other in zip(ours, theirs, strict=True))
    assert f"| GA | {wins} of 3 " in summary
    row = next(line for line in summary.splitlines() if line.startswith("| GACS |"))
    assert row.split(" | ")[3] == f"{median(ours):.3f}"
    for plot in ("gacs-convergence.png", "gacs-diversity.png"):
        assert plot in summary
        assert imread(out / plot).std() > 0


def test_equal_evaluations_are_equal(experiment):
    for trial in experiment[2]:
        spent = {name: outcome["evaluations"] for name, outcome in trial["methods"].items()}
        equal = [count for name, count in spent.items() if "equal" in name]
        assert spent[GA] < spent[GACS]
        assert len(equal) == 4
        for count in equal[:3]:
            assert count == pytest.approx(spent[GACS], abs=3 * QUICK.population)  # one epoch
        assert equal[3] <= spent[GACS]


def test_a_seed_repeats_on_its_own(experiment):
    again = Trial(6, QUICK).search(1.0, generations=QUICK.generations)
    assert again.unseen_rmse == pytest.approx(experiment[2][1]["methods"][GACS]["unseen_rmse"])


@pytest.mark.parametrize(
    ("names", "seed", "seeds", "cause"),
    [(["gasc"], 0, 1, "'gasc'.*gacs"), (None, -1, 1, "seed must"), (None, 0, 0, "seeds must")],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, names, seed, seeds, cause):
    with pytest.raises(ValueError, match=cause):
        reproduce.run(names, tmp_path, seed, seeds, quick=True)
    assert not list(tmp_path.iterdir())
