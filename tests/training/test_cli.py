import subprocess
import sys

import pytest

from comfortd.models.manifest import default_directory, describe, read_bundle
from comfortd_training import cli
from comfortd_training.recipes import cooling_effect, pmv


@pytest.fixture
def train(monkeypatch, capsys):
    """Run the command on a smaller search; give its exit status and all that it said."""
    monkeypatch.setattr(pmv, "TRAINING_ROWS", 2000)
    monkeypatch.setattr(pmv, "TEST_ROWS", 20_000)
    monkeypatch.setattr(pmv, "SEARCH", {"population": 30, "generations": 5, "steps": 80})
    search = {"population": 10, "generations": 2, "steps": 10}
    small = {
        "POOL_ROWS": 4000,
        "ROUND_ROWS": 1500,
        "ROUNDS": 2,
        "TEST_ROWS": 1000,
        "HIDDEN": (8, 4),
    }
    # Answering 0 everywhere would have an RMSE of about 1.
    for name, value in {**small, "SEARCH": search, "GATE": {"rmse": 0.15, "worst": 2}}.items():
        monkeypatch.setattr(cooling_effect, name, value)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["comfortd-train", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, "".join([*capsys.readouterr(), str(stop.value.code)])

    return run


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_seed_gives_one_bundle_and_later_runs_keep_what_they_do_not_train(train, tmp_path):
    site = ["--range", "tdb=18:30", "--hidden", 4]
    (tmp_path / "README.md").write_text("mine")
    assert train("all", "--out", tmp_path, "--seed", 5, *site)[0] == 0
    before, first = contents(tmp_path), read_bundle(tmp_path)
    assert first["pmv"].domain["tdb"] == [18, 30]
    assert first["pmv"].recipe["layers"] == [6, 4, 1]
    assert describe(first)["id"].encode() in before["MODEL_CARD.md"]
    assert before["README.md"] == b"mine"

    assert train("pmv", "--out", tmp_path, "--seed", 5, *site)[0] == 0
    assert contents(tmp_path) == before
    assert train("cooling-effect", "--out", tmp_path, "--seed", 5)[0] == 0
    assert contents(tmp_path) == before
    assert train("saturation", "--out", tmp_path)[0] == 0
    assert read_bundle(tmp_path)["pmv"] == first["pmv"]

    status, said = train("pmv", "--out", tmp_path, "--architecture", "plain", "--hidden", 1)
    assert status != 0
    assert "missed its gate" in said
    assert contents(tmp_path) == before


def test_the_plain_network_joins_the_shipped_polynomial(train, tmp_path):
    assert train("pmv", "--architecture", "plain", "--out", tmp_path)[0] == 0
    models = read_bundle(tmp_path)
    assert models["pmv"].recipe["layers"] == [6, 16, 1]
    assert models["pmv"].domain["tdb"] == [20, 35]
    assert models["saturation"] == read_bundle(default_directory())["saturation"]


def test_a_table_in_the_wrong_unit_writes_nothing(train, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("t_c,p_pa\n0,6.11\n10,12.28\n20,23.39\n30,42.46\n40,73.84\n")
    status, said = train("saturation", "--table", table, "--out", tmp_path / "new")
    assert status != 0
    assert "Check the table's units" in said
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("name", ["manifest.json", "MODEL_CARD.md", "pmv-errors.png"])
def test_a_strangers_file_is_never_replaced(train, tmp_path, name):
    (tmp_path / name).write_text("{}")
    status, said = train("all", "--out", tmp_path)
    assert status != 0
    assert name in said
    assert contents(tmp_path) == {name: b"{}"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pmv", "--range", "tdb=18-30"], "not like tdb=18:30"),
        (["pmv", "--range", "wind=0:1"], "the inputs are tdb, tr"),
        (["pmv", "--range", "vr=0:1", "--range", "vr=0:2"], "vr is given twice"),
        (["saturation", "--pressure-unit", "kPa"], "no --table"),
        (["reproduce", "alchemy"], "there are: gacs"),
    ],
)
def test_bad_options_name_their_fault(train, tmp_path, arguments, message):
    status, said = train(*arguments, "--out", tmp_path)
    assert status != 0
    assert message in said


@pytest.mark.parametrize("name", ["all", "grow", "reproduce"])
def test_a_missing_extra_says_how_to_install_it(tmp_path, name):
    code = "import sys; sys.modules['ndonnx'] = None; import comfortd_training.cli as c; c.main()"
    command = [sys.executable, "-c", code, name]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert "pip install '.[train]'" in result.stderr
    assert "Traceback" not in result.stderr
