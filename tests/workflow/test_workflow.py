"""Snakemake runs from another folder, with spaces in its paths."""

import json
import re
import subprocess
import sys

import pytest
import yaml
from support import QUERY_PSSM, REPOSITORY, UBIQUITIN, rows_of, write

from bioscripts.cli.config import Plan
from bioscripts.errors import InputError


def snakemake(folder, config, *options):
    folder.mkdir(exist_ok=True)
    write(folder / "mine.yaml", yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", "-s", REPOSITORY / "Snakefile", "--cores", "2", *options]
    done = subprocess.run(
        [*command, "--configfile", "mine.yaml"], cwd=folder, capture_output=True, text=True, check=False
    )
    return done.returncode, done.stdout + done.stderr


def rules_run(log):
    return set(re.findall(r"^(?:local)?rule (\w+):", log, re.MULTILINE)) - {"all"}


@pytest.fixture(scope="module")
def finished(small_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "my run"
    fasta = write(folder.with_name("my proteins; echo.fa"), f">ubiquitin\n{UBIQUITIN}\n>empty\n")
    config = {
        "datasets": [str(small_folder)],
        "results": "my results",
        "predict": {"inputs": [str(fasta), str(QUERY_PSSM)]},
    }
    status, log = snakemake(folder, config)
    assert status == 0, log
    return folder, config, log


def test_trains_cross_validates_and_predicts(finished):
    folder, _, log = finished
    proteins = rows_of((folder / "my results/predictions/proteins.tsv").read_text())
    assert [(row["id"], row["model"]) for row in proteins] == [
        ("ubiquitin", "sequence"),
        (QUERY_PSSM.stem, "model.npz"),
    ]
    assert "skipped:" in log
    assert all(metric in (folder / "my results/summary.md").read_text() for metric in ("| q3 |", "| mae |"))


@pytest.mark.parametrize("task", ["ss", "asa"])
def test_a_fresh_run_of_the_command_gives_the_same_tables(finished, cabins, small_folder, tmp_path, task):
    cabins("cv", "--dataset", small_folder, "--task", task, "--threads", "1", "-o", tmp_path)
    for path in tmp_path.iterdir():
        assert path.read_text() == (finished[0] / "my results/small_set/default" / task / path.name).read_text()


def test_a_second_run_does_nothing_and_a_new_decoder_retrains_nothing(finished):
    folder, config, _ = finished
    assert "Nothing to be done" in snakemake(folder, config)[1]
    changed = {**config, "asa": {"decoder": "pattern"}}
    assert rules_run(snakemake(folder, {**config, "asa": {"C": 2}}, "--dry-run")[1]) >= {"train", "cross_validate"}
    assert rules_run(snakemake(folder, changed)[1]) == {"decode", "evaluate", "summarise", "assemble_model", "predict"}
    metrics = json.loads((folder / "my results/small_set/default/asa/metrics.json").read_text())
    assert metrics["settings"]["decoder"] == "pattern"
    assert snakemake(folder, config)[0] == 0


@pytest.mark.parametrize(("name", "rule"), [("config.yaml", "predict"), ("workflow/benchmarks.yaml", "fetch")])
def test_the_shipped_configs_plan_a_run(tmp_path, name, rule):
    status, log = snakemake(tmp_path, yaml.safe_load((REPOSITORY / name).read_text()), "--dry-run")
    assert status == 0
    assert rules_run(log) & {"predict", "fetch"} == {rule}


def test_a_mistyped_key_gets_one_line(tmp_path):
    status, log = snakemake(tmp_path, {"asa": {"decodr": "pattern"}})
    assert status == 2
    (line,) = (line for line in log.splitlines() if not line.startswith("Config file"))  # Snakemake's own remark
    assert re.fullmatch(r"error: \S*mine\.yaml: unknown setting 'asa\.decodr'\. Did you mean 'decoder'\?", line)


def plan_of(tmp_path, text):
    config = yaml.safe_load((REPOSITORY / "config.yaml").read_text())
    for key, value in yaml.safe_load(text).items():
        config[key] = {**config[key], **value} if isinstance(value, dict) else value
    return Plan(config, [write(tmp_path / "mine.yaml", text)], REPOSITORY)


def test_values_are_read_as_they_were_meant(tmp_path):
    config = plan_of(tmp_path, "datasets: CB513\ntasks: [SS]\nss: {gamma: 1e-2, window: '15'}\nasa:\n").config
    assert (config["datasets"], config["tasks"]) == (["CB513"], ["ss"])
    assert (config["ss"]["gamma"], config["ss"]["window"], config["asa"]["decoder"]) == (0.01, 15, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ss: {window: 12}", "ss.window: must be an odd number"),
        ("ss: {c: 2}", "Did you mean 'C'"),
        ("folds: many", "folds: 'many' is not of type"),
        ("datasets: [cb531]", "datasets: cb531 is neither a folder nor one of"),
        ("predict: {inputs: [nowhere.fa]}", "predict.inputs: nowhere.fa does not exist"),
    ],
)
def test_bad_values_name_the_file(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"mine\.yaml: .*{message}"):
        plan_of(tmp_path, text)


def test_tuning_and_a_worked_example(finished):
    folder, config, _ = finished
    tuned, iris = "my results/small_set/default/asa/tuned/metrics.json", "my results/examples/iris/table.md"
    status, log = snakemake(folder, {**config, "tune": {"search": "grid", "C": [1], "gamma": [0.05, 40]}}, tuned, iris)
    assert (status, rules_run(log)) == (0, {"tune", "worked_example"})
    assert json.loads((folder / tuned).read_text())["best"] == {"C": 1, "gamma": 0.05}
    assert "61.67" in (folder / iris).read_text()
    assert re.search(r"worked_example +3", snakemake(folder, config, "examples", "--dry-run")[1])
